%range 1 1e15 # error: past the limit
