input $turns as number
$l = []
for each $i in %range 1 $turns:
    $l = $l + [$i]
end
%print (%length $l)
