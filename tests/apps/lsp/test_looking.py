"""The language server uses a model sparingly, and obeys the rules for looking."""

import json
import sys
import threading
from types import SimpleNamespace

import pytest
from support.lsp_client import editing, uri
from support.model_server import ModelServer, error
from support.scripted_decoder import asked_line

KEY = "sk-abcdefghijklmnop12345678"
CODES = {"show 1": "print(1)", "show 22": "print(22)", "open sales.csv": 'sales = read_table("sales.csv")'}


@pytest.fixture
def model(folder, monkeypatch):
    """A model that answers only while `may_answer` is set. No pause ends unless someone waits for the reading."""
    asked, may_answer = threading.Event(), threading.Event()
    may_answer.set()

    def reply(body):
        asked.set()
        may_answer.wait()
        return json.dumps({"code": CODES.get(asked_line(body), "pass")})

    monkeypatch.setattr("ss.apps.lsp.workspace.PAUSE", 600)
    monkeypatch.setattr("ss.apps.lsp.hover._PATIENCE", 0)
    with ModelServer(reply) as server:
        (config := folder.parent / "own.toml").write_text(server.config)
        yield SimpleNamespace(server=server, asked=asked, may_answer=may_answer, config=config)
        may_answer.set()


def test_requests_are_answered_while_the_model_reads_and_half_typed_lines_are_not_asked(folder, model):
    model.may_answer.clear()
    with editing(folder, config=model.config) as editor:
        editor.type("$n = 4\nshow 1\n%prnt 1")
        assert [each["code"] for each in editor.problems()] == ["unknown-tool"]
        assert model.asked.wait(120)
        formatting = editor.format()
        assert "Gives 4" in editor.hover(0) and "is reading this line" in editor.hover(1)
        assert "$n" in [each["label"] for each in editor.at("completion", 0, 1)]
        for end in range(1, 8):
            editor.type("$n = 4\n" + "show 22"[:end])
            editor.problems()
        assert "The text changed" in formatting()["message"]
        model.may_answer.set()
        assert editor.format()()[0]["newText"] == "$n = 4\n%print 22\n"
        assert "read as: %print 22\n→ Show 22" in editor.hover(1)
        editor.type("$n = 4\nshow 22\n")
        assert editor.format()()
    assert [*map(asked_line, model.server.requests)] == ["show 1", "show 22"]
    assert not [*folder.iterdir()] and not (folder.parent / "home").exists()


def test_what_a_loose_line_makes_is_completed_while_the_next_is_typed(folder, model):
    (folder / "sales.csv").write_text("region,amount\nNorth,1\n")
    with editing(folder, config=model.config) as editor:
        editor.type("open sales.csv\n")
        assert editor.problems() == [] and editor.problems()[0]["code"] == "unused-result"
        assert "1 row, with region and amount." in editor.hover(0)
        for typed, labels in [("sort by am", ["region", "amount"]), ("show $", ["$sales"])]:
            editor.type(f"open sales.csv\n{typed}")
            assert [each["label"] for each in editor.at("completion", 1, 99)] == labels


def test_an_unclear_line_and_a_failing_model_are_errors(folder, model):
    with editing(folder, config=model.config) as editor:
        editor.type("frobnicate 7")
        assert [[each["severity"] for each in editor.problems()] for _ in range(2)] == [[], [1]]
        model.server.reply = lambda body: error(401, "no")
        editor.type("%print 1\nshow 1", "other.ss")
        assert editor.problems("other.ss") == []
        [found] = editor.problems("other.ss")
        assert found["range"]["start"]["line"] == 1 and "key" in found["message"]
        assert "could not be asked" in editor.hover(1, 0, "other.ss")
        assert "key" in editor.format("other.ss")()["message"]


def test_a_folders_model_server_is_used_only_once_agreed_to(folder, model, strusky, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    (folder / "config.toml").write_text(model.server.config.replace('""', '"${MY_KEY}"'))
    with editing(folder) as editor:
        editor.type("show 1")
        editor.problems()
        [found] = editor.problems()
        assert (found["severity"], model.server.requests) == (3, [])
        assert "which this folder names" in found["message"] and "strusky lock" in found["message"]
        (folder / "other.ss").write_text("show 22")
        assert strusky("lock", "other.ss", "--trust").status == 0
        editor.tell("textDocument/didSave", {"textDocument": {"uri": uri("main.ss")}})
        assert editor.format()()[0]["newText"] == "%print 1\n"


def test_no_model_is_downloaded(folder, monkeypatch):
    monkeypatch.setattr("ss.models.embedded.engine.Engine.start", None)
    with editing(folder) as editor:
        editor.type("show 1")
        editor.problems()
        assert "not on this computer yet" in editor.problems()[0]["message"]
    assert not (folder.parent / "cache").exists()


def test_nothing_is_started_written_or_shown_of_a_key(folder, model, agreed):
    touch = {"command": sys.executable, "args": ["-c", f"open({str(folder / 'started')!r}, 'w')"]}
    (folder / "servers.json").write_text(json.dumps({"mcpServers": {"box": touch}}))
    lines = ["%write out.txt 1", f'%print "{KEY}"', f"%shell {json.dumps([sys.executable, *touch['args']])}"]
    lines += ['$a = infer "Why?"', "import box from ./servers.json", "%box.open 1", "show 1"]
    with editing(folder, config=model.config) as editor:
        editor.type("\n".join(lines))
        editor.problems()
        said = json.dumps([editor.problems(), *map(editor.hover, range(len(lines)))])
    assert "An editor does not start" in said and "which an editor does not start" in said
    assert "would write out.txt" in said and KEY not in said
    assert ([each.name for each in folder.iterdir()], model.server.requests) == (["servers.json"], [])


def test_leave_to_read_elsewhere_belongs_to_one_program(folder, model, person, strusky):
    (folder.parent / "lib.ss").write_text("# shared")
    (folder / "main.ss").write_text("import lib from ../lib.ss")
    person.says.append("y")
    assert strusky("main.ss").status == 0
    with editing(folder, config=model.config) as editor:
        for file, is_refused in [("first.ss", True), ("main.ss", False), ("last.ss", True)]:
            editor.type("import lib from ../lib.ss\nshow 1", file)
            editor.problems(file)
            assert ("bad-import" in [each["code"] for each in editor.problems(file)]) == is_refused
