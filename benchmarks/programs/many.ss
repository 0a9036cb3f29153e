input $items as number
for each $i in %range 1 $items:
    $answer = infer "Is this number even or odd? $i"
    %append_to_file answers.txt $answer
end
