"""Resume, replay, reuse, budgets, and the commands that read a journal."""

import json
import os
import random
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.paths import ROOT
from support.platforms import has_mode

import ss
from ss.lang.diagnostics import Fatal
from ss.runtime.journal import database
from ss.runtime.journal.runs import find_run, past_runs
from ss.stdlib.files.folder import Files

LOOP = 'for each $i in %range 1 {}:\n$a = infer "q$i"\n%append_to_file out.txt $a\n%print $a\nend\n'


def prompt(body):
    return body["messages"][-1]["content"]


def echo(body):
    return prompt(body).upper()


def asked(model):
    return [prompt(body) for body in model.requests]


def answers(last, first=1):
    return "".join(f"Q{n}\n" for n in range(first, last + 1))


def written(name="out.txt"):
    return Path(name).read_text() if Path(name).exists() else ""


def wait_for(test):
    for _ in range(30_000):
        if test():
            return
        time.sleep(0.001)
    pytest.fail("It never happened.")


def change(run, statement):
    with closing(sqlite3.connect(database.journal_path(run.id))) as connection:
        connection.executescript(statement)


@pytest.fixture
def model(folder):
    with ModelServer(echo) as server:
        (folder / "config.toml").write_text(server.config + "retries = 0\n")
        yield server


@pytest.fixture
def held(model, spawn):
    """A process that is waiting for its third answer."""
    release = threading.Event()
    model.reply = lambda body: (prompt(body) != "q3" or release.wait(60)) and echo(body)
    Path("main.ss").write_text(LOOP.format(5))

    def start(*words):
        before = asked(model).count("q3")
        process = spawn(*words, "--jobs", 1)
        wait_for(lambda: asked(model).count("q3") > before)
        return process, release

    yield start
    release.set()


@pytest.mark.parametrize("jobs", [1, 8])
def test_kill_9_again_and_again(model, spawn, strusky, jobs):
    chance, finished = random.Random(jobs), []
    Path("main.ss").write_text(LOOP.format(200))
    for words in [["main.ss", "--jobs", jobs]] + [["resume"]] * 3:
        process, goal = spawn(*words), written().count("\n") + chance.randint(1, 25)
        wait_for(lambda goal=goal: written().count("\n") >= goal)
        time.sleep(chance.random() / 200)
        process.kill()
        process.wait()
        calls = [call for call in find_run(None).calls() if call.tool == "infer"]
        finished.append((len(model.requests), {call.request["prompt"] for call in calls}))
    assert strusky("resume").status == 0
    assert written() == answers(200)
    for since, prompts in finished:
        assert prompts
        assert not prompts & set(asked(model)[since:])
    assert len(model.requests) <= 200 + 4 * jobs
    assert strusky("replay").out == answers(200)


@pytest.mark.parametrize("landed", ["", "t", "two\n"])
def test_an_append_that_was_cut_short_lands_once(run, strusky, monkeypatch, landed):
    def cut_short(*_):
        Path("out.txt").write_text("two\n" + landed)
        raise Fatal("The power went off.")

    Path("out.txt").write_text("two\n")
    with monkeypatch.context() as patch:
        patch.setattr(Files, "append", cut_short)
        assert run('%append_to_file out.txt "two"').status == 1
    assert strusky("resume").status == 0
    assert written() == "two\ntwo\n"


def test_ctrl_c_and_two_resumers(model, held, strusky):
    process, _ = held("main.ss", "--trust")
    process.send_signal(signal.SIGINT)
    assert process.stderr.readline().startswith("Stopping")
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, out) == (130, answers(2))
    assert err.startswith("Interrupted.") and err.endswith(f"To go on from here: strusky resume {find_run(None).id}\n")
    process, release = held("resume")
    second = strusky("resume")
    assert (second.status, "running in another process" in second.err) == (2, True)
    assert strusky("runs", "--prune", "--all").out == "Deleted 0 runs.\nKept 1 run still running.\n"
    release.set()
    assert (process.communicate()[0], written()) == (answers(5, 3), answers(5))
    assert "has finished" in strusky("resume").err


def test_an_outage(model, run, strusky):
    model.reply = lambda body: (503, {}, {}) if prompt(body) == "q3" else echo(body)
    got = run(LOOP.format(5), "--jobs", 1)
    assert (got.status, "main.ss:2" in got.err, "strusky resume" in got.err) == (1, True, True)
    assert strusky("resume").status == 1
    model.reply = echo
    assert strusky("resume").out == answers(5, 3)
    assert (asked(model), written()) == (["q1", "q2", "q3", "q3", "q3", "q4", "q5"], answers(5))


