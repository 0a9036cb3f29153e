import pytest

from ss.host.console import Console

SOURCE = 'input $a = "default"\ninput $b = "default"\ninput $c = "default"\n%print "$a $b $c"'


@pytest.fixture
def person(monkeypatch):
    """Someone at a terminal, who gives these answers and then leaves."""

    def sit(*answers):
        asked, left = [], list(answers)

        async def ask(self, question):
            asked.append(question)
            return left.pop(0) if left else None

        monkeypatch.setenv("TERM", "dumb")
        monkeypatch.setattr("sys.stderr.isatty", lambda: True)
        monkeypatch.setattr(Console, "ask", ask)
        return asked

    return sit


def test_the_order_of_sources(run, folder, person):
    (folder / "config.toml").write_text('[inputs]\na = "config"\nb = 2026-01-31\nother = 1')
    asked = person()
    assert (run(SOURCE, "a=typed").out, asked) == ("typed 2026-01-31 default\n", [])


def test_a_misfit_in_the_config_says_where_it_is(run, folder):
    (folder / "config.toml").write_text('[inputs]\nn = "many"')
    got = run("input $n as number = 1\n%print $n")
    assert got.status == 2 and "main.ss:1" in got.err and "[inputs] in config.toml" in got.err


def test_a_misfit_is_asked_for_again(run, person):
    asked = person("many", "4")
    got = run("# How many guests\ninput $n as number\n%print ($n * 2)")
    assert (got.out, asked) == ("8\n", ["How many guests\nn (number):"] * 2) and "must be a number" in got.err


def test_no_answer_is_a_refusal(run, person):
    person()
    got = run("input $n\n%print $n")
    assert got.status == 2 and "strusky main.ss n=..." in got.err


@pytest.mark.parametrize(("line", "words"), [("%print $name", ["nmae=1"]), ('%shell "echo $name"', [])])
def test_nobody_is_asked_in_vain(run, person, line, words):
    asked = person("x")
    assert (run(f"input $name\n{line}", *words).status, asked) == (2, [])


def test_help_lists_inputs_with_no_model_or_server(run, folder, reader):
    (folder / "s.json").write_text('{"s": {"command": "touch", "args": ["started"]}}')
    got = run("import s from s.json\n# Who comes\ninput $who\ninput $n as number = 4\nshow 1", "--help")
    assert got.status == 0 and got.out.startswith(
        "usage: strusky main.ss who=... [n=...]\n\ninputs:\n"
        "  who (text, required)\n      Who comes\n  n (number, default 4)\n\nSome lines are unread"
    )
    assert not reader.requests and not (folder / "started").exists()


def test_run_still_has_its_own_help(strusky):
    assert "--allow-shell" in strusky("run", "--help").out and strusky("run").status == 2


def test_an_output_path_takes_inputs_defaults_and_registers(run, folder):
    source = 'input $a\ninput $b = "two"\n$c = %upper $a\noutput $c as file: "out/$a-$b-${c}.txt"'
    assert run(source, "a=one").status == 0
    assert (folder / "out/one-two-ONE.txt").read_text() == "ONE"
