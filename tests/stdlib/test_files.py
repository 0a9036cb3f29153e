import openpyxl
import pytest


@pytest.mark.parametrize(
    ("name", "value", "contents"),
    [
        ("new/a.txt", '"é"', "é"),
        ("a.txt", '["a", 1, [2]]', "a\n1\n[2]\n"),
        ("a.json", '{"é": 1}', '{\n  "é": 1\n}\n'),
        ("a.csv", '[{"a": "x,y"}, {"b": -1, "a": "=1+1"}]', 'a,b\r\n"x,y",\r\n\'=1+1,-1\r\n'),
        ("a.csv", r'''"a;b\n=1+1;-1,5\n'=x;\"@y;z\""''', "a;b\n'=1+1;-1,5\n'=x;\"'@y;z\""),
        ("a.tsv", '[["é", 2]]', "\ufeffé\t2\r\n"),
    ],
)
def test_write(run, folder, name, value, contents):
    assert run(f'%write {name} "old"\n%write {name} {value}').status == 0
    assert (folder / name).read_bytes().decode() == contents
    assert not list(folder.rglob("*.tmp"))


def test_workbook(run, folder):
    got = run('%write a.xlsx [{"a": "=1+1", "b": 2.5, "c": 12345678901234567}]\n%append_to_file a.xlsx "x"')
    assert got.status == 1 and "main.ss:2: error: The rows of a.xlsx have 3 cells" in got.err
    sheet = openpyxl.load_workbook(folder / "a.xlsx").active
    assert list(sheet.values) == [("a", "b", "c"), ("=1+1", 2.5, "12345678901234567")]
    assert sheet["A2"].data_type == "s"


@pytest.mark.parametrize(
    ("before", "value", "added"),
    [
        ("a,b\n", '"=1+1,2"', "'=1+1,2\n"),
        ("a;b\n", '"-1,5;@x"', "-1,5;'@x\n"),
        ("a,b\n", """'"Hi,-2'""", '"""Hi",-2\n'),
        ("a,b\n", '["x,y", "=2"]', '"x,y",\'=2\r\n'),
        ("a;b\n", "[[1, 2.5], [3, null]]", "1;2,5\r\n3;\r\n"),
        ("a\n", '["x,y", "=2"]', '"x,y"\r\n\'=2\r\n'),
        ("", '["a", "b"]', "a,b\r\n"),
        ("a,b\n", "[]", ""),
        ("a\n1,5\n", "2.5", "2,5\r\n"),
        ("sep=;\r\na;b\r\n", '{"b": 1}', ";1\r\n"),
        ('Stock\n\n"a\nz",b\n', '{"b": 1}', ",1\r\n"),
        pytest.param('a,b\n"' + "x\n" * 40_000 + '",1\n', '{"b": 1}', ",1\r\n", id="a long cell"),
    ],
)
def test_append_to_a_table(run, folder, before, value, added):
    (folder / "a.csv").write_bytes(before.encode())
    assert run(f"%append_to_file a.csv {value}").status == 0
    assert (folder / "a.csv").read_bytes().decode() == before + added


def test_an_appended_list_fits_the_columns(run):
    assert "have 2 cells, but this list has 3" in run('%write a.csv "a,b"\n%append_to_file a.csv [1, 2, 3]').err


def test_append_list_and_read(run):
    source = """
        %write d/b.txt "one"
        %append_to_file d/b.txt "two"
        %append_to_file d/b.txt "three\\n"
        %append_to_file d/a.txt 1
        %write d/.hidden ""
        %print [(%list_files ./d), (%read d/b.txt)]
    """
    assert run(source).out == '[["d/a.txt", "d/b.txt"], "one\\ntwo\\nthree\\n"]\n'


@pytest.mark.parametrize("line", ["%write ../a.txt 1", "%append_to_file link/a.txt 1", 'output $a as file: "../a.txt"'])
def test_writes_stay_inside(run, folder, line):
    if "link" in line:
        (folder / "link").symlink_to(folder.parent)
    got = run(f"$a = 1\n{line}")
    assert got.status == 1 and "main.ss:2:" in got.err and "--allow-write" in got.err
    assert not (folder.parent / "a.txt").exists()
    assert run(f"$a = 1\n{line}", "--allow-write", "..").status == 0
    assert (folder.parent / "a.txt").read_text().strip() == "1"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("%read ./gone", "does not exist"),
        ('%read "."', "is a folder"),
        ("%read old.txt", "not a text file"),
        ("%list_files old.txt", "not a folder"),
        ('%write "" 1', "name is needed"),
        ('%write a.csv [{"a": 1}, 2]', "some are not"),
        ('%write a.png ["Done", {"type": "image", "mime_type": "image/png", "data": "aGk="}]', "a.png $result[1]"),
        ('%write a.png "No chart today"', "cannot make a .png file from the text"),
        ('%append_to_file a.png "x"', "would damage"),
    ],
)
def test_errors(run, folder, line, words):
    (folder / "old.txt").write_bytes(b"\xe9\x00")
    got = run(line)
    assert got.status == 1 and got.err.startswith("main.ss:1: error") and words in got.err and "Fix:" in got.err


def test_file_input_and_output(run, folder):
    (folder / "in.txt").write_bytes(b"\xef\xbb\xbfa\r\nb")
    source = 'input $text as file\n$n = "x"\noutput $text as file: "out/${n}.md"\n'
    assert run(source + "%read ./gone", "text=in.txt").status == 1 and not (folder / "out").exists()
    assert run(source, "text=in.txt").status == 0
    assert (folder / "out/x.md").read_text() == "a\nb"
