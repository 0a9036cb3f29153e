"""Refuses a write whose name comes from an item's data, if another item has written a file of that name."""

import os
from contextlib import suppress
from typing import NamedTuple

from ss.formats.xlsx.addresses import sheet_name
from ss.lang import values
from ss.lang.diagnostics import Problem, shorten
from ss.lang.effects import UseTool
from ss.lang.values import Value
from ss.runtime.journal.entries import EffectRequest
from ss.stdlib.files.folder import Files
from ss.vm.frames import Loop
from ss.vm.machine import Machine
from ss.vm.variation import Variation

_HINT = (
    "Put something in the name that differs for each item, such as its number. To collect them in one file, use "
    "%append_to_file.\nIf the later one should replace the earlier, add replace=true."
)


class _Turn(NamedTuple):
    place: object
    loop: Loop
    number: int

    @property
    def item(self) -> Value:
        return self.loop.items[self.number - 1] if self.loop.items else None

    def __str__(self) -> str:
        if self.loop.items is None:
            return f"turn {self.number:,}"
        return f"item {self.number:,} ({shorten(values.to_text(self.item), 70)})"


class _Written(NamedTuple):
    path: str
    turns: list[_Turn]  # of the loops that its name varies with
    request: str  # its digest


class Collisions:
    """Follows the VM's calls. A resumed run passes its journaled calls through here too."""

    def __init__(self, machine: Machine, files: Files) -> None:
        self._machine, self._files = machine, files
        self._variation = Variation(machine.steps)
        self._written: dict[str, dict[str, _Written]] = {}  # by file, and by sheet if only one was written
        self._read_in: dict[str, list[tuple[Loop, int]]] = {}

    def check(self, request: EffectRequest) -> None:
        """Raise Problem if this call would replace what another item wrote."""
        call = request.effect
        if not (self._written and isinstance(call, UseTool) and call.tool.access.overwrites):
            return
        earlier = self._written.get(key := self._key(call), {}).get(_sheet(call))
        if not earlier or earlier.request == request.digest or call.arguments.get("replace") is True:
            return
        if not (turns := self._turns(call)) or _same_item(earlier.turns, turns):
            return
        if any(loop is turns[-1].loop and number == turns[-1].number for loop, number in self._read_in.get(key, ())):
            return  # this item has read the file, so it builds on it
        with suppress(OSError):  # it has been moved away, or this disk tells capitals apart
            if self._files.locate(earlier.path).samefile(self._files.locate(call.path or "")):
                first, second = (", ".join(map(str, each)) for each in (earlier.turns, turns))
                line = earlier.turns[-1].loop.span.line
                first += "" if line == turns[-1].loop.span.line else f" of the loop on line {line}"
                same = f'sheet, "{call.part}" of {call.path}' if call.part else f"file name, {call.path}"
                title = f"Two items give the same {same}, so one would replace the other:"
                raise Problem(f"{title}\n  first {first}\n  then {second}", _HINT)

    def note(self, request: EffectRequest) -> None:
        """Take note of a call that has been made."""
        if not isinstance(call := request.effect, UseTool):
            return
        access = call.tool.access
        if access.overwrites and (turns := self._turns(call)):
            written = self._written.setdefault(self._key(call), {})
            written[_sheet(call)] = _Written(call.path or "", turns, request.digest)
        elif access.reads == "files" and not access.names_only and (key := self._key(call)) in self._written:
            self._read_in[key] = [(loop, loop.turns) for frame in self._machine.state.frames for loop in frame.loops]

    def _key(self, call: UseTool) -> str:
        try:
            return os.fspath(self._files.bounds.resolve(call.path or "")).casefold()
        except ValueError:  # no file has such a name
            return ""

    def _turns(self, call: UseTool) -> list[_Turn]:
        access, state = call.tool.access, self._machine.state
        names = (access.through, access.part) if call.part else (access.through,)
        loops = {id(loop): (place, loop) for name in names for place, loop in self._variation.loops(state, name)}
        nested = [id(loop) for frame in state.frames for loop in frame.loops]
        return [_Turn(place, loop, loop.turns) for place, loop in (loops[each] for each in nested if each in loops)]


def _sheet(call: UseTool) -> str:
    return sheet_name(call.part).casefold() if call.part else ""


def _same_item(earlier: list[_Turn], later: list[_Turn]) -> bool:
    """Within one loop, the turn says. A second pass may rewrite its items' files, also after changing a few fields."""
    shared = [(one, other) for one in earlier for other in later if one.loop is other.loop]
    if any(one.number != other.number for one, other in shared):
        return False
    one, other = earlier[-1], later[-1]
    if any(one is mine or other is theirs for mine, theirs in shared) or one[::2] == other[::2]:
        return True
    if isinstance(old := one.item, dict) and isinstance(new := other.item, dict):
        return 2 * sum(old[name] == new[name] for name in old.keys() & new.keys()) > min(len(old), len(new))
    return type(one.item) is not type(other.item) or one.item == other.item
