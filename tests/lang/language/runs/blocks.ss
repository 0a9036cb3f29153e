FOR EACH $n IN %range 1 9
    IF $n == 1
        continue
    elif $n == 2:
        %print "two" # prints: two
    elif $n == 4:
        break
    Else:
        %print $n # prints: 3
    END
end
for each $x in "```json\n[\"fenced\"]\n```":
    %print $x # prints: fenced
end
while $n:
    $n = $n - 1
end
if %length [$n]:
    %print $n # prints: 0
end
halt
%print "never"
