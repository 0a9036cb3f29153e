# Every case in practice3.jsonl is decoded as if it came straight after these lines.
$guest = "Priya"
$phone = "555-0142"
$dish = "lentil soup"
$recipe = "Rinse the lentils.\nSimmer for half an hour."
$feedback = "The room was cold but breakfast was lovely."
$letter = "Dear neighbours, the garden opens on Sunday."
$stage = "booked"
$link = "https://example.org/menu"
$parcel = "PX-2291"
$logbook = "logbook.txt"
$archive = "./archive"
$balance = 340
$nights = 4
$fee = 12.5
$deposit = 60
$capacity = 30
$confirmed = false
$guests = ["Priya", "Tom"]
$chores = ["water the beds", "sweep the hall"]
$photos = ["porch.jpg", "pond.jpg"]
$tips = [5, 2, 8]
$booking = {"surname": "Okafor", "room": 12, "country": "Ghana", "mobile": "555-0177"}
$members = [{"surname": "Berg", "age": 41}, {"surname": "Silva", "age": 29}]
$trip = {"driver": "Noor", "stops": ["Leeds", "York"]}
def in_stock $product:
    return true
end
def track_parcel $code:
    return "$code is on its way"
end
def get_weather $town:
    return "dry in $town"
end
def send_sms $number $text:
    return "sent to $number"
end
def scale_recipe $recipe $servings:
    return $recipe
end
def print_label $text $copies:
    return $copies
end
def book_room $guest $room $nights:
    return {"guest": $guest, "room": $room, "nights": $nights}
end
def plan_route $from $to $vehicle:
    return [$from, $to]
end
