# Every case in practice.jsonl is decoded as if it came straight after these lines.
$pupil = "Noor"
$lesson = "volcanoes"
$essay = "My holiday was long and it rained."
$reminder = "Bring boots on Thursday."
$roster = "Noor\nFelix\nAda"
$phone = "555-0142"
$room = "B12"
$term = "spring"
$link = "https://example.org/timetable"
$logbook = "logbook.txt"
$archive = "./archive"
$mark = 68
$bonus = 5
$pass_mark = 50
$absences = 2
$fee = 12.5
$enrolled = true
$pupils = ["Noor", "Felix"]
$marks = [68, 41, 90]
$supplies = ["glue", "chalk"]
$worksheets = ["one.txt", "two.txt"]
$parent = {"surname": "Haddad", "mobile": "555-0177", "owed": 30}
$trip = {"venue": "museum", "stops": ["station", "park"]}
$loans = [{"book": "Heidi", "days": 4}, {"book": "Momo", "days": 21}]
def is_free $room:
    return true
end
def count_words $text:
    return 7
end
def find_books $theme:
    return ["a book on $theme"]
end
def send_sms $number $text:
    return "sent to $number"
end
def record_mark $pupil $mark:
    return "recorded"
end
def shorten $text $max_words:
    return $text
end
def book_room $room $day $hours:
    return "booked $room"
end
def move_pupil $pupil $from $to:
    return "moved $pupil"
end
