# Grade a folder of essays against a rubric, with marks from 1 to 5 and their average.

# The folder that holds the essays
input $essays as text = "examples/data/essays"
# A file that says what earns each mark
input $rubric as file = "examples/data/rubric.txt"

$grades = []
list the files in $essays as $files
for each $file in $files:
    read $file into $essay
    $mark = infer "Rubric:\n$rubric\nEssay:\n$essay\nWhich mark does the essay earn?" as number from 1 to 5
    $advice = infer "In one sentence, tell the writer how to improve this essay: $essay"
    $student = %file_name $file extension=false
    %append $grades {"student": $student, "mark": $mark, "advice": $advice}
end
save $grades to out/grades.csv
$average = %round (%average $grades by="mark") 1
show "Average mark: $average"
