def share $n:
    for each $x in [1]:
        return 6 / $n
    end
end
for each $n in [0, 2]:
    try:
        %print (%share $n)
    on error $problem:
        %print "$problem.line $problem.message" # prints: 3 Cannot divide by zero.
    end
end # prints: 3
try:
    try:
        %read ./missing.txt
    on error:
        %print [1, 2, (%length 5)]
    end
on error $outer:
    %print $outer.line # prints: 17
end
