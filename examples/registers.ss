# Registers hold values, % calls a tool, and infer asks the model.
$order = {"item": "loaves", "count": 3, "price": 4.5}
$cost = $order.count * $order.price
%print "$order.count $order.item cost $cost"

$thanks = infer "Thank a customer for buying $order.item, in one sentence."
%print $thanks
