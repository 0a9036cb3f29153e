$invoices = %read_table invoices.csv
$payments = %read_table payments.csv
$big = each $row in $invoices where $row.amount > 500 and $row.status != "void"
$totals = %totals $invoices "customer" sum="amount"
$found = %match $invoices $payments "id"
%print (%length $big)
%print (%round $totals[0].amount)
%print (%length $found.matched)
%print (%length $found.right_only)
