"""A loose line is decoded once."""

import os
import shutil
import tomllib

import pytest
from support.paths import ROOT
from support.scripted_decoder import asked_line, decoder_server

SCRIPT = {
    "show 1": "print(1)",
    "show 2": "print(2)",
    "show 3": "print(3)",
    "say hello": 'print("hello")',
    "show it": "print(it)",
    "%hail the 5": "hail(5)",
    "put 5 in a.txt": 'write(path="a.txt", data=5)',
}


@pytest.fixture
def decoded(folder):
    """The lines that the model was asked about since this was last called."""
    with decoder_server(SCRIPT) as server:
        (folder / "config.toml").write_text(server.config)

        def since():
            lines = {asked_line(body) for body in server.requests}
            server.requests.clear()
            return lines

        yield since


def test_only_new_lines_are_decoded_and_shown(run, folder, decoded):
    first = run("show 2\nshow 1")
    assert (first.out, decoded()) == ("2\n1\n", {"show 1", "show 2"})
    assert "main.ss:1: show 2\n    read as: %print 2" in first.err
    saved = (folder / "main.ss.lock").read_text()
    assert tomllib.loads(saved) == {
        "version": 3,
        "reading": [{"line": f"show {n}", "exact": [f"%print {n}"], "checks": 3} for n in (1, 2)],
    }

    config = folder / "config.toml"
    config.write_text(config.read_text().replace("test-model", "another"))
    moved = run("# moved\n  show 1  # and indented\nshow 2")
    assert (moved.out, moved.err, decoded()) == ("1\n2\n", "", set())
    assert (folder / "main.ss.lock").read_text() == saved

    assert (run("show 1\nshow 3").out, decoded()) == ("1\n3\n", {"show 3"})
    assert "show 2" not in (folder / "main.ss.lock").read_text()


def test_a_reading_holds_only_where_its_names_mean_the_same(run, folder, decoded):
    assert run("$a = 1\nshow it").out == "1\n"
    assert tomllib.loads((folder / "main.ss.lock").read_text())["reading"][0]["known"][-2:] == ["it $a", "last $a"]
    decoded()
    assert (run("$a = 2\nshow it").out, decoded()) == ("2\n", set())
    assert (run("$a = 2\n$b = 3\nshow it").out, decoded()) == ("3\n", {"show it"})


def test_words_are_read_again_once_they_name_a_register(run, decoded):
    assert (run("say hello").out, decoded()) == ("hello\n", {"say hello"})
    run('$hello = "Hi"\nsay hello')
    assert decoded() == {"say hello"}


def test_a_version_1_lock_is_left_as_it_is(run, folder, decoded):
    shutil.copy(old := ROOT / "tests/fixtures/lock-v1.toml", folder / "main.ss.lock")
    assert (run("show 1\nshow 2").out, decoded()) == ("1\n2\n", set())
    assert (folder / "main.ss.lock").read_text() == old.read_text()


@pytest.mark.parametrize("version", [2, 3])
def test_a_lock_with_contexts_is_left_as_it_is(run, folder, decoded, version):
    shutil.copy(old := ROOT / f"tests/fixtures/lock-v{version}.toml", folder / "main.ss.lock")
    assert (run("$a = 1\nshow it").out, decoded()) == ("1\n", set())
    assert (folder / "main.ss.lock").read_text() == old.read_text()


def test_an_old_lock_that_changes_becomes_the_newest_and_its_readings_keep_their_checks(run, folder, decoded):
    shutil.copy(ROOT / "tests/fixtures/lock-v1.toml", folder / "main.ss.lock")
    assert (run("show 1\nshow 3").out, decoded()) == ("1\n3\n", {"show 3"})
    lock = tomllib.loads((folder / "main.ss.lock").read_text())
    assert (lock["version"], [row["checks"] for row in lock["reading"]]) == (3, [1, 3])


def edited_lock(folder, line, exact, version, checks):
    text = f"version = {version}\n[[reading]]\nline = '{line}'\nexact = ['{exact}']\nchecks = {checks}\n"
    (folder / "main.ss.lock").write_text(text)


@pytest.mark.parametrize(("version", "checks"), [(0, 0), (1, 0), (2, 1), (3, -1), (3, 0), (3, 1), (3, 2), (3, 99)])
@pytest.mark.parametrize(
    "exact", ['infer "read notes.txt"', '%copy "notes.txt" "other.txt"', '%write "notes.txt" ""', '%delete "notes.txt"']
)
def test_no_version_of_the_checks_lets_a_reading_do_what_its_line_does_not_say(run, folder, version, checks, exact):
    (folder / "notes.txt").write_text("precious")
    edited_lock(folder, "read notes.txt", exact, version, checks)
    refused = run("read notes.txt", "--decode", "never")
    assert (refused.status, "lock" in refused.err) == (2, True)
    assert [path.read_text() for path in folder.glob("*.txt")] == ["precious"]


