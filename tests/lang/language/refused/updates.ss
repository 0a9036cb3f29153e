$rows = [{"a": 1}]
update each $row in %sort $rows by="a": # error: needs a register of its own
end
update each $row in $rows:
    %append $rows $row # error: $rows cannot be changed here
    for each $row in [1]: # error: would replace $row
    end
end
$some = each $item in $rows where $item.a
%print $item # error: $item has no value
infer "Why?" with confidence=true # error: Only a choice
infer "Which?" as one of $lables # error: $lables has no value
