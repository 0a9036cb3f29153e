# Every case in practice2.jsonl is decoded as if it came straight after these lines.
$client = "Okafor Ltd"
$crop = "garlic"
$feedback = "The box came late but the plums were lovely."
$memo = "The van leaves at six."
$manifest = "leeks\nplums\nhoney"
$address = "4 Mill Lane"
$sku = "PL-204"
$stage = "packing"
$website = "https://example.net/market"
$journal = "journal.txt"
$inbox = "./inbox"
$balance = 340
$deposit = 60
$budget = 500
$crates = 8
$weight = 2.5
$shipped = false
$drivers = ["Pia", "Tomas"]
$takings = [210, 95, 180]
$basket = ["leeks", "honey"]
$receipts = ["r1.txt", "r2.txt"]
$supplier = {"company": "Hill Farm", "town": "Ludlow", "debt": 75}
$route = {"van": 2, "villages": ["Clun", "Bucknell"]}
$deliveries = [{"buyer": "Sam", "boxes": 2}, {"buyer": "Ruth", "boxes": 5}]
def in_stock $sku:
    return true
end
def tidy $text:
    return $text
end
def find_recipes $ingredient:
    return ["soup with $ingredient"]
end
def charge $client $amount:
    return "charged $client"
end
def tell_driver $driver $note:
    return "told $driver"
end
def discount $price $percent:
    return $price
end
def ship $product $quantity $destination:
    return "shipped $product"
end
def transfer $amount $from $to:
    return "moved $amount"
end
