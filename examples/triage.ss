# Sort a spreadsheet of support tickets into kinds, and count each kind.
# Your own: strusky examples/triage.ss file=tickets.xlsx
input $file as text = "examples/data/tickets.csv"

%read_table from $file and call it $tickets
$sorted = []
go through every $ticket in $tickets
    $kind = infer "What kind of support ticket is this? $ticket.message" as one of "billing", "bug", "other"
    $ticket.kind = $kind
    put $ticket on the $sorted list
end
save $sorted to out/triaged.xlsx

$counts = %count $sorted by="kind"
for each $kind in %keys $counts:
    $number = $counts[$kind]
    %print "$kind: $number"
end
