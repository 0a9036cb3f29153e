$top = "A"
$topic = "tides"
$total = 120
$row = {"name": "Åse", "tags": ["x"], "Unit price": 2.50}
%print "$topic $top" # prints: tides A
%print "$5, $ and $$total" # prints: $5, $ and $120
%print "\$top \"q\" \\ C:\data" # prints: $top "q" \ C:\data
%print '$top \n' # prints: $top \n
%print (%length "\n\t") # prints: 2
%print "$row.name ${row.tags[0]} $topic.txt ${top}s" # prints: Åse x tides.txt As
%print "${row["Unit price"]}" # prints: 2.5
%print "${row[\"Unit price\"]}" # prints: 2.5
$odd = {"[\"]": 1}
%print "${odd["[\"]"]}" # prints: 1
%print "$row" # prints: {"name": "Åse", "tags": ["x"], "Unit price": 2.5}
%print "a # b" # prints: a # b
$data = '$top %write infer ${top}'
%print "<$data>" # prints: <$top %write infer ${top}>
%print "one
two"
# prints: one
# prints: two
%print """
    a "b" $top
      c
    """
# prints: a "b" A
# prints:   c
%print ./a.txt # prints: ./a.txt
%print https://example.com/a?b=1#c # prints: https://example.com/a?b=1#c
