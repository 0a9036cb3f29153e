# Add up a spreadsheet, in plain English. Run it from the folder above this one.
load examples/data/expenses.csv as expenses
sort it by amount, biggest first
save it to out/expenses.xlsx
set the total to the sum of the amount column of expenses
show the total
work out the average amount of the expenses and call it typical cost
round typical cost to two decimals
show it
