"""%move and %copy: the write rules, dry runs, undo, resume and the scout."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from support.model_server import ModelServer

from ss.runtime.journal import database
from ss.stdlib.files.folder import Files
from ss.stdlib.files.transfer import Transfer


def files():
    return {p.as_posix(): p.read_text() for p in Path().rglob("*") if p.is_file() and p.suffix not in (".ss", ".toml")}


@pytest.fixture
def before(folder):
    Path("in").mkdir()
    for name in ("in/a.txt", "in/b.txt", "old.txt"):
        Path(name).write_text(name)
    return files()


MOVES = """%move in/a.txt done/
%move in/b.txt "archive"
%copy done/a.txt old.txt replace=true
%move archive/b.txt archive/c.txt
%print [(%list_files ./in), (%list_files ./archive), (%exists in/a.txt), (%read old.txt)]
"""
PRINTS = '[[], ["archive/c.txt"], false, "in/a.txt"]\n'


def test_moves_are_made_and_undone(run, strusky, before):
    assert run(MOVES).out == PRINTS
    assert files() == {"done/a.txt": "in/a.txt", "archive/c.txt": "in/b.txt", "old.txt": "in/a.txt"}
    assert strusky("undo").status == 0 and files() == before and not Path("done").exists()


def test_a_dry_run_sees_its_moves_and_makes_none(run, before):
    got = run(MOVES, "--dry-run")
    assert (got.out, files()) == (PRINTS, before)
    assert "move in/a.txt to done/a.txt" in got.err and "move in/b.txt to archive/c.txt" in got.err


def test_a_dry_run_shows_a_write_to_a_moved_file(run, before):
    got = run('%move old.txt "J. Smith"\n%write "J. Smith/old.txt" "x"', "--dry-run")
    assert "move old.txt to J. Smith/old.txt" in got.err and "make J. Smith/old.txt (1 bytes)" in got.err


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("%move in/a.txt old.txt", "a file of that name already"),
        ("%copy in/a.txt old.txt", "replace=true"),
        ("%move old.txt ./old.txt replace=true", "the same file"),
        ("%move gone.txt done/", "gone.txt: it does not exist"),
        ("%move ./in done/", "it is a folder"),
        ("%copy old.txt ../out.txt", "outside the folder"),
        ("%move ../theirs.txt in/", "outside the folder"),
    ],
)
def test_what_is_refused_changes_nothing(run, before, line, said, flags):
    Path("../theirs.txt").write_text("theirs")
    got = run(line, *flags)
    assert got.status == 1 and said in got.err and files() == before and Path("../theirs.txt").exists()


def test_a_move_between_disks(run, strusky, before, monkeypatch):
    replace = Path.replace

    def across(source, target):
        if source.name == "old.txt":
            raise OSError(errno.EXDEV, "")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", across)
    os.utime("old.txt", (1e9, 1e9))
    assert run("%move old.txt in/").status == 0 and Path("in/old.txt").stat().st_mtime == 1e9
    assert not Path("old.txt").exists() and strusky("undo").status == 0 and files() == before


def expire_copies():
    for folder in database.runs_folder().glob("*.copies"):
        shutil.rmtree(folder)


def test_undo_needs_no_copy_of_a_file_that_was_only_moved(run, strusky, before):
    run("%move old.txt done/")
    expire_copies()
    assert strusky("undo").status == 0 and files() == before


def test_undo_never_deletes_all_that_is_left_of_a_moved_file(run, strusky, before):
    run('%move old.txt done/\n%append_to_file done/old.txt "more"')
    expire_copies()
    assert strusky("undo").status and files()["done/old.txt"] == "old.txt\nmore\n"
    run("%move in/a.txt done/")
    Path("in/a.txt").write_text("a new one")
    assert strusky("undo").status and (files()["done/a.txt"], files()["in/a.txt"]) == ("in/a.txt", "a new one")


@pytest.mark.parametrize("tool", ["move", "copy"])
@pytest.mark.parametrize("acted", [False, True])
def test_resume_finishes_a_call_that_was_cut(run, strusky, before, monkeypatch, tool, acted):
    make = Transfer.make

    def cut(transfer, replace):
        if acted:
            make(transfer, replace)
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(Transfer, "make", cut)
        assert run(f'%print (%read in/a.txt)\n%{tool} in/a.txt done/\n%print "end"').status == 1
    got = strusky("resume")
    assert (got.status, got.out) == (0, "end\n") and "changed" not in got.err
    assert files()["done/a.txt"] == "in/a.txt" and Path("in/a.txt").exists() == (tool == "copy")


def test_a_move_that_was_copied_but_not_removed_is_finished(before, folder):
    moving = Transfer(Files(folder), "old.txt", "in/", moves=True)
    mark = moving.mark()
    shutil.copy("old.txt", "in")
    assert moving.was_made(mark) and not Path("old.txt").exists()


def test_the_scout_does_not_read_past_a_move(run, before, folder):
    source = """infer "first" -> $_a
        %move in/a.txt old.txt replace=true
        %move in/b.txt done/
        infer "${_a}" -> $_b
        for each $path in ["in/b.txt", "done/b.txt"]:
            $there = %exists $path
            infer "$path $there" -> $_b
        end
        infer (%read old.txt) -> $_b"""
    with ModelServer(lambda _: "ok") as server:
        (folder / "config.toml").write_text(server.config)
        assert run(source, "--jobs", "8").status == 0
    asked = sorted(body["messages"][0]["content"] for body in server.requests)
    assert asked == ["done/b.txt true", "first", "in/a.txt", "in/b.txt false", "ok"]
