import io
import signal

import pytest


@pytest.fixture
def repl(strusky, monkeypatch):
    def call(typed):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return strusky("repl")

    return call


def test_registers_blocks_and_texts(repl):
    got = repl('$l = []\nfor each $n in [1,\n2]\n%append $l $n\nend\n%print "a\nb"\n$l\n$l[1]\n:registers\n')
    assert (got.status, got.out) == (0, "a\nb\n[1, 2]\n2\n$l = [1, 2]\n$n = 2\n")
    assert "read as: for each $n in [1, 2]:" in got.err


def test_skills_and_imports_persist_and_run_once(repl, folder):
    (folder / "lib.ss").write_text('%print "loaded"\n$l = []\ndef add:\n%append $l 1\nreturn %length $l\nend')
    typed = "import lib from ./lib.ss\ndef f\nreturn %lib.add\nend\n%f\n%print (%f)\ndef f\nreturn 9\nend\n%print (%f)"
    assert repl(typed).out == "loaded\n2\n9\n"


def test_errors_do_not_end_it(repl):
    got = repl("$n = 1\n%read nope.txt\n%print $m\nend\n%print $n\nif $n:")
    assert (got.status, got.out) == (1, "1\n")
    assert [line.split(":")[1] for line in got.err.splitlines() if "error" in line] == ["2", "3", "4", "6"]


def test_loose_lines_see_registers_and_leave_no_lock(repl, reader, folder):
    got = repl("$n = 5\nshow $n\nshow 1")
    assert got.out == "5\n1\n" and "read as: %print $n" in got.err
    assert [path.name for path in folder.iterdir()] == ["config.toml"]


def test_ctrl_c_stops_one_line(spawn):
    process = spawn("repl", "--decode", "never", "--max-steps", 10**12, stdin=-1)
    process.stdin.write('$n = 7\nif 1\n%print "go"\nwhile true\nend\nend\n')
    process.stdin.flush()
    assert process.stdout.readline() == "go\n"
    process.send_signal(signal.SIGINT)
    out, err = process.communicate("$n\n")
    assert out == "7\n" and "Interrupted" in err
