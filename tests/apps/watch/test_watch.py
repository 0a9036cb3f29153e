"""`strusky watch` as a real process."""

import json
import random
import signal
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.platforms import has_mode
from support.processes import KILLED
from support.watched import lines, post, statuses, stop, until

from ss.apps.watch.status import trigger_status
from ss.apps.watch.store import Store, store_path
from ss.lang import limits
from ss.lang import opcodes as op
from ss.runtime.journal import database

MAIN = Path("main.ss")
HOOKED = "input $event as json\ntrigger webhook -> $event\n"


def test_webhooks(spawn, strusky):
    MAIN.write_text(f'input $who\n{HOOKED}if $event == 0:\n    %fail "zero"\nend\n%print [$who, $event]')
    Path("other.ss").write_text('trigger webhook\n%write other.txt "called"')
    watcher = spawn("watch", MAIN, "who=me", "other.ss")
    address, other = watcher.stdout.readline().strip(), watcher.stdout.readline().strip()
    token = address.rpartition("/")[2]
    assert address.startswith("http://127.0.0.1:") and other != address
    assert [post(each, 1) for each in (address[:-1], address.removesuffix(token), address + "%C3%A9")] == [403] * 3
    assert post(address, 1, "GET") == 405
    assert [post(address, bad) for bad in (b"", b"{", b"NaN", b"\xff", b"[" * 500 + b"]" * 500)] == [400] * 5
    assert post(address, "x" * limits.WEBHOOK_BYTES) == 413
    assert [post(address, each) for each in (0, "[1]", "$who main.ss", {"url": token})] == [202] * 4
    assert post(other, b"") == 202
    until(lambda: sorted(statuses()) == ["done"] * 4 + ["failed"])
    second = strusky("watch", MAIN, "who=you")
    assert second.status == 2 and "watched already" in second.err
    status = trigger_status(MAIN, [op.Trigger(on="webhook")])
    assert status["watching"] and status["triggers"][0]["last"]["status"] == "done"
    out, err = stop(watcher)
    assert [json.loads(line)[1] for line in out.splitlines()] == ["[1]", "$who main.ss", {"url": "********"}]
    assert "zero" in err and token not in err
    assert not any(token.encode() in file.read_bytes() for file in database.runs_folder().iterdir())
    assert has_mode(store_path(MAIN), 0o600)
    assert not trigger_status(MAIN, [])["watching"]


def test_each_accepted_event_runs_once_across_kills(spawn):
    MAIN.write_text(HOOKED + '%append_to_file log.txt "a$event"\n%wait 0.01\n%append_to_file log.txt "b$event"')
    chance, addresses, sent = random.Random(1), set(), 0
    for last in (False, False, False, False, True):
        watcher = spawn("watch", MAIN)
        addresses.add(address := watcher.stdout.readline().strip())
        for _ in range(5):
            assert post(address, sent) == 202
            sent += 1
        if not last:
            time.sleep(chance.random() / 10)  # it picks where the kill lands
            watcher.kill()
            watcher.communicate()
    until(lambda: statuses() == ["done"] * sent)
    assert lines("log.txt") == [f"{letter}{number}" for number in range(sent) for letter in "ab"]
    assert len(addresses) == 1


@pytest.mark.parametrize("how", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_cut_run_goes_on_and_its_writes_start_nothing(spawn, folder, how):
    MAIN.write_text(
        """input $file as text
        trigger file "./inbox/*.txt" -> $file
        %copy $file "${file}.copy.txt"
        %append_to_file inbox/log.txt $file
        $said = infer "Say $file"
        %append_to_file done.txt $file"""
    )
    go_on = threading.Event()
    with ModelServer(lambda body: go_on.wait(60) and "ok") as model:
        (folder / "config.toml").write_text(model.config)
        Path("inbox").mkdir()
        Path("inbox/a.txt").write_text("a")
        watcher = spawn("watch", MAIN, "--settle", "0.05")
        until(lambda: model.requests)
        Path("inbox/b.txt").write_text("b")
        watcher.kill() if how == "SIGKILL" else watcher.send_signal(signal.Signals[how])
        if how == "SIGINT":  # the first waits for the answer
            assert any("Stopping" in line for line in watcher.stderr)
            go_on.set()
        assert watcher.wait(30) == {"SIGKILL": KILLED, "SIGTERM": 0, "SIGINT": 130}[how]
        assert lines("done.txt") == []
        go_on.set()
        watcher = spawn("watch", MAIN, "--settle", "0.05")
        until(lambda: len(lines("done.txt")) >= 2)
        Path("inbox/c.txt").write_text("c")  # anything taken wrongly would come before this
        until(lambda: "inbox/c.txt" in lines("done.txt") and set(statuses()) == {"done"})
        stop(watcher)
    assert lines("done.txt") == lines("inbox/log.txt") == ["inbox/a.txt", "inbox/b.txt", "inbox/c.txt"]
    assert statuses() == ["done"] * 3


def test_a_missed_schedule_runs_and_an_edit_counts(spawn, strusky):
    MAIN.write_text('trigger every "0 8 1 1 *"\n%append_to_file log.txt "old"')
    with closing(Store(MAIN)) as store:
        store.execute("INSERT INTO schedules VALUES ('0 8 1 1 *', 1e9, 0)")
    watcher = spawn("watch", MAIN, "--settle", "0.05")
    until(lambda: statuses() == ["done"])
    MAIN.write_text('trigger file "later/**/*.txt"\n%append_to_file log.txt "new"')
    assert any("no folder later yet" in line for line in watcher.stderr)
    Path("later/deep").mkdir(parents=True)
    Path("later/deep/a.txt").write_text("a")
    until(lambda: statuses() == ["done"] * 2)
    stop(watcher)
    assert lines("log.txt") == ["old", "new"]
    triggers = [run["trigger"] for run in json.loads(strusky("runs", "--json").out)]
    assert triggers[0] == "file: later/deep/a.txt" and triggers[1].startswith("schedule: at 08:00")


def test_it_stops_when_its_folder_is_renamed(spawn):
    Path("office/inbox").mkdir(parents=True)
    Path("office/main.ss").write_text('trigger file "inbox"\n%append_to_file inbox/log.txt "ran"')
    Path("office/inbox/a.txt").write_text("a")
    watcher = spawn("watch", MAIN, "--settle", "0.05", cwd="office")
    assert any("is done" in line for line in watcher.stderr)
    Path("office").rename("moved")
    assert "has been moved or deleted" in watcher.stderr.read() and watcher.wait(30) == 1
    assert lines("moved/inbox/log.txt") == ["ran"]
