"""Trigger lines, and the parts of the watcher that can be given a clock."""

import json
import os
import random
import socket
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import anyio
import pytest
from support.paths import ROOT

from ss.apps.watch import schedules
from ss.apps.watch.inbox import Inbox
from ss.apps.watch.running import EventRunner
from ss.apps.watch.status import trigger_status
from ss.apps.watch.store import Store, store_path
from ss.apps.watch.tool_guard import ToolGuard
from ss.apps.watch.webhook import Hook, Listener
from ss.host.console import Console
from ss.lang import limits
from ss.lang import opcodes as op
from ss.lang.diagnostics import Fatal, Refused
from ss.lang.syntax.parser import parse
from ss.runtime.journal import database, journal, reservations
from ss.runtime.journal.runs import past_runs

MAIN = Path("main.ss")
ALL = """input $file as text = "sample.csv"
input $event as json = {}
trigger every "0 8 * * 1-5"
trigger file "./inbox/*.csv" -> $file
trigger webhook -> $event
%print $file
"""
WEBHOOK = op.Trigger(on="webhook", into="event")


@pytest.fixture
def store(folder):
    with closing(Store(MAIN)) as opened:
        yield opened


def drain(store):
    found = []
    while event := store.oldest():
        found.append(json.loads(event.value))
        store.finish(event)
    return found


# The lines


def test_a_plain_run_ignores_triggers(run):
    assert run(ALL).out == "sample.csv\n"
    assert not store_path(MAIN).parent.exists()


@pytest.mark.parametrize("name", ["explain", "audit"])
def test_they_are_said_in_words(command, name):
    said = command(name, ALL).out
    assert all(each in said for each in ("08:00 on Monday through Friday", "new file like ./inbox/*.csv", "webhook"))


def test_fmt_gives_the_exact_form(command):
    assert command("fmt", ALL.replace("webhook -> ", "webhook   ->")).status == 0
    assert MAIN.read_text() == ALL


def test_plain_patterns_and_schedules_need_no_quotes(command):
    command("fmt", ALL.replace('"./inbox/*.csv"', "./inbox/*.csv").replace('"0 8 * * 1-5"', "0 8 * * 1-5"))
    assert MAIN.read_text() == ALL
    assert parse("trigger file inbox->$file") == op.Trigger(on="file", what="inbox", into="file")
    assert parse("trigger every */5 * L * *  # often") == op.Trigger(on="every", what="*/5 * L * *")


@pytest.mark.parametrize(
    "rest", ["every", "every 2 hours", "every 8 30 am on monday", "file", "file cleanup", "file -> $f", "file a/b now"]
)
def test_english_stays_loose(rest):
    assert parse(f"trigger {rest}") is None


def test_the_repl_says_that_a_trigger_needs_a_file(spawn):
    out, err = spawn("repl", stdin=subprocess.PIPE).communicate('trigger every "0 8 * * *"\n%print 1\n')
    assert out == "1\n" and "<repl>:1" in err and "strusky watch FILE" in err


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ('$in = "a"\ntrigger file "$in/*.csv"', "cannot use a register"),
        (r'trigger file "C:\new\*.csv"', "Put / between folders"),
        ('trigger every "0 8 * *"', "five parts"),
        ('trigger every "61 8 * * *"', "bad minute"),
        ('trigger file " "', "names no files"),
        ("trigger webhook -> $event", "none called $event"),
        ("input $event as file\ntrigger webhook -> $event", "cannot fill"),
        ("trigger webhook\ntrigger webhook", "has this trigger already"),
        ("if true:\n    trigger webhook\nend", "main.ss:2"),
    ],
)
def test_a_wrong_trigger_is_refused(run, source, said):
    outcome = run(source, "--decode", "never")
    assert outcome.status == 2 and said in outcome.err


