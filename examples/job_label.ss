# Label support messages from examples, measure the labels, and learn from what a person corrects.
labels are the lines of examples/data/support/labels.txt
load examples/data/support/examples.csv as examples
load examples/data/support/messages.csv as messages
for each message in messages
    infer which of the labels fits the message's text, using the examples, with confidence, as guess
    set the message's label to the guess's answer
    set the message's confidence to the guess's confidence
end
score the label of the messages against known, as result
show the result's accuracy
confident are the messages with a confidence of at least 0.8
unsure are the messages with a confidence under 0.8
have me review the label of the unsure, choosing from the labels, as checked
find the messages whose known is not blank and differs from their label, and call them mistakes
save confident, checked and mistakes as three sheets in out/labelled.xlsx
for each correction in checked
    add a row to examples with the correction's text as text and the correction's label as answer
end
save examples to examples/data/support/examples.csv
