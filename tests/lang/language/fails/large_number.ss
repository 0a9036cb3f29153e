$a = 2
while true:
    $a = $a * $a # error: 300 digits
end
