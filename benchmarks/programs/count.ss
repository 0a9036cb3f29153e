$n = 0
for each $i in %range 1 1000000:
    $n = $n + $i
end
%print $n