@pytest.mark.parametrize("flags", [[], ["--reuse"]])
def test_an_error_is_tried_again_but_a_caught_one_stays_caught(model, run, strusky, flags):
    run("%print 0")
    source = '$a = infer "q1"\ntry:\n$b = %read b.txt\non error:\n$b = "no b"\nend\n$c = %read c.txt\n%print "$a $b $c"'
    assert run(source, *flags).status == 1
    Path("b.txt").write_text("b")
    assert strusky("resume").status == 1
    Path("c.txt").write_text("c")
    assert strusky("resume").out == strusky("replay").out == "Q1 no b c\n"
    assert (asked(model), find_run(None).usage()) == (["q1"], (1, 2))


def test_resume_adds_to_the_folders_that_may_be_written(run, strusky, folder):
    assert run('%write "../a/x" 1\n%write "../b/x" 2\n%write "../a/y" 3', "--allow-write", "../a").status == 1
    assert strusky("resume", "--allow-write", "../b").status == 0
    assert written("../a/y") == "3"


def test_replay_needs_nothing_and_writes_nothing(model, run, strusky, folder):
    Path("in.txt").write_text("text")
    first = run("input $n\n%print (%read in.txt)\n%print $n\n" + LOOP.format(3), "n=7", "--trust")
    for file in folder.iterdir():
        file.unlink()
    assert strusky("replay") == first
    assert (first.out, len(model.requests), list(folder.iterdir())) == ("text\n7\n" + answers(3), 3, [])


def test_reuse(model, run):
    model.reply = lambda body: str(len(model.requests))
    source = 'for each $i in %range 1 {}:\n%print (infer "a joke")\nend\n'
    assert run(source.format(3) + "%read gone.txt", "--jobs", 1).status == 1
    assert run("%read gone.txt", "--reuse").status == 1
    assert run("# edited\n" + source.format(4), "--reuse").out == "1\n2\n3\n4\n"
    assert run(source.format(4), "--reuse", "--first", 1).out == "1\n"
    assert run(source.format(4), "--reuse").out == "1\n2\n3\n4\n"
    Path("config.toml").write_text(model.config.replace("test-model", "other"))
    assert run(source.format(1), "--reuse").out == "5\n"


@pytest.mark.parametrize("flags", [("--max-calls", 3), ("--max-tokens", 6, "--jobs", 1)])
def test_a_budget_stops_resumably(model, run, strusky, flags):
    got = run(LOOP.format(9), *flags)
    assert (got.status, got.out, len(model.requests), flags[0] in got.err) == (1, answers(3), 3, True)
    assert "got no further" in strusky("replay").err
    assert strusky("resume", *flags).out == answers(6, 4)
    assert strusky("resume").out == answers(9, 7)
    assert (len(model.requests), written()) == (9, answers(9))


SHAPED = '%print (infer "How many?" as number)'


def fits_at_the_third_try(body):
    last = body["messages"][1]["content"] if body["messages"][1:] else None
    return {None: "some", "some": "lots", "lots": "7"}[last]


@pytest.mark.parametrize("flags", [("--max-calls", 1), ("--max-tokens", 1), ("--max-calls", 1, "--jobs", 1)])
def test_tries_before_a_budget_stop_are_kept_and_counted(model, run, strusky, flags):
    model.reply = fits_at_the_third_try
    run(SHAPED)
    unbroken, cost = model.requests[:], find_run(None).usage()
    model.requests.clear()
    assert (run(SHAPED, *flags).status, find_run(None).usage()[0]) == (1, 1)
    assert "got no further" in strusky("replay").err and "did not finish" in strusky("show").out
    assert (strusky("resume", *flags).status, find_run(None).usage()[0]) == (1, 2)
    assert strusky("resume", *flags).out == "7\n"
    assert (model.requests, find_run(None).usage()) == (unbroken, cost)


