%add "1" 2 -> $n
%print $n # prints: 3
%print [(%sum [0.1, "0.2"]), (%sum [])] # prints: [0.3, 0]
%print (%join separator="-" [1, "a"]) # prints: 1-a
%print (%lines "a\n\nb\n") # prints: ["a", "", "b"]
%print [(%length "åb"), (%length {"a": 1})] # prints: [2, 1]
%print [(%range 1 3), (%range 3 1)] # prints: [[1, 2, 3], []]
%print (%urlencode "a b/é") # prints: a%20b%2F%C3%A9
%log "not on standard output"
%alert "nor this"
