$given = %from_json (%read given.json)
$messages = $given.messages
update each $message in $messages:
    $guess = infer "What is this message to a bank about? $message.text" as one of $given.labels with confidence=true
    $message.label = $guess.answer
    $message.confidence = $guess.confidence
end
$all = %score $messages "label" "known"
$unsure = %score (%first (%sort $messages by="confidence") count=(%round ($all.total / 5))) "label" "known"
%print "$all.right of $all.total are right; the 95% interval is $all.low to $all.high."
%print "Of the least confident fifth, $unsure.right of $unsure.total are right."
%print {"errors": (%length $all.mistakes), "in that fifth": (%length $unsure.mistakes)}
