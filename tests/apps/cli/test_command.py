import os
import re
import signal
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from support.paths import ROOT

import ss

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pty")


def test_version_and_help(strusky):
    assert strusky("--version").out == f"strusky {ss.__version__}\n"
    assert strusky("--help").status == 0 and "doctor" in strusky("--help").out
    assert "--allow-write" in strusky("run", "--help").out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["gone.ss"], "does not exist"),
        (["docter"], "strusky doctor"),
        (["main"], "strusky main.ss"),
        (["main.ss", "topik=1"], "Did you mean topic?"),
        (["main.ss", "stray"], "NAME=VALUE"),
        (["main.ss", "--jobs", "0"], "at least 1"),
        (["main.ss", "--config", "gone.toml"], "gone.toml"),
    ],
)
def test_refusals(strusky, folder, words, said):
    (folder / "main.ss").write_text("input $topic = 1\n%print $topic")
    got = strusky(*words)
    assert (got.status, got.out) == (2, "") and said in got.err


def test_piped_output_is_plain_utf8_and_needs_no_model_package(spawn, folder):
    (folder / "a.ss").write_text('%print "雪"\n%log "é"', encoding="utf-8")
    out, err = spawn("a.ss", env={"PYTHONIOENCODING": "cp1252", "PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    assert out == "雪\n" and re.sub(r"import time:.*\n", "", err) == "é\n"
    imported = set(re.findall(r"\| +([\w.]+)", err))
    assert "sqlite3" in imported and not imported & {"openai", "httpx2", "mcp", "xllamacpp", "anyio.abc"}


@posix
def test_ctrl_c(spawn, folder):
    (folder / "a.ss").write_text('%print "go"\ntry\nwhile true\nend\non error\nend')
    process = spawn("a.ss", "--max-steps", 10**12, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert process.stdout.readline() == "go\n"
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=60)
    assert (out, process.returncode) == ("", 130)
    assert err.startswith("Interrupted.\nTo go on from here: strusky resume ")


def on_terminal(spawn, no_color=""):
    ours, theirs = os.openpty()
    spawn("a.ss", stderr=theirs, env={"TERM": "xterm", "NO_COLOR": no_color})
    os.close(theirs)
    seen = b""
    with suppress(OSError):  # how Linux ends a pty
        while chunk := os.read(ours, 4096):
            seen += chunk
    os.close(ours)
    return seen.decode()


@posix
def test_terminal(spawn, folder):
    (folder / "a.ss").write_text("$a = 1")
    assert "Done: 0 model calls, 0 tokens" in on_terminal(spawn)
    (folder / "a.ss").write_text("%prnt 1")
    assert "31m" in on_terminal(spawn)
    assert not re.search(r"3\dm", plain := on_terminal(spawn, "1")) and "%print" in plain


def test_a_wheel_runs_outside_the_checkout(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("strusky_vm-*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    (folder / "a.ss").write_text("%print (1 + 1)")
    code = "import ss.prompts as p, ss.apps.cli; assert p.DECODER_PROMPT; print(p.SHIPPED); ss.apps.cli.main(['a.ss'])"
    env = os.environ | {"PYTHONPATH": str(folder / "site")}
    out = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert out.splitlines() == [str(folder / "site/ss/shipped"), "2"]
    assert (folder / "site/ss/shipped/skills/strusky/SKILL.md").is_file()
