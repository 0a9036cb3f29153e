"""The VM and the scout know a pure tool only by its declaration. These programs have no standard tool at all."""

from dataclasses import replace

import pytest

from ss.lang.access import PURE
from ss.lang.compiler.link import link
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Span
from ss.lang.effects import PureFunction, signature_of
from ss.lang.syntax.parser import parse
from ss.lang.values import Value
from ss.vm.machine import Machine
from ss.vm.scout.registers import Unknown
from ss.vm.scout.scout import Scout
from ss.vm.scout.survey import Survey


def twice(from_: Value) -> str:
    return f"{from_}{from_}"


def machine_for(source, name="toy", function=twice, **declared):
    tool = replace(signature_of(function, PURE, name), pure=PureFunction(function, **declared))
    lines = [Line(Span("a.ss", at), parse(line)) for at, line in enumerate(source.splitlines(), 1)]
    return Machine(link(DecodedProgram((Module("a.ss", lines),), {name: tool})), {})


def reached(machine):
    """The prompts that the scout would start while no answer has arrived."""
    prompts = []

    class Guide:
        def accepts(self, tool, known):
            return False

        def meet(self, address, effect, span, held_back):
            if not held_back:
                prompts.append(effect.prompt)
            raise Unknown

    machine.run()
    Scout(machine).scan(Guide(), 1000)
    return prompts


@pytest.mark.parametrize("name", ["toy", "keys", "fail"])
def test_the_vm_calls_the_function_that_it_is_handed(name):
    machine = machine_for(f'$text = %{name} "ab"\n$found = "ba" in (%{name} "ab")', name)
    assert machine.run() is None
    assert machine.registers == {"text": "abab", "found": True}


def test_in_does_not_list_the_keys_that_a_tool_gives():
    def fields(record: dict[str, Value]) -> list[Value]:
        pytest.fail("The list was made.")

    machine = machine_for('$found = "a" in (%toy {"a": 1})', function=fields, gives_keys=True)
    assert machine.run() is None and machine.registers == {"found": True}


@pytest.mark.parametrize("name", ["toy", "trim"])
@pytest.mark.parametrize(
    ("shape", "declared", "goes_on"),
    [
        ("", {}, False),
        ("", {"safe": True}, True),
        ("", {"safe": {"from": ("text",)}}, True),
        ("as number", {"safe": {"from": ("text",)}}, False),
        ("as text", {"safe": {"from": ("words",)}}, False),
    ],
)
def test_the_scout_passes_only_a_tool_that_is_declared_safe(name, shape, declared, goes_on):
    machine = machine_for(f'$a = infer "one" {shape}\n$b = %{name} $a\n$c = infer "two"', name, **declared)
    assert reached(machine) == (["one", "two"] if goes_on else ["one"])


@pytest.mark.parametrize(("use", "prompts"), [('"x" in $b', ["one", "two"]), ("$b + 1", ["one"])])
def test_the_scout_knows_the_kind_that_a_tool_gives(use, prompts):
    assert reached(machine_for(f'$a = infer "one"\n$b = %toy $a\n$c = {use}\n$d = infer "two"', safe=True)) == prompts


@pytest.mark.parametrize(("name", "always_fails", "prompts"), [("toy", True, ["one"]), ("fail", False, ["one", "two"])])
def test_the_scout_stops_before_a_tool_that_always_fails(name, always_fails, prompts):
    source = f'$a = infer "one"\nif $a:\n$b = %{name} 1\nend\n$c = infer "two"'
    assert reached(machine_for(source, name, always_fails=always_fails)) == prompts


def test_turns_share_a_survey_only_if_the_block_reads_the_same(monkeypatch):
    surveys, block = [], Survey.block
    monkeypatch.setattr(Survey, "block", lambda *given: surveys.append(1) or block(*given))
    source = 'for each $n in [1, 1, 0, true, 1]:\n$a = infer "a $n"\nif $a:\n$b = 1 / $n\nend\n$b = infer "b $n"\nend'
    started = reached(machine_for(source))
    assert started == ["a 1", "b 1", "a 1", "b 1", "a 0", "a true", "a 1", "b 1"]
    assert len(surveys) == 4  # $b is unset on the first turn
