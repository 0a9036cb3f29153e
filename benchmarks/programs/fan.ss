for each $i in %range 1 64:
    $answer = infer "Is this number even or odd? $i"
    %print $answer
end
