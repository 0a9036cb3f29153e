"""The main paths as real processes, using nothing that only some systems have."""

import json
import os
import shutil
import sys
from pathlib import Path

import httpx2
import pytest
from support.model_server import ModelServer
from support.paths import ROOT
from support.processes import ended
from support.watched import lines, until

FACT = "Fyrtårn 灯台 shine 🌊"


def finished(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    return out


def test_hello_and_its_undo(spawn):
    shutil.copy(ROOT / "examples/hello.ss", ".")
    Path("fact.txt").write_bytes(b"before\r\n")
    with ModelServer(lambda body: FACT) as model:
        Path("config.toml").write_text(model.config)
        assert finished(spawn("hello.ss")) == FACT + "\n"
    assert Path("fact.txt").read_text("utf-8").strip() == FACT
    assert "Put back fact.txt" in finished(spawn("undo"))
    assert Path("fact.txt").read_bytes() == b"before\r\n"


def test_the_watcher_takes_each_file_once_across_a_kill(spawn, strusky):
    Path("main.ss").write_text(
        'input $file as text\ntrigger file "./inbox/*.txt" -> $file\n'
        "%append_to_file log.txt (%read $file)\n%move $file done/"
    )
    Path("inbox").mkdir()
    for names in ("ab", "cé"):
        watcher = spawn("watch", "main.ss", "--settle", "0.05")
        for name in names:
            Path(f"inbox/{name}.txt").write_text(name, "utf-8")
            until(Path(f"done/{name}.txt").exists)
        assert "watched already" in strusky("watch", "main.ss").err
        watcher.kill()
        watcher.wait()
    assert Path("log.txt").read_text("utf-8").split() == [*"abcé"]


@pytest.mark.parametrize("killed", [False, True])
def test_a_server_and_its_child_end_with_the_run(spawn, killed):
    server = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py"), "child"]}
    Path("servers.json").write_text(json.dumps({"s": server}))
    Path("main.ss").write_text("import s from servers.json\n" + ("%s.hang" if killed else "%print (%s.echo 1)"))
    process = spawn("main.ss", "--trust")
    if killed:
        until(Path("hanging").exists)
        assert not any(map(ended, lines("pids")))
        process.kill()
    else:
        assert finished(process) == '{"count": 1}\n'
    assert len(lines("pids")) == 2
    until(lambda: all(map(ended, lines("pids"))))


def test_a_command_that_is_stopped_takes_its_child_along(run):
    Path("parent.py").write_text(
        "import pathlib, subprocess, sys\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
        "pathlib.Path('pid').write_text(str(child.pid))\n"
        "sys.stdout.write('x' * 2000)\n"
    )
    with pytest.MonkeyPatch.context() as patch:  # too much output stops it as a timeout does, and needs no clock
        patch.setattr("ss.stdlib.system.shell.limits", type("Limits", (), {"TEXT_LENGTH": 1000}))
        got = run(f'%shell ["{Path(sys.executable).as_posix()}", "parent.py"]', "--allow-shell")
    assert "printed more than" in got.err
    until(lambda: ended(Path("pid").read_text()))


def test_the_studio_serves_saves_and_runs(spawn):
    address = spawn("studio", "--port", 0, "--no-browser").stdout.readline().strip()
    site, _, token = address.partition("/?token=")
    with httpx2.Client(base_url=site, headers={"x-token": token}, trust_env=False, timeout=60) as client:
        assert client.get("/main.js").headers["content-type"].startswith("text/javascript")
        source = f'%write out/fact.txt "{FACT}"\n'
        saved = client.post("/api/save", json={"path": "mine/å.ss", "text": source}).json()
        assert client.get("/api/files").json()["programs"] == ["mine/å.ss"]
        started = client.post("/api/start", json={"path": "mine/å.ss", "request": "a" * 32, **saved})
        assert started.is_success, started.text
        until(lambda: os.path.exists("out/fact.txt"))
        assert client.get("/api/download", params={"path": "out/fact.txt"}).text.strip() == FACT
