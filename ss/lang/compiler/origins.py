"""Traces a value back to the lines that may have made it, through registers, lists, fields, skills and pure tools.

It ignores the order of the lines, so a register that is set in several places has the origins of them all.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins

Routine: TypeAlias = tuple[int, str]  # a file's top level has no name
Keys: TypeAlias = tuple[str, ...]
Maker: TypeAlias = op.Expr | op.Mention | ins.Use | ins.Ask | ins.TakeInput | None  # None: set before this program

ANY = "*"  # a field whose name is not typed
_DEEPEST = 4
_SETTINGS = ("text", "number", "yes/no")  # after a tool's first parameter, these say how it works, not on what


class Source(NamedTuple):
    """A value, or the part of it at `keys`. Lists are looked through."""

    maker: Maker
    routine: Routine
    keys: Keys = ()
    in_list: bool = False
    in_row: bool = False  # it is a field of a record in a list
    may_end: bool = False  # its last key may be a file's ending, as in "$name.txt"


class Origins:
    def __init__(self, linked: ins.Linked) -> None:
        self.pure = linked.pure
        self.placed = [*_placed(linked)]
        self._set: dict[tuple[Routine, str], list[Source]] = defaultdict(list)  # here `keys` is the part that is set
        self._own: set[tuple[Routine, str]] = set()  # the parameters of skills
        returns: dict[Routine, list[Source]] = defaultdict(list)
        loops: list[op.Expr | None] = []
        for routine, each in self.placed:
            if isinstance(each, ins.Return):
                returns[routine].append(Source(each.value, routine))
        for routine, each in self.placed:
            match each:
                case ins.Set() | ins.Append():
                    made = Source(each.value, routine, _keys(each.target), isinstance(each, ins.Append))
                    self._set[routine, each.target.name].append(made)
                    if isinstance(each, ins.Append) and routine[1]:  # a skill may add to a top-level list
                        self._set[(routine[0], ""), each.target.name].append(made)
                case ins.LoopStart():
                    loops.append(each.items)
                case ins.LoopTurn() if (items := loops.pop()) and each.name:
                    self._set[routine, each.name].append(Source(items, routine))
                case ins.Use() | ins.Ask():
                    self._set[routine, each.result].append(Source(each, routine))
                case ins.TakeInput():
                    self._set[routine, each.name].append(Source(each, routine))
                case ins.Default():
                    self._set[routine, each.name].append(Source(each.value, routine))
                case ins.Invoke():
                    self._set[routine, each.result] += returns[each.routine]
                    for name, value in each.arguments.items():
                        self._set[each.routine, name].append(Source(value, routine))
                        self._own.add((each.routine, name))

    def makers(self, start: Source) -> Iterator[Source]:
        """Where the trail ends: at what is typed, joined, made by a tool of texts, or got from outside."""
        pending, seen = [start], set[object]()
        while pending:
            if (key := (id((source := pending.pop()).maker), *source[1:])) not in seen:
                seen.add(key)
                if (before := self.before(source)) is None:
                    yield source
                pending += before or ()

    def before(self, source: Source) -> list[Source] | None:
        """One step back, or None where the trail ends."""
        match node := source.maker:
            case op.Register() | op.Mention():
                return self._held(node.name, source._replace(keys=(*_keys(node), *source.keys)[:_DEEPEST]))
            case op.ListOf():
                return [source._replace(maker=each, in_list=True) for each in node.items]
            case op.RecordOf():
                keys, in_row = source.keys, source.in_list or source.in_row
                inside = (each for key, each in node.fields if keys and _fit(_key(key) or ANY, keys[0]))
                return [Source(each, source.routine, keys[1:], False, in_row) for each in inside]
            case op.Binary(operator="+" | "and" | "or"):
                return [source._replace(maker=node.left), source._replace(maker=node.right)]
            case op.Where():
                return [source._replace(maker=node.items)]
            case op.CallExpr() if self.pure[node.tool].returns not in _SETTINGS:
                named = [key for _, each in node.named[1:] if (key := _key(each)) and key != ANY] or [ANY]
                parts = [source.keys] if source.keys else [(), *((key,) for key in named)]  # as %column takes one
                return [source._replace(maker=each, keys=keys) for each in self.worked_on(node) for keys in parts]
        return None

    def worked_on(self, call: op.CallExpr) -> list[op.Expr]:
        """The arguments whose contents may be in a pure tool's result."""
        params, given = self.pure[call.tool].params, dict(call.named)
        others = (given[each.name] for each in params[1:] if each.name in given and each.kind not in _SETTINGS)
        is_typed = (op.Constant, op.ListOf) if self.pure[call.tool].returns != "text" else op.Constant
        first = [given[each.name] for each in params[:1] if each.name in given]
        return first + [each for each in others if not isinstance(each, is_typed)]

    def _held(self, name: str, wanted: Source) -> list[Source]:
        own, top = (wanted.routine, name), ((wanted.routine[0], ""), name)
        found = self._set.get(own, [])
        if own != top and own not in self._own and not any(not (each.keys or each.in_list) for each in found):
            found = found + self._set.get(top, [])
        return [
            each._replace(
                keys=wanted.keys[len(each.keys) :],
                in_list=each.in_list or (wanted.in_list and not each.keys),
                in_row=wanted.in_row or (wanted.in_list and bool(each.keys)),
                may_end=wanted.may_end,
            )
            for each in found or [Source(None, wanted.routine)]
            if len(each.keys) <= len(wanted.keys) and all(map(_fit, each.keys, wanted.keys))
        ]


def _placed(linked: ins.Linked) -> Iterator[tuple[Routine, ins.Instruction]]:
    module = 0
    for each in linked.main:
        module = each.module if isinstance(each, ins.Enter) else module
        yield (module, ""), each
    yield from ((routine, each) for routine, code in linked.routines.items() for each in code)


def _keys(place: op.Register | op.Mention) -> Keys:
    if isinstance(place, op.Mention):
        return tuple(_spoken(step) for step in place.trail if isinstance(step, str))
    return tuple(key for step in place.path if (key := _key(step)))


def _key(step: op.Expr) -> str:
    """A field's name, or nothing for a position in a list. The linker's own registers hold positions."""
    if isinstance(step, op.Constant):
        return _spoken(step.value) if isinstance(step.value, str) else ""
    return "" if isinstance(step, op.Register) and step.name.startswith("#") else ANY


def _spoken(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _fit(one: str, other: str) -> bool:
    return one == other or ANY in (one, other)
