$bills = [{"n": 1, "due": 700, "state": "open"}, {"n": 2, "due": "£900.50", "state": "void"}, {"n": 3, "due": 20, "state": "open"}]
$row = "mine"
$big = each $row in $bills where $row.due > 500 and $row.state != "void"
%print [(%column $big "n"), $row] # prints: [[1], "mine"]
%print (%length (each $n in %range 1 10 where (%remainder $n 2) == 0)) # prints: 5
%print each_is_a_path.txt # prints: each_is_a_path.txt
%print (each $x in [[1, 2], [3]] where each $x in $x where $x > 2) # prints: [[3]]
def small $bill:
    return $bill.due < 100
end
for each $bill in each $b in $bills where (%small $b) or "$b.n" == "1":
    %print $bill.n
end
# prints: 1
# prints: 3

$before = $bills
update each $bill in $bills:
    $bill.seen = true
    if $bill.n == 1:
        continue
    end
    $bill.due = %number $bill.due
    break
end
%print $bills[0] # prints: {"n": 1, "due": 700, "state": "open", "seen": true}
%print $bills[1] # prints: {"n": 2, "due": 900.5, "state": "void", "seen": true}
%print [$bills[2] == $before[2], $before[1].due] # prints: [true, "£900.50"]

$book = {"orders": [{"lines": [1, 2]}, {"lines": [3]}]}
$key = "orders"
update each $order in $book[$key]:
    $key = "other"
    update each $line in $order.lines:
        $line = $line * 10
    end
end
%print $book # prints: {"orders": [{"lines": [10, 20]}, {"lines": [30]}]}

def doubled_until $list $stop:
    update each $n in $list:
        $n = $n * 2
        if $n == $stop:
            return $list
        end
    end
end
$mine = [1, 2, 3]
%print [(%doubled_until $mine 4), $mine] # prints: [[2, 4, 3], [1, 2, 3]]
$mixed = [1, "x", 3]
try:
    update each $n in $mixed:
        $n = $n + 1
    end
on error:
    %print $mixed # prints: [2, "x", 3]
end
$text = "[1, 2]"
update each $n in $text:
    $n = $n + 1
end
%print $text # prints: [2, 3]

output $mine
update each $n in $mine:
    $n = 0
    halt
end
# prints: [0, 2, 3]
