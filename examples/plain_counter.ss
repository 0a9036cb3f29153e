# Count in a loop, in plain English.
let marks be 72, 45, 90, 38 and 61
start the pass count at zero
go through each mark in marks
    if the mark is at least 50
        add one to the pass count
    otherwise
        show the mark
    end
end
show the pass count
