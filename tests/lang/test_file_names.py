"""A value in a path is one name, and a path stays a path."""

import random

import pytest

from ss.lang.file_names import path_of, refused_by_windows

ROWS = "$rows = %read_table rows.csv\nfor each $row in $rows:\n"


def written(folder):
    found = (each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file())
    return sorted(set(found) - {"main.ss", "rows.csv", "in/a.txt"})


@pytest.fixture(autouse=True)
def _files(folder):
    (folder / "rows.csv").write_text("name,scan\nCole/Dunn LLP,in/a.txt\n")
    (folder / "in").mkdir()
    (folder / "in/a.txt").write_text("a")


@pytest.mark.parametrize(
    ("program", "file"),
    [
        (ROWS + '  %write "out/${row.name}.txt" 1', "out/Cole-Dunn LLP.txt"),
        (ROWS + '  %write "$row.name.txt" 1', "Cole-Dunn LLP.txt"),
        (ROWS + '  %write "${row.name}/a.txt" 1', "Cole-Dunn LLP/a.txt"),
        (ROWS + '  $n = %upper $row.name\n  $p = "$n.txt"\n  %append_to_file $p 1', "COLE-DUNN LLP.txt"),
        (ROWS + '  $stem = "To ${row.name}"\n  %write "$stem.txt" 1', "To Cole-Dunn LLP.txt"),
        (ROWS + '  $dir = "out/${row.name}"\n  %write "$dir/a.txt" 1', "out/Cole-Dunn LLP/a.txt"),
        (ROWS + '  %copy $row.scan "done/${row.name}/"', "done/Cole-Dunn LLP/a.txt"),
        (ROWS + '  %write (%fill "out/{name}.txt" $row) 1', "out/Cole-Dunn LLP.txt"),
        (ROWS + '  %write (%join ["out", $row.scan] "/") 1', "out/in/a.txt"),
        ('def save $name:\n  %write "$name.txt" 1\nend\n' + ROWS + "  %save $row.name", "Cole-Dunn LLP.txt"),
        ('def place $r:\n  return "o/${r.name}.txt"\nend\n' + ROWS + "  %write (%place $row) 1", "o/Cole-Dunn LLP.txt"),
        ('for each $n in (%column (%read_table rows.csv) "name"):\n  %write "$n.txt" 1', "Cole-Dunn LLP.txt"),
        ('for each $n in (%keys (%group (%read_table rows.csv) "name")):\n  %write "$n.txt" 1', "Cole-Dunn LLP.txt"),
        ('for each $r in [{"name": "A/B"}]:\n  %write "${r.name}/a.txt" 1', "A-B/a.txt"),
        ('for each $n in (%column [{"name": "A/B"}] "name"):\n  %write "$n.txt" 1', "A-B.txt"),
        ('$name = "A/B"\n%write "out/$name.txt" 1', "out/A-B.txt"),
        ('$at = "12:30"\n$n = 1\noutput $n as file: "log $at.txt"', "log 12-30.txt"),
        ('$folder = "out/2026"\n%write "$folder/a.txt" 1', "out/2026/a.txt"),
        ('$my = {"folder": "out/2026"}\n%write "${my.folder}/a.txt" 1', "out/2026/a.txt"),
        ('input $folder = "out/2026"\n%write "$folder/a.txt" 1', "out/2026/a.txt"),
        ('input $stem = "out/a"\n%write "$stem.txt" 1', "out/a.txt"),
        ('$file = "in/a.txt"\n%copy $file "done/$file"', "done/in/a.txt"),
        ('for each $file in (%sort (%list_files ./in)):\n  %copy $file "done/$file.bak"', "done/in/a.txt.bak"),
        ('$month = %format "2026-03-01" "yyyy/mm"\n%write "out/$month/a.txt" 1', "out/2026/03/a.txt"),
    ],
)
def test_where_a_file_goes(run, folder, program, file):
    outcome = run(program + ("\nend\n" if "for each" in program else "\n"))
    assert outcome.status == 0, outcome.err
    assert written(folder) == [file]


def test_the_name_reads_back_and_the_value_is_untouched(run):
    lines = ['$title = "For ${row.name}"', '$path = "out/$title.txt"', "%write $path $title", "%print $path"]
    lines += ['%print (%exists "out/For ${row.name}.txt")', '%print (%read "out/$title.txt")']
    outcome = run(ROWS + "".join(f"  {line}\n" for line in lines) + "end\n")
    assert outcome.out == "out/For Cole-Dunn LLP.txt\ntrue\nFor Cole/Dunn LLP\n"


def test_only_the_attachments_of_a_mail_are_paths(run, folder):
    lines = ['%write "${row.name}.txt" "See ${row.name}.txt"', '$a = {"attachments": ["${row.name}.txt"]}']
    lines += ["%write a.json $a", '%write a.eml {"to": "a@example.com", "attachments": ["${row.name}.txt"]}']
    assert run(ROWS + "".join(f"  {line}\n" for line in lines) + "end\n").status == 0
    assert (folder / "Cole-Dunn LLP.txt").read_text() == "See Cole/Dunn LLP.txt"
    assert "Cole/Dunn" in (folder / "a.json").read_text() and "Cole-Dunn" in (folder / "a.eml").read_text()


def test_two_values_that_become_one_name_are_refused(run):
    outcome = run('for each $r in [{"n": "A/B"}, {"n": "A:B"}]:\n  %write "${r.n}.txt" $r.n\nend\n')
    assert "Two items give the same file name, A-B.txt" in outcome.err


@pytest.mark.parametrize(
    ("pieces", "path"),
    [
        (("out/", "CON", ".txt"), "out/CON_.txt"),
        (("out/", "Acme Ltd.", "/a.txt"), "out/Acme Ltd/a.txt"),
        (("out/", "..", "/a.txt"), "out/_/a.txt"),
        (("out/", ".NET", ".txt"), "out/_.NET.txt"),
        (("out/", "", ".txt"), "out/_.txt"),
        (("out/", "Conrad", ".txt"), "out/Conrad.txt"),
    ],
)
def test_names_that_are_special(pieces, path):
    assert path_of({1}, *pieces) == path


def test_any_value_gives_one_name_that_windows_takes():
    chance = random.Random(1)
    for _ in range(2000):
        value = "".join(chance.choices([*'/\\:*?"<>|. ~a\0', "nul", "COM1"], k=chance.randint(1, 4)))
        _, name = path_of({1}, "out/", value, chance.choice(["", ".txt"])).split("/")
        assert name[0] != "."
        assert not refused_by_windows(name)


@pytest.mark.parametrize("name", ["log 12:30.txt", "out/CON", "Ltd./a.txt", "Q:1.txt", "a.txt::DATA"])
def test_windows_refuses_a_typed_name(run, folder, monkeypatch, name):
    monkeypatch.setattr("ss.host.windows._ON_WINDOWS", True)
    assert "Windows takes no name with" in run(f'%write "{name}" 1\n').err
    assert written(folder) == []
