# Ask the model for a fact and keep it. Try: strusky examples/hello.ss subject="honey bees"
input $subject as text = "lighthouses"

$answer = infer "In one short sentence, give a fact about $subject."
%write fact.txt $answer
%print $answer
