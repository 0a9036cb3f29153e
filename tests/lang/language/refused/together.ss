$total = 1
%print "nothing runs"
%prnt $total # error: Did you mean %print?
%print $Total # error: Did you mean $total?
%write "a.txt" # error: missing 1 argument: $data
%add 1 2 3 # error: takes 2 arguments
%join [1] seperator="," # error: Did you mean `separator`?
%append [1] 2 # error: must be one
end # error: no block to close
else: # error: does not belong
break # error: not inside a loop
return 1 # error: not inside a skill
try: # error: no `on error`
end
import gone from ./gone.ss # error: does not exist
%gone.anything
import me from ./together.ss # error: import each other
def f $a $a: # error: same name
    $local = 1
end
%print $local # error: $local has no value
if true: # error: never closed
