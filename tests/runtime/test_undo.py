"""A run can be tried with --dry-run, and taken back with `undo`."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.journals import restore
from support.model_server import ModelServer
from support.paths import ROOT

from ss.host import atomic
from ss.runtime.journal import database

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and links")
ODD = b"\xef\xbb\xbfname\r\nZo\xc3\xab\r\nno line end"
CHANGES = """%write old.txt "new"
%append_to_file list.csv {"name": "Ada"}
%write out/deep/made.txt "made"
%append_to_file both.txt "added"
%write both.txt "replaced"
%append_to_file both.txt "again"
"""


def snapshot():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*") if path.name != "main.ss"}


@pytest.fixture
def before(folder):
    for name in ("old.txt", "list.csv", "both.txt"):
        Path(name).write_bytes(ODD)
    return snapshot()


def test_undo_restores_bytes_modes_and_times_and_removes_what_was_made(run, strusky, before):
    Path("old.txt").chmod(0o640)
    os.utime("old.txt", (1e9, 1e9))
    assert run(CHANGES).status == 0 and snapshot() != before
    got = strusky("undo")
    assert (got.status, snapshot()) == (0, before) and len(got.out.splitlines()) == 4
    assert Path("old.txt").stat().st_mtime == 1e9 and (
        os.name != "posix" or Path("old.txt").stat().st_mode & 0o777 == 0o640
    )
    assert "undone already" in strusky("undo").out and snapshot() == before
    assert not list(database.runs_folder().glob("*.copies/*"))


@pytest.mark.parametrize("name", ["old.txt", "list.csv", "out/deep/made.txt"])
def test_a_file_that_has_changed_since_is_named_and_left_alone(run, strusky, before, name):
    run(CHANGES)
    with open(name, "ab") as file:
        file.write(b"my edit")
    edited, got = Path(name).read_bytes(), strusky("undo")
    assert (got.status, Path(name).read_bytes(), Path("both.txt").read_bytes()) == (1, edited, ODD)
    assert f"Left {name} alone" in got.out


@posix
def test_undo_follows_no_link_that_has_taken_a_files_place(run, strusky, before, tmp_path):
    run('%append_to_file old.txt "more"')
    Path("old.txt").rename(outside := tmp_path / "outside.txt")
    Path("old.txt").symlink_to(outside)
    assert strusky("undo").status == 1 and outside.read_bytes().endswith(b"more\n")


def test_runs_are_undone_one_by_one_and_none_by_surprise(run, strusky, folder, before):
    run('%write old.txt "first"')
    [first] = json.loads(strusky("runs", "--json").out)
    run('%write old.txt "second"')
    run('%write old.txt "tried"', "--dry-run")
    assert (strusky("undo").status, Path("old.txt").read_text()) == (0, "first")
    run("%print 1")
    assert f"strusky undo {first['id']}" in strusky("undo").out and Path("old.txt").read_text() == "first"
    os.chdir(folder.parent)
    assert strusky("undo").status == 2
    assert strusky("undo", first["id"]).status == 0 and (folder / "old.txt").read_bytes() == ODD


STOPS = (
    '%write old.txt "a"\n%append_to_file list.csv "b"\n%read go.txt\n%write old.txt "c"\n%append_to_file list.csv "d"'
)


def test_undo_covers_a_resumed_run(run, strusky, before):
    assert run(STOPS).status == 1
    Path("go.txt").touch()
    assert strusky("resume").status == strusky("undo").status == 0
    assert snapshot() == before | {"go.txt": b""}


def test_an_edit_made_while_a_run_was_stopped_is_never_lost(run, strusky, before):
    run(STOPS)
    Path("go.txt").touch()
    Path("old.txt").write_text("mine")
    Path("list.csv").write_text("name\nmine\n")
    assert (strusky("resume").status, (got := strusky("undo")).status) == (0, 1)
    assert Path(got.out.partition("before the run is in ")[2].splitlines()[0]).read_bytes() == ODD
    assert (Path("old.txt").read_text(), Path("list.csv").read_text()) == ("mine", "name\nmine\nd\n")


def test_an_undo_that_can_put_nothing_back_changes_nothing(run, strusky, before):
    run('%write old.txt "one"\n%append_to_file old.txt "two"\n%read go.txt')
    Path("old.txt").write_text("one")
    assert (strusky("undo").status, Path("old.txt").read_text()) == (1, "one")
    assert json.loads(strusky("runs", "--json").out)[0]["resumable"]


def test_a_dry_run_climbs_out_of_only_the_folders_that_are_there(run, before):
    source = '%write out/a.txt 1\n%print (%exists "out/../old.txt")\n%print (%exists "no/../out/a.txt")'
    expected = "true\ntrue\n" if os.name == "nt" else "true\nfalse\n"  # Windows goes by the name alone
    assert run(source, "--dry-run").out == run(source).out == expected


def test_a_run_that_was_undone_is_not_resumed(run, strusky, before):
    run(STOPS)
    strusky("undo")
    assert strusky("resume").status == 2 and snapshot() == before


KILLED = """
import os, sys
from ss.apps.cli import main
left = int(sys.argv.pop(1))
def count(frame, event, function):
    global left
    if event == "c_return" and function.__name__ in "replace link unlink truncate execute write mkdir".split():
        if (left := left - 1) == 0:
            os.kill(os.getpid(), 9)
