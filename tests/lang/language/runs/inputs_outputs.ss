# with: n=2.5 ok=Yes 'data={"a": [1]}' plain=7
input $n as number
input $ok as yes/no
input $data as json
input $plain
input $topic as string = "tides"
input $count as number = "$plain"
input $notes as file = null
%print [$count, $notes] # prints: [7, null]
output $topic as json
%print [$n, $ok, $data, $plain, $topic] # prints: [2.5, true, {"a": [1]}, "7", "tides"]
for each $i in [1, 2]:
    output $i
end
$topic = "last"
%print "first" # prints: first
halt
output $n
# prints: 1
# prints: 2
# prints: "last"
