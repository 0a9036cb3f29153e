input $turns as number
$n = 0
for each $i in %range 1 $turns:
    if "Customer" in (%read notes.txt):
        $n = $n + 1
    end
end
%print $n
