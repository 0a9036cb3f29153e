"""With no option for safety, the watcher loses no file, repeats none and gives away no secret."""

import io
import json
import os
import shutil
import socket
import sqlite3
import stat
import sys
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.paths import ROOT
from support.watched import lines, post, statuses, stop, until

from ss.apps.watch.store import MIGRATIONS, Store, store_path
from ss.runtime.journal.runs import past_runs

MAIN = Path("main.ss")
HEAD = 'input $file as text\ntrigger file "inbox" -> $file\n'
LOGS = HEAD + "%append_to_file log.txt $file\n"
QUICK = "--settle", "0.05"


def put(path, data="x"):
    """All at once, as a new file."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(".new").write_bytes(data if isinstance(data, bytes) else data.encode())
    Path(".new").replace(path)


def said(watcher, words):
    assert any(words in line for line in watcher.stderr)


def finish(watcher, folder="."):
    """Have it take one last file, after anything that it would take wrongly. Gives what came before."""
    put(f"{folder}/inbox/last.txt")
    until(lambda: "inbox/last.txt" in lines(f"{folder}/log.txt") and "running" not in statuses())
    stop(watcher)
    return lines(f"{folder}/log.txt")[:-1]


@pytest.fixture
def gate(folder):
    """A model that answers once `open` is set."""
    opened = threading.Event()
    with ModelServer(lambda body: opened.wait(60) and "ok") as model:
        (folder / "config.toml").write_text(model.config)
        model.open = opened
        yield model
        opened.set()


def script(body):
    """A line that runs this Python, in which `file` is the run's file."""
    Path("job.py").write_text(f"import os, shutil, sys, time\nfile = sys.argv[1]\n{body}")
    return f'%shell [{json.dumps(sys.executable)}, "job.py", $file]\n'


# Unfinished files


def a_zip():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "text")
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "start", "whole", "why"),
    [
        ("a.txt", b"", b"text", "is empty"),
        ("a.csv", bytes(4096), b"a,b", "is empty"),
        ("a.PDF", b"%PDF-1.4\n", b"%PDF-1.4\n%%EOF\n", "has no end yet"),
        ("a.xlsx", a_zip()[:40], a_zip(), "has no end yet"),
    ],
    ids=["empty", "zeros", "pdf", "xlsx"],
)
def test_a_placeholder_waits(spawn, name, start, whole, why):
    put(MAIN, LOGS + "%move $file done/")
    put(f"inbox/{name}", start)
    put("inbox/z.txt")
    watcher = spawn("watch", MAIN, *QUICK)
    until(Path("done/z.txt").exists)
    assert lines("log.txt") == ["inbox/z.txt"]
    said(watcher, f"inbox/{name} {why}")
    put(f"inbox/{name}", whole)
    assert finish(watcher) == ["inbox/z.txt", f"inbox/{name}"]
    assert Path("done", name).read_bytes() == whole


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists open files")
def test_a_file_that_is_still_open_waits(spawn):
    put(MAIN, LOGS)
    put("inbox/a.txt", "half")
    put("inbox/z.txt")
    with Path("inbox/a.txt").open("a") as file:
        watcher = spawn("watch", MAIN, *QUICK)
        until(lambda: "inbox/z.txt" in lines("log.txt"))
        assert lines("log.txt") == ["inbox/z.txt"]
        file.write(" and the rest")
    assert finish(watcher) == ["inbox/z.txt", "inbox/a.txt"]


# Replaced files

READS = '$text = %read $file\n$said = infer "Say it"\n'


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize(
    "rest",
    [
        READS + "%move $file done/\n",
        '$said = infer "Say it"\n%move $file done/\n',
        READS + '%shell "mv $file done/"\n',
        READS + '%append_to_file $file "seen"\n%move $file done/\n',
    ],
    ids=["move", "unread", "shell", "append"],
)
def test_a_file_replaced_during_its_run_gets_its_own(spawn, gate, rest, killed):
    put(MAIN, HEAD + rest)
    put("inbox/a.txt", "old")
    Path("done").mkdir()
    watcher = spawn("watch", MAIN, *QUICK, "--allow-shell")
    until(lambda: gate.requests)
    if killed:
        watcher.kill()
        watcher.wait()
    put("inbox/a.txt", "new")
    gate.open.set()
    if killed:
        watcher = spawn("watch", MAIN, *QUICK, "--allow-shell")
    until(lambda: "done" in statuses())
    assert statuses() == ["stopped", "done"] and lines("done/a.txt")[0] == "new"
    err = stop(watcher)[1]
    assert "a.txt has changed" in err and "the new file is taken anew" in err


