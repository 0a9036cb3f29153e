for each $i in %range 1 256:
    $answer = infer "Is this number even or odd? $i"
    if "even" in $answer:
        %print $answer
    end
end
