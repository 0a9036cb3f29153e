# Label each row of a spreadsheet, in plain English. Run it from the folder above this one.
load examples/data/messages.csv as messages
start with an empty list called results
for each message in messages
    infer whether the message's text is a complaint, a question or praise, and call it label
    set the label of the message to the label
    add the message to results
    show the label
end
save the results to out/labelled.csv
