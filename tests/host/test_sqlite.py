import os
import sqlite3
import sys
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from ss.host import sqlite
from ss.host.config import data_home

FIRST = {"notes": "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept');"}
SECOND = FIRST | {"authors": "ALTER TABLE notes ADD COLUMN author TEXT DEFAULT 'nobody';"}


@pytest.fixture
def path(folder):
    sqlite.connect(made := data_home() / "notes" / "a.sqlite", FIRST, "", "create").close()
    return made


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_new_file_and_its_folders_are_private(path):
    assert [each.stat().st_mode & 0o777 for each in (path, path.parent, data_home())] == [0o600, 0o700, 0o700]


@pytest.mark.parametrize(
    ("mode", "version", "row"),
    [("create", 2, ("kept", "nobody")), ("migrate", 2, ("kept", "nobody")), ("inspect", 1, ("kept",))],
)
def test_an_older_file_gets_only_the_migrations_that_it_lacks(path, mode, version, row):
    with closing(sqlite.connect(path, SECOND, "", mode)) as database:
        assert (sqlite.version_of(database), database.execute("SELECT * FROM notes").fetchall()) == (version, [row])


@pytest.mark.parametrize("mode", ["create", "migrate", "inspect"])
def test_a_newer_file_is_refused_untouched(path, mode):
    before = path.read_bytes()
    with pytest.raises(sqlite.NewerFile):
        sqlite.connect(path, {}, "PRAGMA journal_mode = WAL", mode)
    assert path.read_bytes() == before


def test_a_migration_that_fails_changes_nothing(path):
    before = path.read_bytes()
    with pytest.raises(sqlite3.OperationalError):
        sqlite.connect(path, SECOND | {"faulty": "DROP TABLE missing;"}, "", "migrate")
    assert path.read_bytes() == before


@pytest.mark.parametrize("mode", ["migrate", "inspect"])
def test_only_create_makes_a_file(path, mode):
    path.unlink()
    with pytest.raises(sqlite3.OperationalError):
        sqlite.connect(path, FIRST, "", mode)
    assert not path.exists()


@pytest.mark.parametrize(
    ("name", "uri"),
    [(r"\\server\share\a b#.sqlite", "file:////server/share/a%20b%23.sqlite"), (r"C:\é", "file:///C:/%C3%A9")],
)
def test_a_windows_path_has_no_host_in_its_uri(name, uri):
    assert sqlite.uri(PureWindowsPath(name), "rw") == uri + "?mode=rw"


def test_a_data_folder_may_be_named_as_a_share_is(run, strusky, tmp_path, monkeypatch):
    share = "//?/" if sys.platform == "win32" else "/"  # two slashes start it, and it is still on this computer
    monkeypatch.setenv("STRUSKY_HOME", f"{share}{tmp_path.as_posix()}/100% #1".replace("/", os.sep))
    assert run("%write a.txt 1").status == 0
    assert "Removed a.txt" in strusky("undo").out
