$seen = []
$name = "top"
%print (%factorial 20) # prints: 2432902008176640000
def factorial $n:
    if $n < 2:
        return 1
    end
    return $n * (%factorial ($n - 1))
end
def note $a, $b=2:
    %append $seen "$name $a $b"
    $name = "own"
end
%print (%note 1) # prints: null
%note b=4 a=3
%print [$name, $seen] # prints: ["top", ["top 1 2", "top 3 4"]]
%print [(%length $seen), (%note 0), (%length $seen)] # prints: [2, null, 3]
def sum $list:
    return "mine"
end
%print (%sum [1]) # prints: mine