import ss.apps.cli.run, ss.apps.cli.undo, ss.formats.csv.appender
from ss.runtime.journal import undo
from ss.stdlib.files.folder import Files
for owner, name in ((Files, "write"), (undo, "changes_of")):
    setattr(owner, name, lambda *given, real=getattr(owner, name): (sys.setprofile(count), real(*given))[1])
main(sys.argv[1:])
"""


@pytest.mark.parametrize("calls", range(2, 44, 4))
def test_a_kill_in_the_run_or_in_the_undo_loses_nothing(strusky, before, calls):
    Path("main.ss").write_text(CHANGES)
    killed = subprocess.run([sys.executable, "-c", KILLED, str(calls), "main.ss"])
    assert abs(killed.returncode) == 9
    subprocess.run([sys.executable, "-c", KILLED, str(calls // 2), "undo"], capture_output=True)
    assert (strusky("undo").status, snapshot()) == (0, before)


def test_copies_are_kept_within_a_size_and_an_age(run, strusky, monkeypatch, before):
    monkeypatch.setattr("ss.lang.limits.UNDO_BYTES", 2 * len(ODD))
    Path("big.txt").write_bytes(3 * ODD)
    assert "cannot be undone" in run('%write big.txt "x"').err
    assert (strusky("undo").status, Path("big.txt").read_text()) == (1, "x")
    for name in ("old.txt", "list.csv", "both.txt"):
        run(f'%write {name} "x"')
    copies = list(database.runs_folder().glob("*.copies/*"))
    assert len(copies) == 2 and strusky("undo").status == 0 and Path("both.txt").read_bytes() == ODD
    for copy in copies:
        os.utime(copy.parent, (0, time.time() - 31 * 86_400))
    run("%print 1")
    assert not list(database.runs_folder().glob("*.copies/*"))


def test_deleting_a_run_deletes_its_copies(run, strusky, before):
    run(CHANGES)
    strusky("runs", "--prune")
    assert list(database.runs_folder().iterdir()) == []


def test_undo_says_what_it_does_not_cover(run, strusky):
    run('%remember "a fact"')
    assert "stays done: %remember" in strusky("undo").out


def test_a_version_2_journal_can_be_undone(strusky, folder):
    restore("journal-v2.sql", folder)
    Path("old.txt").write_bytes(b"old\nadded\n")
    Path("made.txt").write_bytes(b"made")
    assert (strusky("undo").status, snapshot()) == (0, {"old.txt": b"old\n"})


def test_a_run_of_an_older_release_says_that_it_has_no_copies(strusky, folder):
    restore("9c4ad50/stopped/journal.sql", folder)
    got = strusky("undo")
    assert got.status == 2 and "older Strusky" in got.err and "out.txt" in got.err


def test_a_dry_run_lists_what_would_change(run, strusky, before):
    got = run(CHANGES + '%remember "x" key="k"\n%print (%recall "k")', "--dry-run")
    assert (got.status, got.out, snapshot()) == (0, "x\n", before)
    assert [line.split(" (")[0].strip() for line in got.err.splitlines()[1:]] == [
        "replace both.txt",
        "add 6 bytes to list.csv",
        "replace old.txt",
        "make out/deep/made.txt",
        "make 1 change to memory",
    ]
    assert run('%print (%recall "k")').out == "null\n"


def test_a_dry_run_sees_the_real_memory(run):
    run('%remember "kept" key="k"')
    assert run('%print (%recall "k")\n%forget "k"\n%print (%recall "k")', "--dry-run").out == "kept\nnull\n"
    assert run('%print (%recall "k")').out == "kept\n"


@pytest.mark.parametrize("line", ['%shell "touch acted"', "%s.add 1"])
def test_a_call_that_would_act_elsewhere_stops_a_dry_run_even_in_a_try(run, strusky, line):
    server = {"command": sys.executable, "args": [str(ROOT / "tests/support/ledger_server.py")]}
    Path("servers.json").write_text(json.dumps({"s": server}))
    source = f"import s from servers.json\n%write a.txt 1\ntry:\n{line}\non error:\n%print 1\nend\n%print 2"
    got = run(source, "--dry-run", "--allow-shell")
    assert (got.status, got.out, [*snapshot()]) == (1, "", ["servers.json"])
    assert "main.ss:4" in got.err and "make a.txt" in got.err and "resume" not in got.err
    assert (strusky("resume").status, [*snapshot()]) == (2, ["servers.json"])


def test_a_real_run_can_reuse_a_dry_runs_answers(run):
    with ModelServer(lambda body: "an answer") as server:
        Path("config.toml").write_text(server.config)
        run('%write a.txt (infer "a")', "--dry-run")
        assert run('%write a.txt (infer "a")', "--reuse").status == 0
    assert (Path("a.txt").read_text(), len(server.requests)) == ("an answer", 1)


@pytest.mark.parametrize("seed", range(25))
def test_a_dry_run_prints_what_a_real_one_does_and_undo_takes_that_back(run, strusky, before, seed):
    chance, lines = random.Random(seed), []
    Path("in").mkdir()
    names = ["old.txt", "list.csv", "in/a.csv", "new/b.txt", "new", "in/../both.txt", "old.txt/x", "../out.txt", "in"]
    for n in range(25):
        name = f'"{chance.choice(names)}"'
        writes = [f'%write {name} [{{"name": {n}}}]', f'%append_to_file {name} {{"name": {n}}}']
        reads = [f"%print (%{tool} {name})" for tool in ("read", "read_table", "exists", "list_files")]
        lines.append(f'try:\n{chance.choice(writes * 2 + reads)}\non error $e:\n%print "no $e.line"\nend')
    before, dry = snapshot(), run("\n".join(lines), "--dry-run")
    assert (dry.status, snapshot()) == (0, before)
    assert run("\n".join(lines)).out == dry.out
    assert (strusky("undo").status, snapshot()) == (0, before)


@posix
def test_runs_that_start_one_csv_together_write_one_header(spawn):
    Path("main.ss").write_text(
        'input $who\n%read "$who.go"\nfor each $i in %range 1 40:\n%append_to_file "$i.csv" {"who": $who}\nend'
    )
    for who in "abc":
        os.mkfifo(f"{who}.go")
    started = [spawn("main.ss", f"who={who}") for who in "abc"]
    for gate in [open(f"{who}.go", "w") for who in "abc"]:  # noqa: SIM115
        gate.close()
    assert [each.wait(60) for each in started] == [0, 0, 0]
    assert {"".join(sorted(Path(f"{n}.csv").read_text().split())) for n in range(1, 41)} == {"abcwho"}


@posix
def test_a_write_sweeps_away_dead_drafts_and_no_other_file(run):
    dead, live, theirs = map(Path, [".a.txt.0a0a0a0a.strusky.tmp", ".b.txt.0b0b0b0b.strusky.tmp", ".c.0c0c0c0c.tmp"])
    dead.touch(), theirs.touch()
    with live.open("wb") as file:
        atomic.lock(file)
        run("%write a.txt 1")
    assert [each.exists() for each in (dead, live, theirs)] == [False, True, True]


@pytest.mark.parametrize("tool", ["append_to_file", "write"])
def test_a_hard_link_carries_no_change_out_of_the_folder(run, tmp_path, tool):
    (outside := tmp_path / "outside.txt").write_text("theirs\n")
    os.link(outside, "inside.txt")
    assert run(f'%{tool} inside.txt "mine"').status == 0
    assert outside.read_text() == "theirs\n" and "mine" in Path("inside.txt").read_text()


@pytest.mark.parametrize("tool", ["append_to_file", "write"])
@pytest.mark.parametrize("data", ['"\ufeff=1+1,b"', '"\ufeff\\"=1+1\\",b"', '[["\ufeff=1+1", "b"]]'])
def test_a_formula_after_a_byte_order_mark_stays_text(run, tool, data):
    assert run(f"%{tool} a.csv {data}").status == 0
    assert Path("a.csv").read_text(encoding="utf-8").replace("\ufeff", "").lstrip('"').startswith("'=1+1")
