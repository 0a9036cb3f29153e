"""What the language server answers."""

import json

import pytest
from support.lsp_client import corners, editing, uri
from support.platforms import ON_WINDOWS

SALES = "region,Unit price,Cost (£)\nNorth,10,1\nSouth,```,2\n"
READ = "$rows = %read_table sales.csv\n"


@pytest.fixture
def editor(folder):
    (folder / "sales.csv").write_text(SALES, encoding="utf-8")
    with editing(folder) as editor:
        yield editor


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", 23), ("utf-16", 20), ("utf-32", 19)])
def test_an_error_in_unsaved_text_has_its_place_in_the_clients_units(folder, encoding, end):
    with editing(folder, encoding=encoding) as editor:
        editor.type('%print "a\u2028b\x0c"\r\n  %write "é😋" $nope  # why\r\n')
        [found] = editor.problems()
        assert corners(found) == (1, 2, 1, end)
        assert "$nope" in found["message"] and "\nFix: " in found["message"]
        editor.type('$größe = 1\n  %write "é😋" $größ')
        [item] = editor.at("completion", 1, 99)
        assert corners(item["textEdit"])[:2] == (1, end - 5)
        editor.type("%print 1")
        assert editor.problems() == []


def test_it_finds_what_check_finds(editor, command):
    text = '$a = infer "Why?" with model="fast"\n$b = [\n  1, $c]\n%prnt 1\n'
    editor.type(text)
    checked = json.loads(command("check", text, "--json").out)
    found = editor.problems()
    assert {(each["range"]["start"]["line"] + 1, each["code"]) for each in found} == {
        (each["line"], each["code"]) for each in checked
    }
    assert (1, 0, 2, 8) in map(corners, found) and {each["severity"] for each in found} == {1, 2}


def test_an_imported_files_error_stands_at_the_import_until_it_is_saved(editor, folder):
    (folder / "a.ss").write_text("import b from ./b.ss")
    (folder / "b.ss").write_text("\n\n%print $nope")
    editor.type("# top\nimport a from ./a.ss")
    [found] = editor.problems()
    assert corners(found)[0] == 1 and "b.ss:3: " in found["message"]
    (folder / "b.ss").write_text("%print 1")
    editor.tell("textDocument/didSave", {"textDocument": {"uri": uri("b.ss")}})
    assert editor.problems() == []


def test_a_mistake_in_the_config_is_shown(editor, folder):
    (folder / "config.toml").write_text("[llm")
    editor.type("%print 1")
    assert "config.toml:1: " in editor.problems()[0]["message"]
    assert editor.at("hover", 0, 0) is None and "config.toml:1: " in editor.format()()["message"]


def test_hover_shows_the_english_and_the_preview_as_plain_text(editor):
    editor.type(READ + "# note\n%print $nope\n%print 2", "untitled:One")
    shown = editor.hover(0, 10, "untitled:One")
    assert shown.startswith("````text\n→ ") and "2 rows, with region, Unit price and Cost (£)." in shown
    assert "%read_table $path" in shown and editor.at("hover", 1, 0, "untitled:One") is None
    assert "No preview: from line 3 on" in editor.hover(3, 0, "untitled:One")


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("%read_t", "%read_table", "%read_table"),
        ("$a = (%twi", "%twice", "$a = (%twice"),
        ("%print $", "$rows", "%print $rows"),
        ('%print "${ro', "$rows", '%print "${rows'),
        ('%sort $rows by="unit p', "Unit price", '%sort $rows by="Unit price'),
        ("%sort $rows by=reg", "region", '%sort $rows by="region"'),
        ("sort by reg", "region", "sort by region"),
        ("for each $row in $rows:\n  %print $row.", "Unit price", "  %print $row.Unit_price"),
        ("for each $row in %read_table sales.csv:\n  %print $row.C", "Cost (£)", '  %print $row["Cost (£)"]'),
    ],
)
def test_completion(editor, typed, label, result):
    lines = f"def twice $n:\n return $n * 2\nend\n{READ * ('sales' not in typed)}{typed}".split("\n")
    editor.type("\n".join(lines))
    [edit] = [each["textEdit"] for each in editor.at("completion", len(lines) - 1, 99) if each["label"] == label]
    assert lines[-1][: corners(edit)[1]] + edit["newText"] == result


@pytest.mark.parametrize("typed", ["show the rows.", '%print "a"', "# $", "add 5%"])
def test_ordinary_punctuation_offers_nothing(editor, typed):
    editor.type(READ + typed)
    assert editor.at("completion", 1, 99, context={"triggerKind": 2, "triggerCharacter": typed[-1]}) == []


def test_definition_follows_imports_and_unsaved_edits(editor, folder):
    skill = "def greet $who:\n  return $who\nend\n"
    (folder / "más").mkdir()
    (folder / "más/lib.ss").write_text("# one\n" + skill)
    editor.type('import lib from "./más/lib.ss"\n%print (%lib.greet (%greet "😋"))\n' + skill)

    def goal(line, character):
        found = editor.at("definition", line, character)
        return found and (found["uri"], corners(found)[0])

    library = uri("más/lib.ss")
    assert [goal(1, 14), goal(1, 22), goal(0, 3), goal(1, 2)] == [(library, 1), (uri("main.ss"), 2), (library, 0), None]
    editor.type("\n\n\n" + skill, "más/lib.ss")
    assert goal(1, 14) == (library, 3)


def test_formatting_is_fmts_and_says_why_it_refuses(editor):
    editor.type('IF true\r\n%print   "😋" # hi\r\nEND # 😋')
    [edit] = editor.format()()
    assert (edit["newText"], corners(edit)) == ('if true:\r\n    %print "😋"  # hi\r\nend  # 😋\r\n', (0, 0, 2, 8))
    editor.type(edit["newText"])
    assert editor.format()() == []
    editor.type('%print "open')
    assert "never closed" in editor.format()()["message"]


def test_paths_and_config_start_from_the_documents_own_workspace_folder(folder):
    (folder / "config.toml").write_text("[broken")  # where the server was started
    for name in ("one", "two", "alone"):
        (folder / name / "jobs").mkdir(parents=True)
        (folder / name / "name.txt").write_text(f"in {name}")
    (folder / "two/config.toml").write_text('[inputs]\nwho = "Ada"')
    with editing(folder / "one", folder / "two") as editor:
        for file, text in [("one/jobs/a.ss", "in one"), ("two/jobs/a.ss", "in two"), ("alone/a.ss", "in alone")]:
            editor.type('%print (%read name.txt)\ninput $who = "Bo"', file)
            assert text in editor.hover(0, 0, file)
            assert ('Gives "Ada"' in editor.hover(1, 0, file)) == (text == "in two")


@pytest.mark.skipif(ON_WINDOWS, reason="links need rights there")
def test_a_workspace_behind_a_link_keeps_the_editors_spelling(folder):
    (folder / "real").mkdir()
    (folder / "real/lib.ss").write_text("def f:\nend")
    (folder / "link").symlink_to("real")
    with editing(folder / "link") as editor:
        editor.type("import lib from ./lib.ss\n%lib.f", "link/a.ss")
        assert editor.at("definition", 1, 2, "link/a.ss")["uri"] == uri("link/lib.ss")
