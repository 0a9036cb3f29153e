"""Compiles a hot loop, one that has turned many times, into one function, if its lines never leave the VM.

The function does whole turns, with the registers that it can in variables, and puts the frame back as data before it
returns. It never raises a Problem: it stops before the line that fails, and that line's own step fails again.
"""

from collections.abc import Callable
from typing import TypeAlias

from ss.lang.compiler import instructions as ins
from ss.lang.compiler.growth import added_to
from ss.vm.flow import names_in
from ss.vm.frames import Loop, State
from ss.vm.registers import Registers
from ss.vm.source import Source, Tools

# It gives the instruction to go on with, or None to go on at the loop's foot.
Turns: TypeAlias = Callable[[State, Registers, Loop], int | None]
_Inline: TypeAlias = ins.Set | ins.Append | ins.Branch | ins.Jump

_AT_ONCE = 512
_LONGEST = 500  # instructions


def joined(tools: Tools, code: list[ins.Instruction], foot: int, registers: Registers) -> Turns | None:
    """The function for the loop whose LoopTurn is at `foot`, given the registers as they are now."""
    turn = code[foot]
    assert isinstance(turn, ins.LoopTurn)
    body = [each for each in code[turn.to : foot] if isinstance(each, _Inline)]
    if len(body) < foot - turn.to or len(body) > _LONGEST:
        return None
    held = {name: f"v{number}" for number, name in enumerate(_holdable(body, turn.name, registers))}
    source = Source(tools, held)
    places = {variable: f"r[{source.bound(name)}]" for name, variable in held.items()}
    item = turn.name and (held.get(turn.name) or f"r[{source.bound(turn.name)}]")
    turns = f"loop.items[start : start + min(state.fuel - 1, {_AT_ONCE})]" if item else "range(state.fuel - 1)"
    function: Turns = source.function(
        "state, r, loop",
        [
            f"if not r.keys() >= {source.bound(held.keys())}: return None",
            *(f"{variable} = {place}" for variable, place in places.items()),
            "turns = start = loop.turns",
            "try:",
            f" for turns, {item or '_'} in enumerate({turns}, start + 1):",
            *(f"  {line}" for line in _turn(source, body, turn.to) or ["pass"]),
            "except Problem: return at",
            "finally:",
            " loop.turns, state.fuel = turns, state.fuel - (turns - start)",
            *(f" {place} = {variable}" for variable, place in places.items()),
        ],
    )
    return function


def _holdable(body: list[_Inline], item: str | None, registers: Registers) -> list[str]:
    """This scope's own registers that the loop uses, but for those that it changes in place."""
    used, in_place = {item, *names_in(*body)}, set()
    for each in body:
        if isinstance(each, (ins.Set, ins.Append)):
            grows = added_to(each.target, each.value) and isinstance(registers.get(each.target.name), (str, list))
            if isinstance(each, ins.Append) or each.target.path or grows:
                in_place.add(each.target.name)
    return [name for name in registers if name in used and name not in in_place]


def _turn(source: Source, body: list[_Inline], top: int) -> list[str]:
    """Every jump in a turn goes forwards, so `at` says which lines are to be skipped."""
    foot, lines, skipping_to = top + len(body), [], 0
    for at, each in enumerate(body, top):
        if isinstance(each, (ins.Set, ins.Append)):
            own = source.change(each)
        else:
            go = f"return {each.to}" if each.to > foot else f"at = {each.to}"
            own = [f"if not {source.value(each.condition)}: {go}" if isinstance(each, ins.Branch) else go]
        own = [f"at = {at}", *own]
        lines += [f"if at <= {at}:", *(f" {line}" for line in own)] if at < skipping_to else own
        if isinstance(each, (ins.Branch, ins.Jump)) and each.to <= foot:
            skipping_to = max(skipping_to, each.to)
    return lines
