import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

MESSY = 'IF 1 # why\n# note\n\n%length  [1] -> $n\n$l = [ # a\n1,\n  # b\n[2]\n]\n$t = "x\n y"\nELSE\n  END'
TIDY = (
    "if 1:  # why\n    # note\n\n    $n = %length [1]\n    $l = [ # a\n        1,\n        # b\n        [2]\n    ]\n"
    '    $t = "x\n y"\nelse:\nend\n'
)


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_layout(command, folder, start, ending):
    assert command("fmt", start + MESSY.replace("\n", ending)).status == 0
    assert (folder / "main.ss").read_bytes().decode() == start + TIDY.replace("\n", ending)


def test_check_and_diff_change_nothing(command, folder):
    assert command("fmt", TIDY, "--check").status == 0
    assert command("fmt", "HALT\n", "--check").status == 1
    assert command("fmt", "HALT\n", "--diff").out.endswith("-HALT\n+halt\n")
    assert (folder / "main.ss").read_text() == "HALT\n"


def test_loose_lines_become_exact_and_leave_the_lock(command, reader, folder):
    command("lock", "show 1")
    got = command("fmt", "show 1 # one\n$n = 2\nshow $n")
    assert "read as: %print $n" in got.err
    assert (folder / "main.ss").read_text() == "%print 1  # one\n$n = 2\n%print $n\n"
    assert not (folder / "main.ss.lock").exists()


def test_a_file_with_an_unread_line_is_left_alone(command, folder):
    (folder / "b.ss").write_text("HALT")
    assert command("fmt", "HALT\nwibble", "b.ss", "--decode", "never").status == 2
    assert [(folder / name).read_text() for name in ("main.ss", "b.ss")] == ["HALT\nwibble", "halt\n"]


LINES = [
    "",
    " # c",
    "%print  'a $b # c'",
    "%print [1, # c\n\n{'k':\n2}]",
    '%print """\n  a\n\n   b\n  """',
    "%print “é” # c",
]
PROGRAMS = st.recursive(
    st.sampled_from(LINES),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}\n\t{}", "IF 1\n{}\n else\n{}\nend", "try\n{}\non error # c\n{}\n END"]),
        inner,
        inner,
    ),
    max_leaves=6,
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(source=PROGRAMS)
def test_idempotent_and_keeps_meaning_and_comments(command, folder, source):
    before = command("run", source, "--decode", "never")
    assert (before.status, command("fmt", source).status) == (0, 0)
    once = (folder / "main.ss").read_text()
    assert once.count("# c") == source.count("# c")
    assert command("fmt", once, "--check").status == 0
    assert command("run", once).out == before.out


def test_comments_inside_a_loose_list_move_above_it(command, folder):
    line = "show [1, # one\n2]"
    (folder / "main.ss.lock").write_text(f'version = 1\n[[reading]]\nline = """{line}"""\nexact = ["%print [1, 2]"]\n')
    got = command("fmt", f"{line} # two", "--decode", "never")
    assert (folder / "main.ss").read_text() == "# one\n%print [1, 2]  # two\n", got.err
