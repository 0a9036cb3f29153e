$instruction = %read instruction.txt
for each $message in %lines (%read messages.txt):
    %print (infer "$instruction\nMessage: $message" as one of "billing", "delivery", "repairs", "account")
end
