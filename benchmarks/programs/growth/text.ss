input $turns as number
$t = ""
for each $i in %range 1 $turns:
    $t = "$t line $i\n"
end
%print (%length (%lines $t))
