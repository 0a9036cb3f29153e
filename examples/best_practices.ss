# Small skills, with one question to the model in each. Everything else is plain code.
input $message as text = "The app closes whenever I add a photo."

def kind_of $text:
    return infer "What kind of message is this? $text" as one of "bug", "billing", "other"
end

def headline $text:
    return infer "Write a five-word headline for: $text"
end

$kind = %kind_of $message
$title = %headline $message
%print "$kind: $title"
