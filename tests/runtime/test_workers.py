"""Runs on workers, through a real Temporal server. The workers are real processes, and their model a loopback one."""

import asyncio
import itertools
import json
import math
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pytest
from support.model_server import ModelServer, completion

from ss.lang.diagnostics import Fatal
from ss.runtime.journal.runs import find_run
from ss.runtime.workers import connection, limits

pytest.importorskip("temporalio", reason='it needs the extra: pip install ".[temporal]"')
pytestmark = [
    pytest.mark.skipif(not shutil.which("temporal"), reason="`temporal` (conda-forge's temporalio-cli) is not on PATH"),
    pytest.mark.skipif(os.name == "nt", reason="these tests send signals"),
    pytest.mark.timeout(120),
]

KEY = "worker-key-0123456789"
LOOP = 'for each $n in %range 1 {}:\n%print (infer "ask $n")\nend'
_queues = (f"queue-{number}" for number in itertools.count())


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def said(process, words):
    assert any(words in line for line in process.stderr)


def prompt(body):
    return body["messages"][0]["content"].split("\n")[0]


def infers():
    return [call for call in find_run(None).calls() if call.tool == "infer"]


@contextmanager
def temporal_server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout.readline()
            server.address = f"127.0.0.1:{port}"
            yield server
        finally:
            server.kill()


class Office:
    """A queue, and the model of its workers. It answers in capitals, while `gate` is open."""

    def __init__(self, stack, folder, address):
        self.stack, self.address, self.queue = stack, address, next(_queues)
        self.flags = "--temporal", address, "--queue", self.queue
        self.gate = threading.Event()
        self.model = stack.enter_context(ModelServer(self.shout))
        stack.callback(self.gate.set)
        self.config = folder / f"{self.queue}.toml"
        self.config.write_text(self.model.config.replace('""', f'"{KEY}"') + '[models.big]\nmodel = "big-model"\n')

    def shout(self, body):
        self.gate.wait()
        return prompt(body).upper()

    @property
    def asked(self):
        return Counter(map(prompt, self.model.requests))

    def hire(self, jobs=3, count=1, **options):
        command = [sys.executable, "-m", "ss", "worker", *self.flags, "--jobs", str(jobs), "--config", self.config]
        workers = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) for _ in range(count)]
        for worker in workers:
            self.stack.enter_context(worker)
            self.stack.callback(worker.kill)
            said(worker, "Answering the queue")
        return workers

    def statuses(self):
        """Of this queue's calls, as Temporal has them."""
        command = ["temporal", "activity", "list", "--address", self.address, "--output", "json"]
        listed = json.loads(subprocess.check_output([*command, "--query", f'TaskQueue="{self.queue}"']) or "[]")
        return Counter(each["status"].rpartition("STATUS_")[2] for each in listed)


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
            patch.delenv(name)
        patch.setenv("TEMPORAL_CONFIG_FILE", os.devnull)
        with temporal_server() as server:
            yield server.address


@pytest.fixture(scope="module")
def _staffed(address, tmp_path_factory):
    with ExitStack() as stack:
        office = Office(stack, tmp_path_factory.mktemp("worker"), address)
        office.hire()
        yield office


@pytest.fixture
def staffed(_staffed):
    """An office whose one worker is at work already."""
    _staffed.model.requests.clear()
    _staffed.model.reply = _staffed.shout
    _staffed.gate.set()
    yield _staffed
    _staffed.gate.set()


@pytest.fixture
def office(address, tmp_path):
    with ExitStack() as stack:
        yield Office(stack, tmp_path, address)


@pytest.fixture
def begin(spawn):
    def start(source, *flags):
        Path("main.ss").write_text(source)
        return spawn("main.ss", *flags)

    return start


def shouts(count):
    return "".join(f"ASK {n}\n" for n in range(1, count + 1))


def test_it_gives_what_a_local_run_gives(staffed, run, strusky):
    def reply(body):
        if body.get("logprobs"):
            steps = [{'{"answer":': 1}, {" true": 0.75, " false": 0.25}, {"}": 1}]
            odds = [[{"token": text, "logprob": math.log(p)} for text, p in step.items()] for step in steps]
            answer = completion('{"answer": true}')
            answer["choices"][0]["logprobs"] = {"content": [each[0] | {"top_logprobs": each} for each in odds]}
            return 200, answer, {}
        if prompt(body) == "count":
            return "7" if body["messages"][1:] else "several"
        return f"{body['model']}: {prompt(body)}"

    staffed.model.reply = reply
    source = """
        %write out.txt (infer "café ☕")
        %print (infer "hard" with model="big")
        %print (infer "count" as number)
        %print (infer "sure" as yes/no with confidence=true)
    """
    runs = []
    for flags in (("--config", staffed.config), staffed.flags):
        got = run(source, *flags)
        spent = sorted((call.line, call.model, call.tries, call.tokens) for call in infers())
        runs.append((got.status, got.out, Path("out.txt").read_text(), spent))
        Path("out.txt").unlink()
    assert runs[0] == runs[1] and strusky("replay").out == got.out
    assert got.out == 'big-model: hard\n7\n{"answer": true, "confidence": 0.75}\n'
    assert [each[1:3] for each in spent] == [("test-model", 1), ("big-model", 1), ("test-model", 2), ("test-model", 1)]


