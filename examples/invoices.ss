# Pull the vendor, date and total out of a folder of PDF and Word invoices.
# Your own: strusky examples/invoices.ss folder=./inbox
input $folder as text = "examples/data/invoices"

%list_files in $folder and save them as $files
$rows = []
go through every $file in $files
    read $file into $text
    $row = infer "Give the vendor, date and total of this invoice:\n$text" as {vendor: text, date: date, total: number}
    $row.file = %file_name $file
    %append $rows $row
end
save $rows to out/invoices.csv

$count = %length $rows
$sum = %sum $rows by="total"
%print "$count invoices, $sum in all"
