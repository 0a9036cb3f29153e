$a = "x"
while true:
    $a = "$a$a" # error: past the limit
end