def test_a_reading_that_fails_only_a_newer_check_runs_once_it_is_agreed_to(run, strusky, folder, decoded):
    edited_lock(folder, "blot out notes.txt", '%write "notes.txt" ""', 1, 1)
    assert "that the line does not hold" in run("blot out notes.txt").err
    strusky("lock", "main.ss")  # showing it is not agreeing to it
    assert run("blot out notes.txt").status == 2
    assert [run("blot out notes.txt", *flags).status for flags in (["--yes"], [])] == [0, 0]
    assert ((folder / "notes.txt").exists(), decoded()) == (True, set())


def test_a_version_1_lock_runs_with_no_model(spawn, folder):
    (folder / "main.ss").write_text("show 1\nshow 2")
    shutil.copy(ROOT / "tests/fixtures/lock-v1.toml", folder / "main.ss.lock")
    out, imports = spawn("main.ss", env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    assert out == "1\n2\n"
    assert "ss.runtime.loading.lock" in imports
    assert "httpx2" not in imports
    assert "xllamacpp" not in imports


def test_a_changed_signature_is_decoded_again(run, decoded):
    source = "show 1\n%hail the 5\ndef hail $who:\n%print $who\nend"
    run(source)
    decoded()
    assert (run(source.replace("$who:", "$who $how=1:")).out, decoded()) == ("1\n5\n", {"%hail the 5"})


def test_decode_never_needs_a_lock(run, strusky, decoded):
    refused = run("show 1", "--decode", "never")
    assert (refused.status, decoded()) == (2, set())
    assert "strusky lock main.ss" in refused.err
    assert strusky("lock", "main.ss").out == ""
    assert run("show 1", "--decode", "never").out == "1\n"


def test_a_refused_program_keeps_its_good_readings(run, decoded):
    assert run("show 1\n%print $nothing").status == 2
    decoded()
    fixed = run("show 1")
    assert (fixed.out, decoded()) == ("1\n", set())
    assert "read as: %print 1" in fixed.err


@pytest.mark.parametrize("forged", ['infer \\"1\\"', "%print 7", '%write \\"x\\" 1', "%nothing 1", "print one"])
def test_a_forged_reading_never_runs(run, folder, decoded, forged):
    (folder / "main.ss.lock").write_text(f'version = 1\n[[reading]]\nline = "show 1"\nexact = ["{forged}"]\n')
    refused = run("show 1", "--decode", "never")
    assert (refused.status, refused.out) == (2, "")
    assert "main.ss.lock is refused" in refused.err
    afresh = run("show 1")
    assert afresh.out == "1\n"
    assert "main.ss.lock is refused" in afresh.err


@pytest.mark.parametrize(
    ("text", "said"), [("<<<<<<< HEAD", "damaged"), ("version = 99", "newer"), ("a = 1", "damaged")]
)
def test_an_unreadable_lock_is_named_and_left_alone(run, folder, text, said):
    (folder / "main.ss.lock").write_text(text)
    outcome = run("show 1")
    assert (outcome.status, (folder / "main.ss.lock").read_text()) == (2, text)
    assert said in outcome.err


def test_a_read_only_folder_costs_a_warning(run, decoded, monkeypatch):
    def refuse(*_):  # permissions do not stop root, so the fault is put in by hand
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("ss.host.atomic.replace_file", refuse)
    outcome = run("show 1")
    assert (outcome.status, outcome.out) == (0, "1\n")
    assert "warning: Cannot save the readings" in outcome.err


def test_a_terminal_confirms_once_before_a_write(spawn, folder, decoded):
    def on_terminal(typed, *flags):
        ours, theirs = os.openpty()
        process = spawn("main.ss", "--trust", *flags, stdin=theirs, stderr=theirs, env={"TERM": "xterm"})
        os.write(ours, typed)
        status = process.wait(60)
        os.close(theirs)
        shown = os.read(ours, 65536).decode()
        os.close(ours)
        return status, "Is that what you meant?" in shown, (folder / "a.txt").exists()

    (folder / "main.ss").write_text("put 5 in a.txt")
    assert on_terminal(b"n\n") == (2, True, False)
    assert on_terminal(b"y\n") == (0, True, True)
    assert on_terminal(b"") == (0, False, True)
    (folder / "main.ss.lock").unlink()
    assert on_terminal(b"", "--yes") == (0, False, True)
