# Sort a spreadsheet of support tickets into kinds, and count each kind.
# Your own: strusky examples/triage.ss file=tickets.xlsx
input $file as text = "examples/data/tickets.csv"

$tickets = %read_table $file
$sorted = []
for each $ticket in $tickets:
    $kind = infer "What kind of support ticket is this? $ticket.message" as one of "billing", "bug", "other"
    $ticket.kind = $kind
    %append $sorted $ticket
end
%write out/triaged.xlsx $sorted

$counts = %count $sorted by="kind"
for each $kind in %keys $counts:
    $number = $counts[$kind]
    %print "$kind: $number"
end
