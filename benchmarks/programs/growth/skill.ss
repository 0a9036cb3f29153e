input $turns as number
def size $list:
    return %length $list
end
$l = []
for each $i in %range 1 $turns:
    %append $l (%size $l)
end
%print (%length $l)