@pytest.mark.parametrize("cut", ["outage", "kill"])
def test_tries_before_an_outage_or_a_kill_are_kept(model, spawn, strusky, cut):
    def reply(body):
        if len(model.requests) != 2:
            return fits_at_the_third_try(body)
        if cut == "kill":
            process.kill()
        return 503, {}, {}

    model.reply = reply
    Path("main.ss").write_text(SHAPED)
    process = spawn("main.ss")
    assert process.wait(60) != 0
    assert (strusky("resume").out, len(model.requests), find_run(None).usage()[0]) == ("7\n", 4, 3)


def test_an_infer_that_used_up_its_tries_starts_over_and_all_are_counted(model, run, strusky):
    assert run(SHAPED).status == 1
    model.reply = fits_at_the_third_try
    assert (strusky("resume").out, len(model.requests), find_run(None).usage()[0]) == ("7\n", 6, 6)


@pytest.mark.parametrize(
    ("source", "name", "text"),
    [
        ("$n = %read in/n.txt", "in/n.txt", "2"),
        ('input $n as file = "in/n.txt"', "in/n.txt", "2"),
        ("$n = (%length (%list_files ./in)) - 1", "./in", None),
        ("$n = 0", "main.ss", "%print 3"),
        ("import lib from ./lib.ss\n$n = %lib.n", "lib.ss", "def n:\nreturn 2\nend"),
    ],
)
def test_resume_says_what_it_keeps_as_it_was(model, run, strusky, source, name, text):
    Path("in").mkdir()
    Path("in/n.txt").write_text("0")
    Path("lib.ss").write_text("def n:\nreturn 0\nend")
    own = "%write own.txt 1\n$o = %read own.txt\n%write own.txt 2"
    assert run(f'{source}\n{own}\n$a = infer "q1"\n%print (6 / $n)').status == 1
    Path("in/n.txt").touch()
    again = strusky("resume").err
    assert "has changed" not in again and "--reuse" in again
    Path(name if text else "in/more.txt").write_text(text or "")
    got = strusky("resume")
    assert got.status == 1 and got.err.startswith(f"{name} has changed since") and "--reuse" in got.err
    assert (strusky("main.ss", "--reuse").status, asked(model)) == (0, ["q1"])


def test_a_program_stands_for_its_latest_run(run, strusky):
    run("%print 1")
    run("%print 2\n%print (%read in.txt)")
    Path("other.ss").write_text("%print 4")
    assert "other.ss has no runs" in strusky("show", "other.ss").err
    strusky("other.ss")
    Path("in.txt").write_text("3")
    assert (strusky("resume", "main.ss").out, strusky("replay", "./main.ss").out) == ("3\n", "2\n3\n")


def test_one_run_is_deleted_unless_it_is_running(held, strusky):
    process, _ = held("main.ss")
    running = find_run(None)
    assert "still running" in strusky("runs", "--delete", running.id).err
    process.kill()
    process.wait()
    database.journal_path("20260101-000000-abcdef").write_text("rubbish" * 999)
    assert strusky("runs", "--delete", "abcdef", "--prune").status == 2
    assert strusky("runs", "--delete", "abcdef").out == "Deleted the run 20260101-000000-abcdef.\n"
    assert [each.id for each in past_runs()] == [running.id]
    assert json.loads(strusky("runs", "--delete", running.id, "--json").out)["deleted"] == [running.id]
    assert not list(database.runs_folder().iterdir())


def test_a_budget_with_no_journal_offers_no_resume(model, run):
    err = run(LOOP.format(3), "--no-journal", "--max-calls", 1).err
    assert "Resume" not in err and "strusky resume" not in err and "from the start" in err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("line", ["%print $a", "output $a"])
def test_output_to_a_full_disk(spawn, strusky, line):
    def to_full(*words):
        with open("/dev/full", "w") as full:
            process = spawn(*words, stdout=full, env={"STRUSKY_DEBUG": "", "PYTHONUNBUFFERED": ""})
        err = process.communicate()[1]
        assert (process.returncode, err.count("Cannot write the output"), "disk is full" in err) == (1, 1, True), err
        assert "Exception" not in err
        return err

    Path("main.ss").write_text(f"$a = 1\n{line}")
    err = to_full("main.ss")
    assert "main.ss:2" in err and f"strusky resume {find_run(None).id}" in err
    assert strusky("resume").out == "1\n"
    for words in (["replay"], ["runs"], ["help", "tools"]):
        to_full(*words)


