# Clean a table, total it and save the result.
open examples/data/shop/sales.csv
keep only the sales over 100
add up the amount for each item
sort by amount, highest first
save it as out/best.xlsx
which item has the highest amount?
