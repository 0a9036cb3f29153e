%print "${1 + 2}" # error: does not name a register
$a = infer "x" as number from 5 to 1 # error: smaller one first
$b = infer "x" with heat=1 # error: `heat`
$c = [1, 2 # error: never closed
%print "open # error: never closed