def test_a_fault_in_strusky_still_names_the_resume_command(run, monkeypatch):
    monkeypatch.delenv("STRUSKY_DEBUG")
    monkeypatch.setattr(Files, "read", lambda *_: 1 / 0)
    got = run("%print (%read a.txt)")
    assert got.status == 1 and "STRUSKY_DEBUG=1" in got.err and "strusky resume" in got.err


def test_first_says_so(model, run):
    got = run(LOOP.format(9), "--first", 2)
    assert (got.status, got.out, len(model.requests)) == (0, answers(2), 2)
    assert "TRIAL RUN: only the first 2 of 9 items" in got.err


def test_no_journal_leaves_nothing(model, run):
    got = run(LOOP.format(2) + "%read gone.txt", "--no-journal")
    assert (got.out, "resume" in got.err, database.runs_folder().parent.exists()) == (answers(2), False, False)


def test_a_journal_is_private_and_holds_no_key(model, run):
    Path("config.toml").write_text(model.config.replace('""', '"sk-hunter22"'))
    modes, runs = set(), database.runs_folder()

    def reply(body):
        modes.update((file.suffix, has_mode(file, 0o600)) for file in runs.iterdir())
        return 401, {"error": {"message": "sk-hunter22 is wrong"}}, {}

    model.reply = reply
    assert run(LOOP.format(1)).status == 1
    assert modes == {(suffix, True) for suffix in (".sqlite", ".sqlite-wal", ".sqlite-shm", ".lock")}
    assert has_mode(runs, 0o700) and has_mode(runs.parent, 0o700)
    assert not any(b"hunter22" in file.read_bytes() for file in runs.iterdir())


@pytest.mark.parametrize(("before", "limit", "blamed"), [(0, 200_000, "journal"), (3_000_000, 3_000_050, "out.txt")])
def test_a_full_disk(spawn, strusky, before, limit, blamed):
    Path("out.txt").write_text("\n" * before)
    Path("main.ss").write_text('for each $i in %range 1 40:\n%append_to_file out.txt "Q$i"\nend')
    resource = pytest.importorskip("resource")
    process = spawn("main.ss", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    err = process.communicate()[1]
    assert process.returncode == 1
    assert all(words in err for words in ("main.ss:2", blamed, "disk is full", "strusky resume")), err
    assert strusky("resume").status == 0
    assert written()[before:] == answers(40)


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        ("PRAGMA user_version = 99", "Upgrade Strusky"),
        ("DELETE FROM run", "is damaged"),
        ("DROP TABLE calls", "is damaged"),
        ("UPDATE calls SET result = '{'", "is damaged"),
        (None, "is damaged"),
    ],
)
def test_a_newer_or_damaged_journal(run, strusky, harm, said):
    run("%print 1\n%read gone.txt")
    past = find_run(None)
    change(past, harm) if harm else database.journal_path(past.id).write_text("rubbish" * 999)
    for name in ("show", "replay", "resume"):
        got = strusky(name, past.id)
        assert (bool(got.status), said in got.err) == (True, True), got.err
    assert past.id in strusky("runs").out
    assert strusky("runs", "--prune").out.startswith("Deleted 0 runs.")
    assert strusky("runs", "--prune", "--all").out == "Deleted 1 run.\n"


def test_a_version_1_journal_replays_and_resumes(model, strusky):
    """Never regenerate the fixture: it stands for the journals that users have."""
    database.runs_folder().mkdir(parents=True)
    with closing(sqlite3.connect(database.journal_path("20260101-000000-abcdef"))) as connection:
        connection.executescript((ROOT / "tests/fixtures/journal-v1.sql").read_text())
    assert strusky("replay").out == "caught\nold 1\nold 2\n"
    assert strusky("resume").out == "Q3\n"
    assert (asked(model), written()) == (["q3"], "Q3\n")
    assert strusky("replay").out == "caught\nold 1\nold 2\nQ3\n"


def test_a_rate_limit_backs_off_and_recovers(model, run):
    limited = 429, {"error": {"message": "slow down"}}, {"Retry-After": "0.05"}
    Path("config.toml").write_text(model.config)
    refused = iter([False] * 4 + [True] * 6)
    model.reply = lambda body: limited if next(refused, False) else echo(body)
    assert (run(LOOP.format(40)).out, len(model.requests)) == (answers(40), 46)


