# Every case in practice5.jsonl (model-labelled) is decoded as if it came straight after these lines.
$pet = "Biscuit"
$owner = "Mrs Okafor"
$phone = "07700 900123"
$vet = "Dr Lindqvist"
$species = "dog"
$drug = "meloxicam"
$symptoms = "Off his food since Sunday and limping on the left hind leg."
$letter = "Biscuit may go home today. Keep the wound dry for ten days."
$history = "2022 neutered\n2023 ear infection"
$day = "Tuesday"
$link = "https://example.org/recalls"
$chart = "biscuit.txt"
$archive = "./records"
$weight = 14.2
$age = 6
$fee = 55
$deposit = 20
$stock = 12
$insured = true
$vaccines = ["rabies", "parvo"]
$waiting = ["Milo", "Luna", "Pepper"]
$allergies = ["penicillin"]
$takings = [55, 130, 42]
$patient = {"name": "Luna", "breed": "beagle", "kilos": 11, "mobile": "07700 900456"}
$bookings = [{"animal": "Milo", "time": "09:00"}, {"animal": "Pepper", "time": "09:20"}]
$visit = {"ref": 318, "treatments": ["x-ray", "bandage"]}
def is_vaccinated $animal:
    return true
end
def triage $complaint:
    return "triage of $complaint"
end
def work_out_dose $medicine $kilos:
    return $kilos
end
def book_appointment $animal $doctor $weekday:
    return "booked $animal"
end
def find_record $animal:
    return ["a record of $animal"]
end
def text_owner $number $wording:
    return "texted $number"
end
def reorder $product $quantity:
    return {"product": $product, "quantity": $quantity}
end
def move_animal $animal $from_ward $to_ward:
    return "$animal is in $to_ward"
end
