$key = "x"
for each $n in %range 1 20:
    $key = "$key$key"
end
$a = {$key: 1}
for each $n in %range 1 7:
    $a = [$a, $a]
end
%print $a # error: past the limit
