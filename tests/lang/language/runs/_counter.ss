%print "loaded"
$calls = []
def count:
    %append $calls 1
    return %length $calls
end
