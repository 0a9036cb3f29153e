"""The Windows branches, with stand-ins for what neither Linux nor Wine does."""

import errno
import mimetypes
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import anyio
import pytest
from starlette.testclient import TestClient

from ss.apps.studio import static
from ss.apps.studio.folder import Folder
from ss.host import atomic, windows, windows_job
from ss.lang.diagnostics import Problem
from ss.mcp.client import process
from ss.mcp.client.sources import Launch
from ss.stdlib.system import shell


@pytest.fixture
def npm(folder, tmp_path, monkeypatch):
    """Node's folder as on Windows, where `npm` itself is a script for other systems."""
    (node := tmp_path / "node (x86)").mkdir()
    for file in (node / "npm", node / "npm.js", node / "npm.cmd", node / "node.exe", folder / "npm.exe"):
        file.write_text(f'#!/bin/sh\nprintf "%s|" {file.name} "$@"')
        file.chmod(0o700)
    monkeypatch.setenv("PATH", f'"{node}"')
    monkeypatch.setenv("PATHEXT", ".COM;.EXE;.JS;.BAT;.CMD")
    for module in (shell, process):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32", executable=sys.executable))
    return node / "npm.cmd"


def run_command(*words):
    return anyio.run(shell.run_command, list(words), Path.cwd(), 30)


def test_commands_are_found_through_pathext(npm, folder):
    assert run_command("npm", "a (b)", "--c=d") == run_command("npm.cmd", "a (b)", "--c=d") == "npm.cmd|a (b)|--c=d|"
    assert run_command("./npm") == "npm.exe|"
    assert run_command("node", 'a & "b" %c%') == 'node.exe|a & "b" %c%|'
    assert process.Process(Launch(command="npm"), "s", folder)._command() == str(npm)


def test_a_word_of_cmd_is_named_as_one(npm):
    with pytest.raises(Problem, match="a word of the Command Prompt"):
        run_command("dir")


@pytest.mark.parametrize("text", ["a&b", "a | b", "%PATH%", "!a!", 'a"b', "a^b", "a>b", "<a", "a\nb", "a\rb", "a)"])
def test_what_cmd_would_interpret_is_refused(npm, folder, text):
    async def start():
        async with process.Process(Launch(command="npm", args=[text]), "s", folder).connect():
            pytest.fail("It was started.")

    odd_name = ["X.BAT. ", text]
    for attempt in (
        lambda: run_command("npm", text),
        lambda: anyio.run(start),
        lambda: windows.check_arguments(odd_name),
    ):
        with pytest.raises(Problem, match="in its argument 1 as an order"):
            attempt()


def test_the_page_has_its_types_whatever_the_registry_says(monkeypatch):
    mimetypes.init()
    for ending in static.MIME_TYPES:
        monkeypatch.setitem(mimetypes.types_map, ending, "application/x-wrong")
    page = TestClient(static.PageFiles())
    types = [page.get(path).headers["content-type"].split(";")[0] for path in ("/", "/main.js", "/style.css")]
    assert types == ["text/html", "text/javascript", "text/css"]
    assert {file.suffix for file in (Path(static.__file__).parent / "page").iterdir()} <= set(static.MIME_TYPES)


@pytest.fixture
def disk(folder, monkeypatch):
    """Windows' files: the next `busy` renames are refused, and the next locks fail with `lock_errors`."""
    state, replace = SimpleNamespace(busy=0, pauses=[], locked=[], lock_errors=[]), Path.replace

    def rename(draft, path):
        assert state.locked and not any(Path(f"/proc/self/fd/{fd}").resolve() == draft for fd, _ in state.locked)
        if state.busy:
            state.busy -= 1
            atomic.sweep(folder)  # another run starts meanwhile
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, path)

    def locking(fd, mode, size):
        if state.lock_errors:
            raise OSError(state.lock_errors.pop(0), "no lock")
        state.locked.append((fd, os.lseek(fd, 0, os.SEEK_CUR)))

    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(atomic, "time", SimpleNamespace(sleep=state.pauses.append, time=time.time))
    monkeypatch.setattr(atomic, "msvcrt", SimpleNamespace(locking=locking, LK_LOCK=1), raising=False)
    monkeypatch.delattr(atomic, "fcntl", raising=False)
    monkeypatch.setattr(Path, "replace", rename)
    return state