@pytest.mark.parametrize(
    ("source", "words", "said"),
    [
        ("%print 1", [], 'trigger every "0 8 * * 1-5"'),
        ("import other from ./other.ss", [], "only imported"),
        ("input $n\ntrigger webhook", [], "strusky watch main.ss n=..."),
        ("input $n as number\ntrigger webhook", ["n=x"], "must be a number"),
        ("input $name = 1\ntrigger webhook", ["nme=x"], "Did you mean name?"),
        ('trigger webhook\n%shell "ls"', [], "--allow-shell"),
        ("trigger webhook", ["gone.ss"], "gone.ss"),
        ("trigger webhook", ["--host", ""], "--host is empty"),
        ("trigger webhook", ["--queue", "gpu"], "Add --temporal"),
    ],
)
def test_watch_refuses_what_could_never_run(command, folder, source, words, said):
    (folder / "other.ss").write_text("trigger webhook")
    outcome = command("watch", source, *words)
    assert (outcome.status, outcome.out) == (2, "") and said in outcome.err


# Schedules


def at(text, zone=UTC):
    return datetime.fromisoformat(text).replace(tzinfo=zone).timestamp()


def fired(store, cron, moments, zone=UTC):
    triggers = [op.Trigger(on="every", what=cron)]
    return [now for now in moments if schedules.serve_due(store, triggers, now, zone) and drain(store) == [None]]


def test_missed_times_run_once(store):
    moments = [at(f"2026-05-{each}") for each in ("01 09:00", "09 12:00", "09 12:01", "10 07:59", "10 08:00")]
    assert fired(store, "0 8 * * *", moments) == [moments[1], moments[4]]


def test_times_that_pass_during_a_run_make_one_event(store):
    for minute in range(5):
        schedules.serve_due(store, [op.Trigger(on="every", what="* * * * *")], minute * 60, UTC)
    assert drain(store) == [None]


@pytest.mark.parametrize(
    ("cron", "day", "expected"),
    [
        ("30 2 * * *", "2026-03-29", ["03:00+0200"]),
        ("30 2 * * *", "2026-10-25", ["02:30+0200"]),
        ("*/30 2 * * *", "2026-03-29", ["03:00+0200"]),
        ("*/30 2 * * *", "2026-10-25", ["02:00+0200", "02:30+0200"]),
        ("30 * * * *", "2026-10-25", ["01:30+0200", "02:30+0200", "02:30+0100", "03:30+0100"]),
    ],
)
def test_daylight_saving_neither_skips_nor_doubles(store, cron, day, expected):
    zone = ZoneInfo("Europe/Berlin")
    moments = [at(f"{day} 01:00", zone) + 300 * step for step in range(48)]
    assert [f"{datetime.fromtimestamp(each, zone):%H:%M%z}" for each in fired(store, cron, moments, zone)] == expected


def test_a_clock_that_was_far_ahead_is_not_waited_for(store):
    moments = [at(each) for each in ("2036-01-01 09:00", "2026-01-01 07:00", "2026-01-01 08:00")]
    assert fired(store, "0 8 * * *", moments) == moments[2:]


def test_flying_west_does_not_repeat_the_morning(store):
    london, york = ZoneInfo("Europe/London"), ZoneInfo("America/New_York")
    assert fired(store, "0 8 * * *", [at("2026-05-01 07:00", london), at("2026-05-01 08:00", london)], london)
    later = [at("2026-05-01 08:00", york), at("2026-05-02 08:00", york)]
    assert fired(store, "0 8 * * *", later, york) == later[1:]


@pytest.mark.parametrize("seed", range(24))
def test_a_daily_time_runs_just_when_the_clock_first_passes_it(store, seed):
    chance = random.Random(seed)
    name, day = chance.choice(
        [("Europe/Berlin", "03-27"), ("Europe/Berlin", "10-23"), ("America/Havana", "03-06"),
         ("America/Havana", "10-30"), ("Australia/Lord_Howe", "04-03"), ("Australia/Lord_Howe", "10-02")]
    )  # fmt: skip
    zone, hour, minute = ZoneInfo(name), chance.randrange(4), chance.randrange(60)
    moments = [at(f"2026-{day} 12:00")]
    for _ in range(300):  # it mostly ticks, and sometimes sleeps or is set back
        moments.append(moments[-1] + chance.choices([1_200, 40_000, -9_000], [96, 1, 3])[0])

    def days_served(moment):
        local = datetime.fromtimestamp(moment, zone)
        return local.toordinal() + ((local.hour, local.minute) >= (hour, minute))

    expected, most = [], days_served(moments[0])
    for moment in moments:
        if days_served(moment) > most:
            expected.append(moment)
            most = days_served(moment)
    assert fired(store, f"{minute} {hour} * * *", moments, zone) == expected != []