def test_a_file_emptied_while_it_waits_runs_once_when_it_is_ready(spawn, gate):
    put(MAIN, HEAD + READS + '%append_to_file log.txt "$file $text"\n%move $file done/')
    put("inbox/a.txt", "first")
    put("inbox/b.txt", "old")
    put("inbox/c.txt", "third")
    watcher = spawn("watch", MAIN, *QUICK)
    until(lambda: gate.requests)
    put("inbox/b.txt", "")
    gate.open.set()
    until(Path("done/c.txt").exists)
    put("inbox/b.txt", "old")
    until(Path("done/b.txt").exists)
    assert lines("log.txt") == ["inbox/a.txt first", "inbox/c.txt third", "inbox/b.txt old"]
    stop(watcher)


def test_a_waiting_file_that_an_earlier_run_changed_still_runs(spawn, gate):
    put(MAIN, LOGS + 'if $file == "inbox/a.txt":\n$said = infer "Wait"\n%append_to_file inbox/b.txt "more"\nend')
    put("inbox/a.txt")
    put("inbox/b.txt")
    gate.open.set()
    watcher = spawn("watch", MAIN, *QUICK)
    until(lambda: "inbox/b.txt" in lines("log.txt"))
    assert finish(watcher) == ["inbox/a.txt", "inbox/b.txt"]


def test_a_run_may_change_its_file_and_then_move_it(spawn):
    put(MAIN, LOGS + '%append_to_file $file "seen"\n%move $file done/')
    put("inbox/a.txt")
    watcher = spawn("watch", MAIN, *QUICK)
    until(Path("done/a.txt").exists)
    assert finish(watcher) == ["inbox/a.txt"] and set(statuses()) == {"done"}


# Renaming and moving


def rename_and_edit():
    put("office/new.ss", Path("office/main.ss").read_text() + "%print 2\n")
    os.remove("office/main.ss")


def move_to_another_disk():
    shutil.copytree("office", "moved")
    shutil.rmtree("office")


@pytest.mark.parametrize(
    ("change", "place", "name"),
    [
        (lambda: os.rename("office/main.ss", "office/new.ss"), "office", "new.ss"),
        (lambda: os.renames("office/main.ss", "office/jobs/main.ss"), "office", "jobs/main.ss"),
        (rename_and_edit, "office", "new.ss"),
        (lambda: os.rename("office", "moved"), "moved", "main.ss"),
        (move_to_another_disk, "moved", "main.ss"),
    ],
    ids=["renamed", "moved", "edited", "folder", "disk"],
)
def test_a_program_keeps_its_record(spawn, change, place, name):
    source = LOGS.replace("as text", 'as text = "hook"') + '%append_to_file inbox/own.txt "x"\ntrigger webhook\n'
    put("office/main.ss", source)
    put("office/inbox/a.txt")
    watcher = spawn("watch", MAIN, *QUICK, cwd="office")
    token = watcher.stdout.readline().rpartition("/")[2]
    said(watcher, "is done")
    stop(watcher)
    change()
    watcher = spawn("watch", name, *QUICK, cwd=place)
    assert watcher.stdout.readline().rpartition("/")[2] == token
    said(watcher, "goes on where that left off")
    assert finish(watcher, place) == ["inbox/a.txt"]


@pytest.mark.parametrize("is_copy", [True, False])
def test_another_program_has_its_own_record(spawn, is_copy):
    put(MAIN, LOGS)
    put("inbox/a.txt")
    said(watcher := spawn("watch", MAIN, *QUICK), "is done")
    stop(watcher)
    put("other.ss", LOGS if is_copy else HEAD + '%append_to_file ./log.txt "$file"')
    if not is_copy:
        MAIN.unlink()
    assert finish(spawn("watch", "other.ss", *QUICK)) == ["inbox/a.txt"] * 2


