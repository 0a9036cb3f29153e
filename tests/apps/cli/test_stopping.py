import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from support.model_server import ModelServer

import ss

BUSY = "$n = 0\nwhile true:\n%print $n\n$n = $n + 1\nend\n"


@pytest.mark.parametrize("word", ["main.ss", "repl"])
@pytest.mark.parametrize("ctrl_c", [signal.SIG_DFL, signal.SIG_IGN], ids=["foreground", "background"])
def test_sigterm_in_the_middle_of_a_statement_ends_it_with_no_traceback(spawn, folder, word, ctrl_c):
    (folder / "main.ss").write_text(BUSY)
    process = spawn(word, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, ctrl_c))
    print(BUSY, file=process.stdin, flush=True)
    assert process.stdout.readline() == "0\n"
    process.terminate()
    said = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert "Interrupted." in said and "Traceback" not in said


ROWS = 'for each $i in %range 1 60:\n%append_to_file out.txt (infer "row $i")\nend\n'


@pytest.fixture
def held(folder, spawn):
    """A run of 60 rows, with eight calls in flight that the server has not answered."""
    gate = threading.Event()
    with ModelServer(lambda body: gate.wait(60) and body["messages"][-1]["content"]) as server:
        (folder / "config.toml").write_text(server.config)
        (folder / "main.ss").write_text(ROWS)
        process = spawn("main.ss", "--trust")
        while len(server.requests) < 8:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "waiting for 8 calls in flight" in process.stderr.readline()
        yield process, server, gate
        gate.set()


def test_the_first_ctrl_c_keeps_the_calls_in_flight_and_starts_no_other(held, strusky, folder):
    process, server, gate = held
    gate.set()
    said = process.communicate(timeout=30)[1]
    assert (process.returncode, len(server.requests)) == (130, 8) and "8 model calls" in said and "resume" in said
    assert (strusky("resume").status, len(server.requests)) == (0, 60)
    assert (folder / "out.txt").read_text().splitlines() == [f"row {n}" for n in range(1, 61)]


def test_a_second_ctrl_c_stops_at_once_and_the_totals_count_what_was_lost(held, strusky):
    process, server, gate = held
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    gate.set()
    assert strusky("resume").status == 0
    assert json.loads(strusky("runs", "--json").out)[0]["model_calls"] == len(server.requests) == 68


@pytest.mark.parametrize(
    "line", ['%split "a,b,c,d,e" ","', '%split "a b c d e"', '%lines "a\\nb\\nc\\nd\\ne"', '%chunks "abcde" 1']
)
def test_no_tool_makes_a_list_past_the_limit(run, monkeypatch, line):
    monkeypatch.setattr("ss.lang.limits.LIST_LENGTH", 5)
    assert run(f"%print (%length ({line}))").out == "5\n"
    for limit in (4, 3):
        monkeypatch.setattr("ss.lang.limits.LIST_LENGTH", limit)
        assert "past the limit" in run(f"$a = {line}").err


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_running_out_of_memory_is_said_in_words_at_its_line(spawn, folder):
    import resource

    (folder / "main.ss").write_text("$l = []\nwhile true:\n%append $l (%range 1 4000000)\nend")
    process = spawn("main.ss", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400_000_000,) * 2))
    said = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "main.ss:3: error: This computer ran out of memory" in said


def test_no_hint_says_resume_where_that_cannot_be_done(folder, spawn):
    (folder / "main.ss").write_text('%ask "Who?"')
    with pytest.raises(ss.StruskyError) as raised:
        ss.load("main.ss", journal=False).run()
    said = spawn("repl", stdin=subprocess.PIPE).communicate('%ask "Who?"\n', timeout=60)[1]
    assert all("Nobody is here" in each and "resum" not in each.lower() for each in (said, str(raised.value)))