# Files


def put(path, text="x"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def taken(store, pattern="./inbox/*.csv"):
    """What a watcher that has just started would take."""
    inbox = Inbox(MAIN, store, 2, Console())
    for now in (0, 2):
        inbox.look([op.Trigger(on="file", what=pattern)], now)
    return sorted(drain(store))


def test_a_file_is_taken_once_it_is_still(store):
    inbox, triggers = Inbox(MAIN, store, 2, Console()), [op.Trigger(on="file", what="inbox/*")]
    for now in range(5):
        put("inbox/a.csv", "x" * now)
        inbox.look(triggers, now)
    inbox.look(triggers, 5.9)
    assert drain(store) == []
    inbox.look(triggers, 6)
    assert drain(store) == ["inbox/a.csv"]


def test_a_name_is_taken_again_only_for_something_new(store):
    assert taken(store) == []
    put("inbox/a.csv")
    assert (taken(store), taken(store)) == (["inbox/a.csv"], [])
    os.utime("inbox/a.csv", (5, 5))
    assert taken(store) == []
    put("inbox/a.csv", "y")
    assert taken(store) == ["inbox/a.csv"]
    os.rename("inbox", "unplugged")
    assert taken(store) == []
    os.rename("unplugged", "inbox")
    assert taken(store) == []
    os.remove("inbox/a.csv")
    assert taken(store) == []
    put("inbox/a.csv", "y")
    os.utime("inbox/a.csv", (9, 9))
    assert taken(store) == ["inbox/a.csv"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("./in [1]/*.csv", ["B.CSV", "a.csv"]),
        ("in [1]", ["B.CSV", "a.csv"]),
        ("in [1]/**/*.csv", ["B.CSV", "a.csv", "x/y/c.csv"]),
        ("in [1]/*.tmp", ["d.tmp"]),
        ("in [1]/a.csv", ["a.csv"]),
    ],
)
def test_patterns(store, pattern, expected):
    for name in ("a.csv", "B.CSV", "x/y/c.csv", ".h.csv", "~$a.csv", "d.tmp", "e.csv.part", "f.csv.crdownload"):
        put(f"in [1]/{name}")
    put("in [1]/e.csv", "")
    assert taken(store, pattern) == [f"in [1]/{name}" for name in expected]


def test_own_changes_are_not_taken_but_a_persons_are(store, run):
    put("inbox/old.csv")
    assert taken(store) == ["inbox/old.csv"]
    source = """%write inbox/w.csv "a"\n%append_to_file inbox/log.csv "b"
        %copy inbox/old.csv inbox/c.csv\n%move inbox/old.csv inbox/m.csv\n%fail "no" """
    assert run(source).status == 1
    put("inbox/old.csv")  # the same again, before anyone saw that it had gone
    os.utime("inbox/old.csv", (5, 5))
    assert taken(store) == ["inbox/old.csv"]
    put("inbox/w.csv", "mine")
    assert taken(store) == ["inbox/w.csv"]


def test_another_programs_writes_are_taken(store, strusky):
    put("other.ss", '%write inbox/w.csv "a"')
    assert strusky("other.ss").status == 0
    assert taken(store) == ["inbox/w.csv"]


# One event, one run


def run_to_end(store):
    guard = ToolGuard(Inbox(MAIN, store, 2, Console()), list)
    return anyio.run(EventRunner(MAIN, store, {}, {}, guard).run_to_end, store.oldest())


@pytest.mark.parametrize("half_made", [False, True])
def test_a_kill_before_the_journal_began_loses_nothing(store, half_made):
    put(MAIN, 'input $event as json\n%append_to_file log.txt "$event"')
    store.add(WEBHOOK, 7, "webhook")
    reservations.hold(name := journal.new_name())
    store.claim(store.oldest(), name)
    if half_made:
        database.create(database.journal_path(name)).close()
    assert run_to_end(store) == run_to_end(store) == name  # the second is after a kill at the very end
    assert [(run.id, run.status) for run in past_runs()] == [(name, "done")]
    assert Path("log.txt").read_text() == "7\n"