def test_events_wait_when_a_watched_program_is_renamed(spawn, gate):
    put(MAIN, LOGS + '$said = infer "Wait"')
    put("inbox/a.txt")
    put("inbox/b.txt")
    watcher = spawn("watch", MAIN, *QUICK)
    until(lambda: gate.requests)
    MAIN.rename("new.ss")
    gate.open.set()
    assert "has been renamed" in watcher.communicate(timeout=30)[1] and watcher.returncode == 1
    assert finish(spawn("watch", "new.ss", *QUICK)) == ["inbox/a.txt", "inbox/b.txt"]
    assert set(statuses()) == {"done"}


def test_a_program_that_fits_two_records_is_refused(spawn, strusky):
    for name in ("a.ss", "b.ss"):
        put(name, LOGS)
    said(watcher := spawn("watch", "a.ss", "b.ss"), "Watching b.ss")
    stop(watcher)
    os.rename("a.ss", MAIN)
    os.remove("b.ss")
    outcome = strusky("watch", MAIN)
    assert outcome.status == 2 and all(str(store_path(Path(name))) in outcome.err for name in ("a.ss", "b.ss"))


def test_renaming_the_inbox_makes_no_file_new(spawn):
    put(MAIN, LOGS.replace('"inbox"', '"scans"'))
    put("scans/a.txt")
    said(watcher := spawn("watch", MAIN, *QUICK), "is done")
    stop(watcher)
    os.rename("scans", "inbox")
    put(MAIN, LOGS)
    assert finish(spawn("watch", MAIN, *QUICK)) == ["scans/a.txt"]


