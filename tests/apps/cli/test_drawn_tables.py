import json
import os
import re
from contextlib import suppress

import pytest
from support.model_server import ModelServer

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pty")
SECRET = "hunter2-0123456789-abcdefghijklmnopqrstuvwxyz"


@pytest.fixture
def on_terminal(spawn, folder):
    def show(source, *words):
        (folder / "a.ss").write_text(source)
        (folder / "config.toml").write_text(f'[llm]\nmodel = "m"\nbase_url = "{model.url}"\napi_key = "{SECRET}"\n')
        ours, theirs = os.openpty()
        with (folder / "a.ss").open() as typed:
            env = {"TERM": "xterm", "COLUMNS": "50", "LINES": "20"}
            spawn(*words or ["a.ss"], stdin=typed, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        seen = b""
        with suppress(OSError):  # how Linux ends a pty
            while chunk := os.read(ours, 4096):
                seen += chunk
        os.close(ours)
        assert b"\x1b[2J" not in seen
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", seen.decode())

    with ModelServer(str) as model:
        yield show


@pytest.mark.parametrize(("last", "words"), [("%print $rows", []), ("$rows", ["repl"])])
def test_a_table_is_drawn(on_terminal, last, words):
    seen = on_terminal(
        f'$rows = [{{"who": "Ann", "due": "£1,250" + 0.5}}, {{"who": "Bo", "due": 3}}]\n{last}\n', *words
    )
    assert "│ Ann │ £1,250.50 │\r\n│ Bo  │         3 │" in seen
    assert "Not shown" not in seen


def test_it_is_cut_to_fit_and_says_so(on_terminal, run):
    rows = [{f"column {at}": "word " * 9 for at in range(5)}] * 30
    seen = on_terminal(source := f"%print {json.dumps(rows)}")
    assert {len(line) for line in seen.splitlines() if line.startswith("│")} == {50}
    assert "Not shown: 18 more rows, 3 more columns, the end of 24 cells. To see it all" in " ".join(seen.split())
    assert json.loads(run(source).out) == rows


def test_cells_are_harmless_and_secrets_hidden(on_terminal, folder):
    (folder / "rows.json").write_text(json.dumps([{"[red]a": "[b]x\x1b[2J:dog:", "b": f"key {SECRET}"}]))
    seen = on_terminal("%print (%from_json (%read rows.json))")
    assert "[red]a" in seen and "[b]x\\x1b[2J:dog:" in seen
    assert "key " in seen and "hunter" not in seen
