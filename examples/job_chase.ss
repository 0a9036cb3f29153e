# Chase the overdue invoices: a Word letter for each, sent by mail and logged in the workbook. Try it with --dry-run.
load the Invoices sheet of examples/data/chase/invoices.xlsx as invoices
overdue are the invoices whose status is unpaid and whose due date is before today
for each row in overdue
    fill in the Word template examples/data/chase/letter.docx from the row, save it in the out/letters folder, named after the row's customer, and call it letter
    send an email to the row's email with the subject "Overdue invoice", the text "Please see our letter." and the letter attached
    add a row to the Log sheet of examples/data/chase/invoices.xlsx with the row's invoice as Invoice, the row's customer as Customer and today as Date
end