def test_the_coordinator_needs_no_key_and_no_trust(staffed, run):
    Path("config.toml").write_text(staffed.model.config.replace('""', '"${UNSET_KEY}"'))
    assert run(LOOP.format(1), *staffed.flags).out == shouts(1)
    assert staffed.model.headers[-1]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("flags", [(), ("--no-journal",), ("--dry-run",)])
def test_equal_prompts_are_separate_samples(staffed, run, flags):
    numbers = itertools.count()
    staffed.model.reply = lambda _: str(next(numbers))
    source = 'for each $n in %range 1 4:\n%print (infer "same")\nend\n%write out.txt "x"'
    answers = [line for _ in range(2) for line in run(source, *staffed.flags, *flags).out.split()]
    assert len(set(answers)) == 8 and Path("out.txt").exists() == ("--dry-run" not in flags)


@pytest.mark.parametrize(
    ("answer", "call", "status"),
    [
        ((401, {"error": {"message": f"{KEY} is wrong"}}, {}), '"x"', 1),
        ((400, {"error": {"message": "This exceeds the maximum context length"}}, {}), '"x"', 0),
        ((200, completion("cut", "length", {"prompt_tokens": 4, "completion_tokens": 5}), {}), '"x"', 0),
        ("many", '"x" as number', 0),
        ("never", '"x" with model=$name', 1),
    ],
)
def test_an_error_is_the_same_error_at_the_same_line(staffed, run, answer, call, status):
    staffed.model.reply = lambda _: answer
    source = f'$name = "bog"\ntry:\n%print (infer {call})\non error $e:\n%print "$e.line $e.message"\nend'
    runs = []
    for flags in (("--config", staffed.config), staffed.flags):
        got = run(source, *flags)
        error = [line for line in got.err.splitlines() if not line.startswith(("To go on", "If you edit", "Waiting"))]
        runs.append((got.status, got.out, error, sum(call.tokens for call in infers())))
    assert runs[0] == runs[1] and got.status == status and KEY not in got.err + got.out
    assert "main.ss:3: error" in got.err if status else got.out.startswith("3 ")


@pytest.mark.parametrize("bad", [(401, {"error": {"message": "no"}}, {}), "many"])
def test_resume_remembers_the_server_and_asks_a_failed_call_again(staffed, run, strusky, bad):
    staffed.model.reply = lambda _: bad
    assert run('%print (infer "x" as number)', *staffed.flags).status == 1
    staffed.model.reply = lambda _: "7"
    assert strusky("resume").out == "7\n"


def test_max_calls_reuse_and_going_on_without_workers(staffed, run, strusky):
    got = run(LOOP.format(5), *staffed.flags, "--max-calls", 2)
    assert (got.status, got.out, staffed.asked.total()) == (1, shouts(2), 2)
    with ModelServer(staffed.shout) as local:
        Path("local.toml").write_text(local.config)
        assert strusky("resume", "--no-temporal", "--config", "local.toml").status == 0
    assert (len(local.requests), staffed.asked.total()) == (3, 2)
    assert run(LOOP.format(6), *staffed.flags, "--reuse").out == shouts(6) and staffed.asked.total() == 3
    assert {call.model for call in infers()} == {"test-model"}


def test_large_prompts_travel_and_too_large_ones_are_refused(staffed, run):
    staffed.model.reply = lambda body: str(len(prompt(body)))
    Path("big.txt").write_text("x" * (size := limits.MESSAGE_BYTES - 1000))
    got = run('$t = %read big.txt\n%print (infer $t)\n%print (infer "$t $t")', *staffed.flags)
    assert got.out == f"{size}\n" and "main.ss:3: error: This prompt is too large to send to a worker" in got.err


