import pytest

import ss


@pytest.fixture
def save(folder):
    def call(source):
        (folder / "a.ss").write_text(source)
        return "a.ss"

    return call


def test_a_loaded_program_runs_many_times(save):
    program, given = ss.load(save("input $a\n%append $a 2\noutput $a")), [1]
    assert program.run({"a": given}) == ss.Result("[1, 2]\n", {"a": [1, 2]}, 0, 0) and given == [1]
    assert program.run({"a": (0,)}).printed == "[0, 2]\n"
    with pytest.raises(ss.Refused, match="cannot hold"):
        program.run({"a": object()})


def test_functions_as_tools(save):
    def spoil(rows: list):
        rows[0].append(1)
        return rows

    async def double(n: int, times=2):
        return n * times

    path = save('$a = [0]\n$b = %spoil [$a, $a]\n$c = %double "4"')
    assert ss.run(path, tools=[spoil, double]).registers == {"a": [0], "b": [[0, 1], [0]], "c": 8}


@pytest.mark.parametrize(("tool", "words"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: {1}, "cannot hold")])
def test_a_failing_function_is_an_error_with_its_line(save, tool, words):
    with pytest.raises(ss.Problem, match=rf"a\.ss:2: .*{words}"):
        ss.run(save("\n%f"), tools={"f": tool})


def test_refusal_lists_every_problem(save):
    with pytest.raises(ss.Refused) as caught:
        ss.load(save("%nope\n%print $a"))
    assert [each.span.line for each in caught.value.diagnostics] == [1, 2]


@pytest.mark.anyio
async def test_load_and_run_work_inside_an_event_loop(folder):
    (folder / "a.ss").write_text("%print 1")
    assert ss.run("a.ss").printed == (await ss.load("a.ss").run_async()).printed == "1\n"
