# Draft a reply to each order that came by mail, scanned ones too, and file the mail. It needs the ocr extra.
read examples/data/mail/reply.txt as template
list the .eml files in examples/data/mail as samples
for each sample in samples
    copy the sample to the out/inbox folder
end
list the .eml files in out/inbox as letters
for each letter in letters
    read the letter with its attachments, as content
    infer the customer, order number and amount from the content, as order
    fill in the template from the order, as reply
    take the file name of the letter without its extension and call it name
    save the reply in the out/drafts folder, named after the name
    move the letter to the out/done folder
end