def test_a_pruned_run_does_not_run_again_and_its_writes_stay_its_own(store, strusky):
    put(MAIN, 'input $event\n%append_to_file inbox/log.csv "x"')
    store.add(WEBHOOK, 7, "webhook")
    name = run_to_end(store)
    assert strusky("runs", "--prune").out == "Deleted 1 run.\n"
    run_to_end(store)
    Inbox(MAIN, store, 2, Console()).learn_from(name)
    assert (drain(store), list(past_runs()), taken(store)) == ([7], [], [])


@pytest.mark.parametrize(
    ("source", "said"), [("input $event\nif true:", "main.ss:2"), ("input $event as file", "may not name a file")]
)
def test_an_event_that_cannot_begin_is_listed(store, strusky, source, said):
    put(MAIN, source)
    store.add(WEBHOOK, "main.ss", "webhook")
    run_to_end(store)
    [run] = json.loads(strusky("runs", "--json").out)
    assert (run["status"], run["trigger"], run["resumable"]) == ("failed", "webhook", False) and said in run["error"]
    assert "It was given: main.ss" in strusky("show").out
    assert "(webhook)" in strusky("runs").out
    assert said in strusky("resume").err


def test_a_run_that_needs_a_person_is_left(store, capsys):
    put(MAIN, 'input $event\n%ask "Who?"')
    store.add(WEBHOOK, 1, "webhook")
    assert f"strusky resume {run_to_end(store)}" in capsys.readouterr().err


# The webhook's limits, and the store


class Program:
    path, triggers = MAIN, (WEBHOOK,)

    def __init__(self, store):
        self.store = store

    def wake(self):
        pass


@pytest.mark.parametrize("limit", ["WEBHOOK_RATE", "WEBHOOK_BACKLOG"])
def test_too_many_events_are_refused(store, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    hook = Hook(Program(store), False)
    replies = [hook.accept(b"%d" % number) for number in range(3)]
    assert [each.status_code for each in replies] == [202, 202, 429] and int(replies[2].headers["retry-after"]) > 0
    assert drain(store) == [0, 1]


def test_a_removed_webhook_says_so(store):
    (program := Program(store)).triggers = ()
    assert Hook(program, False).accept(b"1").status_code == 410 and drain(store) == []


def test_a_taken_port_is_left_and_a_slow_body_is_refused(store, monkeypatch, capsys):
    monkeypatch.setattr(limits, "WEBHOOK_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as other:
        Hook(Program(store), False).save(taken_port := other.getsockname()[1])
        hook = Hook(Program(store), False)
        with pytest.raises(Refused, match="Choose another with --port"):
            Listener([hook], "127.0.0.1", taken_port, Console())
        listener = Listener([hook], "127.0.0.1", None, Console())
    port = Hook(Program(store), False).port
    assert f"from port {taken_port} to {port}" in capsys.readouterr().err
    with listener.serving(), socket.create_connection(("127.0.0.1", port), 30) as sender:
        sender.sendall(f"POST /hook/{hook.token} HTTP/1.1\r\nHost: here\r\nContent-Length: 2\r\n\r\n1".encode())
        assert sender.recv(100).startswith(b"HTTP/1.1 408")
    assert drain(store) == []


def test_version_1_still_opens_and_a_newer_one_is_refused(folder):
    store_path(MAIN).parent.mkdir(parents=True)
    with closing(sqlite3.connect(store_path(MAIN))) as old:
        old.executescript((ROOT / "tests/fixtures/triggers-v1.sql").read_text())
    status = trigger_status(MAIN, [WEBHOOK, op.Trigger(on="every", what="0 8 * * *")])
    hook, schedule = status["triggers"]
    assert (status["watching"], hook["waiting"], schedule["next"][:7]) == (False, 1, "2026-05")
    assert "fixture-token" not in json.dumps(status)
    put(MAIN, "input $event as json\n%write out.txt $event.name")
    with closing(Store(MAIN)) as store:
        assert (Hook(Program(store), False).token, Hook(Program(store), False).port) == ("fixture-token", 8123)
        assert Hook(Program(store), True).token != "fixture-token"
        run_to_end(store)
        assert Path("out.txt").read_text().strip() == "Ada"
        store.execute("PRAGMA user_version = 99")
    with pytest.raises(Fatal, match="newer Strusky"):
        Store(MAIN)