def test_a_rename_is_tried_again_for_a_moment(disk, folder):
    disk.busy = 3
    atomic.replace_file(folder / "a", b"new\n")
    assert ((folder / "a").read_bytes(), len(disk.pauses)) == (b"new\n", 3)
    disk.busy = 1000
    with pytest.raises(PermissionError):
        atomic.replace_file(folder / "a", b"newer")
    assert (os.listdir(), (folder / "a").read_bytes()) == (["a"], b"new\n") and sum(disk.pauses) < 2


def test_links_are_cut(disk, folder):
    (folder / "a").write_text("both")
    os.link("a", "b")
    atomic.cut_links(folder / "a")
    assert (folder / "a").read_text() == "both" and not os.path.samefile("a", "b")


@pytest.mark.parametrize(("errors", "locks"), [([], 1), ([errno.EDEADLK] * 3, 1), ([errno.EINVAL], 0)])
def test_a_lock_is_waited_for_and_leaves_readers_alone(disk, folder, errors, locks):
    disk.lock_errors = [*errors]
    with open("a", "wb") as file:
        atomic.lock(file)
        assert (file.tell(), disk.locked) == (0, [(file.fileno(), 2**31 - 2)] * locks)


def test_only_old_drafts_are_swept(disk, folder):
    for name in (".old.strusky.tmp", ".new.strusky.tmp"):
        Path(name).touch()
    os.utime(".old.strusky.tmp", (0, 0))
    atomic.sweep(folder)
    assert os.listdir() == [".new.strusky.tmp"]


@pytest.fixture
def scanner(disk, folder, monkeypatch):
    """A virus scanner, which makes every other try to open, rename, cut or delete one of the user's files fail."""
    held = set()

    def hold(owner, name, act):
        def attempt(path, *args, **options):
            if os.path.isfile(path) and Path(path).absolute().is_relative_to(folder) and Path(path).suffix != ".ss":
                held.symmetric_difference_update({(name, str(path))})
                if (name, str(path)) in held:
                    raise PermissionError(errno.EACCES, "The file is being used by another process")
            return act(path, *args, **options)

        monkeypatch.setattr(owner, name, attempt)

    hold(Path, "replace", os.replace)
    for owner, name in ((Path, "open"), (Path, "unlink"), (os, "truncate")):
        hold(owner, name, getattr(owner, name))
    return disk


def test_a_run_and_its_undo_wait_for_a_scanner(run, strusky, scanner):
    for name in ("a.txt", "log.txt"):
        with open(name, "w") as file:
            file.write("old")
    got = run("%move a.txt b.txt\n%copy b.txt c.txt\n%append_to_file log.txt 1\n%write d.txt 2\n%print (%read c.txt)")
    assert (got.status, got.out) == (0, "old\n"), got.err
    assert strusky("undo").status == 0 and scanner.pauses
    assert sorted(os.listdir()) == ["a.txt", "log.txt", "main.ss"] and os.path.getsize("log.txt") == 3


@pytest.mark.parametrize(
    "line", ['%append_to_file "a:b.txt" 1', '%copy a.txt "12:30.txt"', '%move a.txt "x/12:30.txt"']
)
def test_no_tool_writes_a_hidden_stream(run, folder, monkeypatch, line):
    monkeypatch.setattr(windows, "_ON_WINDOWS", True)
    (folder / "a.txt").touch()
    assert 'Windows takes no name with ":"' in run(line).err and sorted(os.listdir()) == ["a.txt", "main.ss"]


def test_the_studio_saves_no_hidden_stream(folder, monkeypatch):
    monkeypatch.setattr(windows, "_ON_WINDOWS", True)
    with pytest.raises(Problem, match="Windows takes no name"):
        Folder(None).save("at 12:30.ss", "", None)
    for whole in (r"C:\out\a.txt", r"\\server\share\a.txt", "../a.txt"):
        windows.check_name(whole)


def test_a_wrapped_server_gets_its_input_and_loses_what_is_unset():
    code = "import os, sys; print(input(), os.environ.get('GONE'), sys.argv[1], end='')"
    words = windows_job.wrapped([sys.executable, "-c", code, 'a "b"'], ["GONE"], "|over")
    got = subprocess.run(words, input=b"hi\n", capture_output=True, env=os.environ | {"GONE": "1"})
    assert (got.stdout, got.stderr) == (b'hi None a "b"|over\n', b"")