def test_show(model, run, strusky):
    model.reply = lambda body: "a\x1b[2J\x9b\rb\nc"
    run('\n$a = infer "q1"')
    shown = strusky("show").out
    assert "main.ss:2  infer  test-model  4 tokens" in shown
    assert "  prompt: q1\n  answer: a\\x1b[2J\\x9b\\rb\n          c\n" in shown
    raw = strusky("show", find_run(None).id[-6:], "--json").out
    [call] = json.loads(raw)["calls"]
    assert raw.isascii()
    assert [call[key] for key in ("line", "prompt", "answer", "tokens")] == [2, "q1", "a\x1b[2J\x9b\rb\nc", 4]
    assert "no run called zz" in strusky("show", "zz").err


def test_runs_lists_and_prunes(run, strusky):
    assert strusky("runs").out == "There are no runs.\n"
    for source in ("%read gone.txt", "%print 1", "%print 2", "%print 3"):
        run(source)
    assert [each["status"] for each in json.loads(strusky("runs", "--json").out)] == ["done"] * 3 + ["failed"]
    latest, second, old, failed = past_runs()
    change(old, "UPDATE run SET ended = ended - 3 * 86400")
    for name in ("old.sqlite", "orphan.lock", "starting.sqlite"):
        (database.runs_folder() / name).touch()
        if name != "starting.sqlite":
            os.utime(database.runs_folder() / name, (0, 0))
    assert strusky("runs", "--keep", 1).status == 2
    assert json.loads(strusky("runs", "--prune", "--older-than", 2, "--json").out)["deleted"] == [old.id]
    pruned = json.loads(strusky("runs", "--prune", "--keep", 1, "--json").out)
    assert pruned == {"deleted": [second.id], "spared": [failed.id]}
    assert {file.stem for file in database.runs_folder().iterdir()} == {latest.id, failed.id, "starting"}


@pytest.fixture
def ledger(folder):
    server = {
        "command": sys.executable,
        "args": [str(ROOT / "tests/support/ledger_server.py")],
        "env": {"KEY": "hunter22"},
    }
    Path("servers.json").write_text(json.dumps({"s": server}))
    return "import s from servers.json\n"


@pytest.mark.parametrize(
    ("tool", "choice", "out", "calls"), [("put", None, "5\n", 2), ("add", "repeat", "5\n", 2), ("add", "skip", "", 1)]
)
def test_an_unfinished_call_is_repeated_only_if_safe_or_allowed(ledger, spawn, strusky, tool, choice, out, calls):
    Path("hang").touch()
    Path("main.ss").write_text(f"{ledger}$r = %s.{tool} 5\nif $r:\n%print $r\nend")
    process = spawn("main.ss")
    wait_for(lambda: written("calls.txt"))
    process.kill()
    process.wait()
    Path("hang").unlink()
    if choice:
        got = strusky("resume")
        assert (got.status, "main.ss:2" in got.err, "may or may not have acted" in got.err) == (1, True, True)
    got = strusky("resume", *(["--unfinished", choice] if choice else []))
    Path("servers.json").unlink()
    assert (got.status, got.out, strusky("replay").out) == (0, out, out)
    assert written("calls.txt") == f"{tool} 5\n" * calls
    assert not any(b"hunter22" in file.read_bytes() for file in database.runs_folder().iterdir())


@pytest.mark.parametrize("tool", ["meet", "meet_unhinted"])
def test_read_only_tools_run_side_by_side(ledger, run, tool):
    Path("config.toml").write_text('[mcp]\nread_only = ["s.meet_un*"]\n')
    assert run(f"{ledger}for each $i in %range 1 4:\n%print (%s.{tool} $i)\nend").out == "1\n2\n3\n4\n"


def test_a_read_is_never_stale_after_a_write(ledger, run):
    source = "for each $i in %range 1 5:\n$n = %s.get $i\n%print $n\nif $n < 3:\n%s.add $i\nend\nend"
    assert run(ledger + source).out == "0\n1\n3\n3\n3\n"


def test_the_list_and_resume_agree_that_a_run_given_python_tools_cannot_go_on(strusky, folder):
    (folder / "main.ss").write_text('%probe 1\n%fail "no"')
    with pytest.raises(ss.Problem):
        ss.run("main.ss", tools={"probe": lambda number: number})
    [listed] = json.loads(strusky("runs", "--json").out)
    assert (listed["status"], listed["resumable"]) == ("failed", False)
    assert "Python functions as tools (%probe)" in strusky("resume").err
