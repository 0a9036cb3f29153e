"""Which of the running loops an argument changes with. It tells a name made from an item from a fixed name.

A value varies with a loop if it is computed from that loop's item, from an answer got in that turn, or from its own
value in the turn before. Choosing between fixed values with `if` does not make one vary.
"""

from collections.abc import Iterator
from typing import TypeAlias

from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.vm.flow import loop_foot
from ss.vm.frames import Frame, Loop, State
from ss.vm.steps import Steps

Slot: TypeAlias = tuple[str, object]  # a register and one of its fields, or None for all of it


class Variation:
    def __init__(self, steps: Steps) -> None:
        self._code = steps.code
        self._known: dict[object, bool] = {}

    def loops(self, state: State, parameter: str) -> Iterator[tuple[object, Loop]]:
        """The loops, outermost first, with which this argument of the waiting call varies, each with its place."""
        stack = tuple((frame.routine, frame.at) for frame in state.frames)
        for depth, frame in enumerate(state.frames):
            for loop in frame.loops:
                if (key := (stack, depth, loop.start, parameter)) not in self._known:
                    self._known[key] = self._varies(state.frames[depth:], loop, parameter)
                if self._known[key]:
                    yield (stack[:depth], loop.start), loop

    def _varies(self, frames: list[Frame], loop: Loop, parameter: str) -> bool:
        first, varying = loop.start + 1, set[Slot]()
        for frame in frames:
            code = self._code[frame.routine]
            end = loop_foot(code, loop.start) if frame is frames[0] else len(code)
            if frame is frames[0] and isinstance(foot := code[end], ins.LoopTurn) and foot.name:
                varying.add((foot.name, None))
            while len(varying) < len(varying := varying | self._after(code, first, end, varying, exactly=False)):
                pass
            varying = self._after(code, first, frame.at, varying, exactly=True)
            if not isinstance(call := code[frame.at], ins.Invoke | ins.Use):
                return False
            given = {name for name, value in call.arguments.items() if _reads(value, varying)}
            varying = {slot for slot in varying if slot[0] not in call.arguments} | {(name, None) for name in given}
            first = 0
        return parameter in given

    def _after(self, code: list[ins.Instruction], first: int, end: int, before: set[Slot], exactly: bool) -> set[Slot]:
        """What varies after these instructions. With `exactly`, a fixed value that is sure to be set clears a slot."""
        varying, skippable = set(before), first
        for at, each in enumerate(code[first:end], first):
            if isinstance(each, ins.Jump | ins.Branch | ins.SkipIfSet) and each.to <= end:
                skippable = max(skippable, each.to)
            if not (found := self._sets(code, at, varying)):
                continue
            if found[1]:
                varying.add(found[0])
            elif exactly and at >= skippable and each.handler == code[end].handler and isinstance(each, ins.Set):
                varying -= set() if each.target.path else {slot for slot in varying if slot[0] == each.target.name}
        return varying

    def _sets(self, code: list[ins.Instruction], at: int, varying: set[Slot]) -> tuple[Slot, bool] | None:
        """The slot that an instruction sets, and whether its new value varies."""
        match each := code[at]:
            case ins.Set() | ins.Append():
                slot = _slot(each.target)
                return slot, isinstance(each, ins.Append) or _reads(each.value, varying | {slot})
            case ins.LoopStart(items=items) if items and isinstance(foot := code[loop_foot(code, at)], ins.LoopTurn):
                return (foot.name or "", None), _reads(items, varying)
            case ins.Ask() | ins.Use() | ins.Invoke():
                return (each.result, None), self._gives_varying(each, varying, set())
        return None

    def _gives_varying(self, each: ins.Instruction, varying: set[Slot], entered: set[object]) -> bool:
        if isinstance(each, ins.Ask) or (isinstance(each, ins.Use) and each.tool.access.scout != "peek"):
            return True
        if isinstance(each, ins.Set | ins.Return):
            return _reads(each.value, varying)
        if isinstance(each, ins.Invoke) and each.routine not in entered:
            entered.add(each.routine)
            if any(self._gives_varying(inner, varying, entered) for inner in self._code[each.routine]):
                return True
        return isinstance(each, ins.Use | ins.Invoke) and any(_reads(one, varying) for one in each.arguments.values())


def _slot(place: op.Register | op.Mention) -> Slot:
    if isinstance(place, op.Mention):
        return place.name, place.trail[0]
    return place.name, key.value if place.path and isinstance(key := place.path[0], op.Constant) else None


def _reads(value: op.Expr, varying: set[Slot]) -> bool:
    read = map(_slot, op.readers(value))
    return any(
        name == other and (None in (field, part) or field == part) for name, field in read for other, part in varying
    )
