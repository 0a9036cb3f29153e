# A skill that searches the web and has the model shorten each result.
input $question as text = "how moss survives drought"

def digest $query $most=3:
    $points = []
    for each $hit in %websearch $query limit=$most:
        $point = infer "Say this in one short sentence: $hit.text"
        %append $points "- $point ($hit.title)"
    end
    return %join $points "\n"
end

%print (%digest $question)
