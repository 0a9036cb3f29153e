# Pull the vendor, date and total out of a folder of PDF and Word invoices.
# Your own: strusky examples/invoices.ss folder=./inbox
input $folder as text = "examples/data/invoices"

$files = %list_files $folder
$rows = []
for each $file in $files:
    $text = %read $file
    $row = infer "Give the vendor, date and total of this invoice:\n$text" as {vendor: text, date: date, total: number}
    $row.file = %file_name $file
    %append $rows $row
end
%write out/invoices.csv $rows

$count = %length $rows
$sum = %sum $rows by="total"
%print "$count invoices, $sum in all"
