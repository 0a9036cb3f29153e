import json

import pytest


@pytest.mark.parametrize(
    ("source", "english"),
    [
        ("$a = ($b + 1) * 2", "Set a to b plus 1, all times 2."),
        ("%read a.txt -> $t", 'Set t to the text of the file "a.txt".'),
        ("%append $l (%length $t)", "Add the length of t to the end of the list l."),
        ('infer "Hi" as list of date', 'Ask the model "Hi", expecting a list with a date in each item.'),
        ("while not $a or $b >= 2:", "Repeat as long as a is false or empty or b is at least 2:"),
        ("for each $n in %range 1 3:", "For each n in the whole numbers from 1 to 3:"),
        ("def f $a $b=2:", "Define the skill f, which takes a and b, which is 2 if not given:"),
        ("on error $e:", "If one of them failed, with the error in e:"),
        ("return", "Leave the skill, giving back nothing."),
        ("input $n as number", "Take the input n as a number; it is required."),
        ("output $n as json", "Once the run has succeeded, show n as JSON."),
        ("halt", "Stop the program."),
    ],
)
def test_english(command, source, english):
    assert command("explain", source).out.splitlines()[1].strip() == f"→ {english}"


def test_infer_stands_out_and_no_lock_is_written(command, reader, folder):
    got = command("explain", 'show 1\n%print (infer "Hi")\nwibble wobble', "--exact")
    assert got.status == 2
    assert "read as: %print 1" in got.out and "Not understood" in got.out
    assert [line for line in got.out.splitlines() if "INFER" in line] == ['INFER    2  %print (infer "Hi")']
    assert "%" not in command("explain", "show 1").out
    assert json.loads(command("explain", "show 1", "--json").out)[0]["exact"] == ["%print 1"]
    assert not (folder / "main.ss.lock").exists()
