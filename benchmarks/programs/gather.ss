$rows = []
for each $i in %range 1 256:
    %append $rows {"n": $i}
end
$done = []
for each $row in $rows:
    $row.answer = infer "Is this number even or odd? $row.n"
    %append $done $row
end
%print (%join (%column $done "answer") "\n")
