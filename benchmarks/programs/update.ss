$rows = []
for each $i in %range 1 256:
    %append $rows {"n": $i}
end
update each $row in $rows:
    $row.answer = infer "Is this number even or odd? $row.n"
end
%print (%join (%column $rows "answer") "\n")
