input $turns as number
$r = {}
for each $i in %range 1 $turns:
    $r["k$i"] = (%get $r "k$i" 0) + 1
end
%print (%length $r)
