input $turns as number
$seen = []
for each $i in %range 1 $turns:
    if "x$i" not in $seen:
        %append $seen "x$i"
    end
end
%print (%length $seen)