def test_a_killed_coordinator_collects_what_finished_meanwhile(staffed, begin, strusky):
    staffed.gate.clear()
    running = begin(LOOP.format(6), *staffed.flags)
    until(lambda: staffed.asked.total() == 3 and staffed.statuses()["RUNNING"] == 6)
    running.kill()
    running.wait()
    staffed.gate.set()
    until(lambda: staffed.asked.total() == 6)
    assert strusky("resume").out == shouts(6) and staffed.asked.total() == 6
    assert all(call.tokens for call in infers())


def test_ctrl_c_keeps_the_calls_under_way_and_withdraws_the_rest(staffed, begin, strusky):
    staffed.gate.clear()
    running = begin(LOOP.format(8), *staffed.flags)
    until(lambda: staffed.asked.total() == 3 and staffed.statuses()["RUNNING"] == 8)
    running.send_signal(signal.SIGINT)
    until(lambda: staffed.statuses()["RUNNING"] == 3)
    staffed.gate.set()
    assert running.wait() == 130 and staffed.asked.total() == 3
    assert strusky("resume").out == shouts(8) and staffed.asked.total() == 8


def test_stopping_at_once_cancels_calls_which_are_then_asked_again(staffed, begin, strusky):
    staffed.gate.clear()
    running = begin(LOOP.format(3), *staffed.flags)
    until(lambda: staffed.asked.total() == 3)
    running.terminate()
    assert running.wait() == 130
    with ThreadPoolExecutor() as pool:  # the worker has room again only if it has let go of the first three
        pool.submit(lambda: (until(lambda: staffed.asked.total() == 6), staffed.gate.set()))
        assert strusky("resume").out == shouts(3) and staffed.asked.total() == 6


def test_a_run_that_fails_withdraws_its_prefetches(staffed, run):
    staffed.model.reply = lambda body: "0" if prompt(body) == "ask 1" else staffed.shout(body)
    staffed.gate.clear()
    before = staffed.statuses()["TERMINATED"]
    got = run('for each $n in %range 1 5:\n%print (1 / (infer "ask $n" as number))\nend', *staffed.flags)
    assert got.status == 1
    until(lambda: (now := staffed.statuses())["TERMINATED"] == before + 4 and not now["RUNNING"])


def test_a_prefetch_that_goes_stale_is_withdrawn(staffed, begin):
    def reply(body):
        if prompt(body) == "first":
            until(lambda: staffed.asked["old"])
            Path("note.txt").write_text("new")
        return prompt(body) if prompt(body) in ("first", "new") else staffed.shout(body)

    staffed.model.reply = reply
    staffed.gate.clear()
    before = staffed.statuses()["TERMINATED"]
    Path("note.txt").write_text("old")
    running = begin('$a = infer "first"\n$b = infer (%read note.txt)\n%print (infer "last $b")', *staffed.flags)
    until(lambda: staffed.statuses()["TERMINATED"] > before)
    staffed.gate.set()
    assert running.communicate()[0] == "LAST NEW\n"
    assert staffed.asked == {"first": 1, "old": 1, "new": 1, "last new": 1}


def test_a_watcher_needs_its_server_and_events_wait_out_an_outage(staffed, strusky, monkeypatch):
    Path("main.ss").write_text('trigger file "*.txt"\n%print (infer "ask")')
    Path("a.txt").write_text("a")
    connect, is_up = connection.connect, iter([False, True, False, False])

    async def flaky(address, secrets):
        if not next(is_up, True):
            raise Fatal("No Temporal server answers.", "Start it.")
        return await connect(address, secrets)

    def end(*_):
        raise Fatal("That is enough.", "")

    monkeypatch.setattr(connection, "connect", flaky)
    monkeypatch.setattr("ss.apps.watch.watcher._RECONNECT", 0)
    monkeypatch.setattr("ss.apps.watch.store.Store.finish", end)
    refused, watched = (strusky("watch", "main.ss", "--settle", "0.05", *staffed.flags) for _ in range(2))
    assert refused.status == 2 and "No Temporal server" in refused.err
    assert watched.out == "ASK\n" and watched.err.count("wait for it") == 1 and find_run(None).status == "done"


def test_it_waits_for_workers_and_outlives_them(office, begin):
    running = begin(LOOP.format(6), *office.flags)
    said(running, f"Waiting for a free worker. To start one: strusky worker {' '.join(office.flags)}")
    killed, stopped, _ = office.hire(jobs=2, count=3)
    until(lambda: len(office.asked) == 6)  # so each has two
    killed.kill()
    stopped.send_signal(signal.SIGINT)
    assert stopped.wait() == 0 and "Traceback" not in stopped.stderr.read()
    office.gate.set()
    assert running.stdout.read() == shouts(6) and running.wait() == 0
    assert sorted(office.asked.values()) == [1, 1, 2, 2, 2, 2]


