# prints: loaded
%print "main" # prints: main
import one from ./_counter.ss
import two from _counter.ss
$calls = "mine"
%print [(%one.count), (%two.count), $calls] # prints: [1, 2, "mine"]