def test_another_users_watcher_is_refused(spawn, folder):
    put(MAIN, LOGS)
    said(watcher := spawn("watch", MAIN), "Watching")
    second = spawn("watch", MAIN, env={"STRUSKY_HOME": str(folder.parent / "theirs")})
    assert "another user or computer" in second.communicate(timeout=30)[1] and second.returncode == 2
    stop(watcher)
    assert os.listdir() == ["main.ss"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_version_of_the_store_opens_whole(folder, version):
    store_path(MAIN).parent.mkdir(parents=True)
    with closing(sqlite3.connect(store_path(MAIN))) as old:
        old.executescript((ROOT / f"tests/fixtures/triggers-v{version}.sql").read_text())
        tables = [name for [name] in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = {table: old.execute(f"SELECT * FROM {table}").fetchone() for table in tables}
    with closing(Store(MAIN)) as store:
        assert store.execute("PRAGMA user_version") == [(len(MIGRATIONS),)] and store.oldest().kind == "webhook"
        assert rows == {table: store.execute(f"SELECT * FROM {table}")[0][: len(row)] for table, row in rows.items()}


# What commands and servers write


def test_a_file_that_a_command_names_starts_no_run(spawn):
    put(MAIN, LOGS + '%shell "cp $file ${file}.copy.txt"')
    put("inbox/a.txt")
    watcher = spawn("watch", MAIN, *QUICK, "--allow-shell")
    said(watcher, "a.txt.copy.txt changed while a command")
    assert finish(watcher) == ["inbox/a.txt"]


@pytest.mark.parametrize(
    ("body", "runs"),
    [("shutil.copy(file, file + '.txt')", 4), ("open(file, 'a').write('more')", 2)],
    ids=["new name", "in place"],
)
def test_a_command_cannot_start_its_program_for_ever(spawn, strusky, body, runs):
    put(MAIN, LOGS + script(body))
    put("inbox/a.txt")
    watcher = spawn("watch", MAIN, *QUICK, "--allow-shell")
    until(lambda: "failed" in statuses() or len(statuses()) > 6)
    assert statuses() == ["done"] * runs + ["failed"]
    assert "seems to be starting itself" in strusky("show").out
    assert "is not taken" in stop(watcher)[1]


SERVER = """
import time
from mcp.server.mcpserver import MCPServer

server = MCPServer("notes")

def write():
    with open("inbox/notes.txt", "a") as file:
        print("more", time.time(), file=file)

@server.tool()
def note() -> str:
    "Make a note."
    {in_call}
    return "ok"

{at_start}
server.run()
"""


@pytest.mark.parametrize("when", ["in_call", "at_start"])
def test_a_server_cannot_either(spawn, when):
    put("server.py", SERVER.format(**{"in_call": "", "at_start": "", when: "write()"}))
    put("servers.json", json.dumps({"mcpServers": {"notes": {"command": sys.executable, "args": ["server.py"]}}}))
    put(MAIN, "import notes from servers.json\n" + HEAD + "%notes.note\n")
    put("inbox/notes.txt")
    watcher = spawn("watch", MAIN, *QUICK, "--trust")
    until(lambda: "failed" in statuses() or len(statuses()) > 6)
    assert "seems to be starting itself" in next(past_runs()).error
    stop(watcher)


def test_files_that_come_during_commands_all_run(spawn):
    waits = "while os.path.exists('wait-' + os.path.basename(file)):\n    open('at', 'w').write(file); time.sleep(0.02)"
    put(MAIN, LOGS + script(waits))
    for number in range(4):
        put(f"wait-{number}.txt")
    put("inbox/0.txt")
    watcher = spawn("watch", MAIN, *QUICK, "--allow-shell")
    for number in range(4):
        until(lambda number=number: lines("at") == [f"inbox/{number}.txt"])
        put(f"inbox/{number + 1}.txt")
        os.remove(f"wait-{number}.txt")
    said(watcher, "inbox/4.txt is not taken")
    put("inbox/5.txt")  # its run shows that the command makes no file
    until(lambda: statuses().count("done") == 6)
    assert sorted(finish(watcher)) == [f"inbox/{number}.txt" for number in range(6)]


# Secrets


@pytest.mark.skipif(os.name == "nt", reason="it has no such permissions")
@pytest.mark.parametrize("is_systemd", [False, True])
def test_no_log_shows_others_the_token(spawn, is_systemd):
    put(MAIN, "trigger webhook\n%print 1")
    with Path("out.log").open("w") as log:
        os.chmod("out.log", 0o644)
        about = os.stat("out.log")
        env = {"JOURNAL_STREAM": f"{about.st_dev}:{about.st_ino}"} if is_systemd else {}
        watcher = spawn("watch", MAIN, stdout=log, env=env)
    said(watcher, "Watching")
    if is_systemd:
        assert lines("out.log")[0].endswith("/hook/********")
    else:
        assert stat.S_IMODE(os.stat("out.log").st_mode) == 0o600 and post(lines("out.log")[0], b"") == 202
    stop(watcher)


@pytest.mark.parametrize("words", [["main.ss"], ["worker"], ["watch", "main.ss"]])
def test_an_open_server_on_another_computer_is_refused(strusky, monkeypatch, words):
    pytest.importorskip("temporalio")
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TEMPORAL_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(
        "ss.runtime.workers.connection.is_loopback", lambda host: False
    )  # our own port stands in for one
    put(MAIN, "trigger webhook\n%print 1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        words = [*words, "--temporal", f"127.0.0.1:{closed.getsockname()[1]}"]
        for setting in (
            {},
            {"TEMPORAL_TLS": "true"},
            {"TEMPORAL_TLS": "false"},
            {"TEMPORAL_API_KEY": "key-0123456789"},
        ):
            with monkeypatch.context() as patch:
                for name, value in setting.items():
                    patch.setenv(name, value)
                outcome = strusky(*words)
            is_refused = setting in ({}, {"TEMPORAL_TLS": "true"})
            assert outcome.status == 2 and ("Nothing was sent" in outcome.err) == is_refused, setting


def test_a_trigger_watches_only_where_the_program_may_read(spawn, folder):
    put("../private/a.txt", "kept")
    MAIN.write_text('input $it as file\ntrigger file "../private" -> $it\n%append_to_file log.txt $it\n')
    refused = spawn("watch", MAIN, *QUICK)
    assert "--allow-read" in refused.communicate(timeout=60)[1] and refused.returncode == 2
    watcher = spawn("watch", MAIN, *QUICK, "--allow-read", "../private")
    until(lambda: lines("log.txt") == ["kept"])
    stop(watcher)


def test_a_link_in_the_inbox_leads_nowhere_but_a_given_path_does(spawn, folder):
    put("../private/a.txt", "secret")
    put("../given.txt", "given")
    put("inbox/b.txt", "own")
    Path("inbox/a.txt").symlink_to(folder.parent / "private" / "a.txt")
    MAIN.write_text(f'input $more as file\n{HEAD}$text = %read $file\n%append_to_file log.txt "$text $more"\n')
    watcher = spawn("watch", MAIN, "more=../given.txt", *QUICK)
    until(lambda: sorted(statuses()) == ["done", "failed"])
    assert "--allow-read" in stop(watcher)[1] and lines("log.txt") == ["own given"]