def test_a_worker_that_its_embedded_model_holds_up_keeps_its_call(office, begin):
    office.config.write_text(office.config.read_text() + '[models.own]\nmodel = "never-loaded.gguf"\nbase_url = ""\n')
    [worker] = office.hire()
    running = begin(LOOP.format(1), *office.flags)
    until(lambda: office.asked)
    worker.send_signal(signal.SIGSTOP)  # as while llama.cpp loads, no Python code runs
    time.sleep(limits.SILENCE_SECONDS + 2)  # what is tested is that nothing happens
    worker.send_signal(signal.SIGCONT)
    office.gate.set()
    assert running.stdout.read() == shouts(1) and office.asked.total() == 1


def test_sigterm_ends_a_worker_in_the_background(office):
    [worker] = office.hire(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    worker.terminate()
    assert worker.wait(20) == 0


def test_an_unclaimed_call_expires_and_a_living_run_sends_it_again(office, run, monkeypatch):
    monkeypatch.setattr(limits, "UNCLAIMED_SECONDS", 0.5)
    office.gate.set()
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: (until(lambda: office.statuses()["TIMED_OUT"]), office.hire()))
        assert run(LOOP.format(1), *office.flags).out == shouts(1)


def test_a_lost_server_stops_the_run_resumably(staffed, run, strusky, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "OUTAGE_SECONDS", 1)
    with temporal_server() as server, ExitStack() as stack, ThreadPoolExecutor() as pool:
        doomed = Office(stack, tmp_path, server.address)
        pool.submit(lambda: (until(doomed.statuses), server.kill()))
        got = run('try:\n%print (infer "ask 1")\non error:\n%print "hidden"\nend', *doomed.flags)
    assert (got.status, got.out) == (1, "") and "strusky resume" in got.err
    assert f"main.ss:2: error: The Temporal server at {server.address} has stopped answering" in got.err
    assert strusky("resume", *staffed.flags).out == shouts(1)


def test_temporals_settings_are_used_and_its_key_is_kept_secret(staffed, run, monkeypatch, tmp_path):
    secret, profile = "temporal-0123456789", tmp_path / "temporal.toml"
    profile.write_text(f'[profile.default]\napi_key = "{secret}"\n')
    monkeypatch.setenv("TEMPORAL_CONFIG_FILE", str(profile))
    got = run("%print 1", *staffed.flags)  # a key turns TLS on, which this server does not speak
    assert got.status == 2 and "TLS" in got.err and secret not in got.err
    monkeypatch.setenv("TEMPORAL_TLS", "false")
    got = run('%print (%read ../temporal.toml)\n%print (infer "ask 1")', *staffed.flags, "--allow-read", "..")
    assert got.out.endswith(shouts(1)) and secret not in got.out
    assert not any(secret.encode() in file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file())
    monkeypatch.setenv("TEMPORAL_NAMESPACE", "absent")
    assert 'no namespace called "absent"' in run("%print 1", *staffed.flags).err
    profile.write_text(f"api_key = {secret}")
    got = run("%print 1", *staffed.flags)
    assert "settings on this computer cannot be read" in got.err and secret not in got.err


def test_a_worker_whose_embedded_model_does_not_load_takes_no_calls(office, strusky):
    office.config.write_text('[llm]\nmodel = "absent.gguf"\n')
    got = strusky("worker", *office.flags, "--config", office.config)
    assert got.status == 1 and "absent.gguf" in got.err and "Answering" not in got.err


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes its certificate with openssl")
def test_calls_travel_over_tls_to_a_trusted_server_only(staffed, begin, monkeypatch):
    subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    making = f"openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem {subject}"
    subprocess.run(making.split(), check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain("cert.pem", "key.pem")
    context.set_alpn_protocols(["h2"])

    async def pipe(reader, writer):
        with suppress(OSError), closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):  # the development server has no TLS of its own
        back, forth = await asyncio.open_connection(*staffed.address.split(":"))
        await asyncio.gather(pipe(reader, forth), pipe(back, writer))

    async def through_tls():
        server = await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
        with closing(server):
            front = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
            return await asyncio.to_thread(begin(LOOP.format(1), *staffed.flags, "--temporal", front).communicate)

    monkeypatch.setenv("TEMPORAL_TLS", "true")
    assert "No secure connection could be made" in asyncio.run(through_tls())[1]
    monkeypatch.setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", "cert.pem")
    assert asyncio.run(through_tls())[0] == shouts(1)
