# Every case in other-voices.jsonl is decoded as if it came straight after these lines.
$play = "The Cherry Orchard"
$patron = "Mrs Okafor"
$phone = "555-0142"
$seat = "F12"
$reminder = "Doors open at seven tonight."
$blurb = "A family returns to its estate for one last summer."
$feedback = "Dev was a fine Lopakhin.\nThe balcony was too cold."
$stage = "rehearsing"
$link = "https://example.org/whats-on"
$night = "Saturday"
$logbook = "front_of_house.txt"
$archive = "./past_seasons"
$takings = 860
$sold = 74
$fare = 12.5
$fee = 2
$capacity = 110
$cancelled = false
$scripts = ["act1.txt", "act2.txt"]
$props = ["samovar", "bookcase"]
$cast = ["Dev", "Hanna", "Tom"]
$donations = [20, 5, 50]
$booking = {"holder": "Priya", "section": "stalls", "tickets": 4, "mobile": "555-0177"}
$members = [{"holder": "Karl", "tickets": 2}, {"holder": "June", "tickets": 5}]
$tour = {"year": 2025, "venues": ["Corn Hall", "Old Mill"]}
def seat_free $seat:
    return true
end
def proofread $blurb:
    return "proofread: $blurb"
end
def print_badge $person $role:
    return "$person, $role"
end
def send_text $number $words:
    return "texted $number"
end
def find_reviews $play:
    return ["a review of $play"]
end
def book_room $room $day $hours:
    return "$room on $day"
end
def refund $patron $amount:
    return {"patron": $patron, "amount": $amount}
end
def move_seat $patron $old $new:
    return $new
end
