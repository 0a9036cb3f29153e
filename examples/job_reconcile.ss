# Match invoices to bank payments whose names are spelt differently, and write one workbook.
load examples/data/accounts/invoices.csv as invoices
load examples/data/accounts/bank.csv as payments
match the invoices' customer and amount to the payments' payer and paid, allowing for spelling, as result
matched is the result's matched
unpaid is the result's left only
unknown is the result's right only
doubtful is the result's doubtful
total the amount of the invoices by customer, as totals
save out/reconciled.xlsx with the sheets Matched from matched, Unpaid from unpaid, Unknown from unknown, Doubtful from doubtful and Totals from totals
show how many unpaid there are
