"""A beginner's mistakes stop the run with a fix that fits, and leave no broken file."""

import pytest


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (r'%write "out\new.txt" "x"', "Between folders write /"),
        (r'%print (%exists "in\table.csv")', "Between folders write /"),
        ('$t = "one\\ntwo"\n%write $t out.txt', "put the file's name before it"),
        ('$a = 1\noutput $a as file: "out\\new.txt"', "Between folders write /"),
        ('%write a.docx "x"', "End the name with .txt"),
        ('%write a.PDF "x"', "End the name with .txt"),
        ('%write a.xls [{"a": 1}]', "End the name with .xlsx or .csv"),
        ('%append_to_file a.pdf "x"', "ends with .txt or .csv"),
        ('%append_to_file a.json {"a": 1}', "end the name with .jsonl"),
        ('%print (%sum [{"a": 1}, {"a": ""}] by="a")', "as a blank cell is"),
        ('%print (1 + "")', "as a blank cell is"),
        ('%print (%sum [{"a": 1}])', 'Its fields are: a. Name one, as in $row.price, or by="price" for %sum.'),
        ("if [1] > 0:\nend", "(%length $list)"),
        ('$c = {"a": 1}\nfor each $k in $c:\nend', "Fix: Its fields are: a. Use (%keys $c)"),
        ("$c = {}\n$c.a = $c.a + 1", '(%get $record "a" 0)'),
        ('$row = {"Unit price": 1}\n%print "$row.Unit price"', "${row['Unit price']}"),
        ("""$r = '{"a": 1}'\n%print $r.a""", "(%from_json $text)"),
    ],
)
def test_the_fix_fits(run, folder, source, said):
    got = run(source, "--decode", "never")
    assert got.status == 1 and said in got.err and "main.ss:" in got.err
    assert [path.name for path in folder.iterdir()] == ["main.ss"]


def test_accents_sort_with_their_letters(run):
    assert run('%print (%sort ["Zoe", "Émile", "Eva", "emile"])').out == '["emile", "Émile", "Eva", "Zoe"]\n'


def test_a_binary_file_gets_our_message_alone(run, folder, caplog):
    (folder / "a.bin").write_bytes(b"\x81\x8d\xff\x01")
    assert run("%print (%read a.bin)").err.startswith("main.ss:1: error: a.bin is not a text file")
    assert not caplog.records
