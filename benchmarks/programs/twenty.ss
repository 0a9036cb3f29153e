load invoices.csv as invoices
keep only the invoices over 500
sort them by amount, largest first
show how many invoices there are
set the limit to 900
start the count at zero
start with an empty list called names
for each invoice in invoices
    if the invoice's amount is over the limit
        add one to the count
        add the invoice's customer to names
    end
end
remove the repeats from names
show the count
biggest is the highest amount in invoices
round biggest to the nearest whole number
show biggest
total the amount of the invoices by customer, as totals
save the totals to totals.csv
save the names to names.txt
show "All done"
