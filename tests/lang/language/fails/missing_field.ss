$row = {"name": 1}
%print "before" # prints: before
%print "$row.nmae" # error: Did you mean "name"?
