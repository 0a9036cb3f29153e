# Match invoices to bank payments whose names are spelt differently, and write one workbook.
open examples/data/accounts/invoices.csv
open examples/data/accounts/bank.csv and call it payments
match the invoices' customer and amount to the payments' payer and paid, allowing for spelling
save the result to out/reconciled.xlsx
which customers have more than one invoice?
