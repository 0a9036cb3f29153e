$a = []
for each $n in %range 1 200:
    $a = [$a]
end
%print $a # error: more than 100 deep
