# Page through an MCP tool until its cursor runs out. The server is a made-up shop.
import shop from ./data/orders/servers.json

$orders = []
$cursor = null
while true:
    $page = %shop.list_orders cursor=$cursor
    for each $order in $page.orders:
        add $order to $orders
    end
    $cursor = %get $page "next_cursor"
    if not $cursor:
        leave the loop
    end
end
save $orders to out/orders.csv
$count = %length $orders
$total = %sum $orders by="total"
%print "$count orders, worth $total"
