import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support.platforms import ON_WINDOWS, UNDER_WINE, keep_text_as_typed, reason_to_skip, skip_for_link
from support.scripted_decoder import decoder_server

from ss.apps.cli import main

# A suite started in the background inherits these as ignored, and would pass that on to the processes that it signals.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
if ON_WINDOWS:
    keep_text_as_typed()

pytest.register_assert_rewrite("support.table_jobs")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give the real models' tests to one worker, so that one model runs at a time. Skip what cannot run here."""
    for item in items:
        if reason := reason_to_skip(item.nodeid):
            item.add_marker(pytest.mark.skip(reason))
        if item.get_closest_marker("real_model"):
            item.add_marker(pytest.mark.xdist_group("real_model"))


@pytest.fixture(autouse=True)
def _spare_a_core(request, worker_id):
    """Keep a real model off one core. Its threads wait for each other, so a shared core makes it 4 times slower."""
    if worker_id == "master" or not request.node.get_closest_marker("real_model") or sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[1:] or cores)
    yield
    os.sched_setaffinity(0, cores)


@pytest.fixture(autouse=UNDER_WINE)
def _no_links(monkeypatch):
    monkeypatch.setattr(os, "symlink", skip_for_link)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True, scope="session")
def _no_real_home(tmp_path_factory):
    """Every run keeps a journal, and none of them belongs among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STRUSKY_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, with none of the user's config, runs or memory in reach."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("STRUSKY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STRUSKY_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("STRUSKY_DEBUG", "1")
    return work


@pytest.fixture
def strusky(folder, capsys):
    """The command, in this process."""

    def call(*words):
        capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture
def run(strusky, folder):
    """Save a program as main.ss and run it."""

    def call(source, *words):
        (folder / "main.ss").write_text(source, encoding="utf-8")
        return strusky("main.ss", *words)

    return call


@pytest.fixture
def spawn(folder):
    """The command as a real process."""
    started = []

    def start(*words, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, "-m", "ss", *map(str, words)]
        started.append(subprocess.Popen(command, env=os.environ | (env or {}), encoding="utf-8", **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def command(strusky, folder):
    """Save a program as main.ss and give it to a subcommand."""

    def call(name, source, *words):
        (folder / "main.ss").write_bytes(source.encode())
        return strusky(name, "main.ss", *words)

    return call


@pytest.fixture
def reader(folder):
    """A configured model that can read a few loose lines."""
    with decoder_server({"show 1": "print(1)", "show $n": "print(n)"}) as server:
        (folder / "config.toml").write_text(server.config)
        yield server


@pytest.fixture
def person(monkeypatch):
    """Someone at a terminal. Put their replies in `says`; what they were asked is in `asked`."""
    someone = SimpleNamespace(says=[], asked=[])

    async def ask(console, question):
        someone.asked.append(question)
        return someone.says.pop(0) if someone.says else None

    monkeypatch.setattr("ss.host.console.Console.ask", ask)
    return someone


@pytest.fixture
def agreed(monkeypatch):
    """In this process, the user has agreed to every server and seen every locked reading."""
    monkeypatch.setattr("ss.runtime.trust.agreements.answers", lambda subjects: dict.fromkeys(subjects, True))
