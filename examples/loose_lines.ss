# Lines in your own words. loose_lines.ss.lock holds how each was read, so the model is not asked again.
let $shelf be a list of "atlas", "cookbook" and "diary"
start $seen at 0
go over every $book on the $shelf
    when $book is "diary"
        show "The diary stays shut."
    in all other cases
        add 1 to $seen
    that's the end of it
done with the books
%print We opened $seen books
