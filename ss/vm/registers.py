"""Registers, with copy-on-write: changing a list or record in place is never seen through another register.

Values are shared freely. One is changed in place only while a single holder refers to it, by Python's own count of
references, and is copied first otherwise. A stray reference can so cost a copy, but never a wrong value.
"""

from sys import getrefcount
from typing import Any

from ss import limits, values
from ss.diagnostics import Problem
from ss.values import Value


def _references(holder: Any, key: str | int) -> int:
    return getrefcount(holder[key])


_ALONE = _references([[]], 0)  # the count differs between versions of Python


class Registers(dict[str, Value]):
    """The variables of one scope. Reading a name that a skill lacks falls back to its file's top level."""

    __slots__ = ("outer",)

    def __init__(self, outer: "Registers | None" = None) -> None:
        self.outer = outer  # for a skill, its file's top-level registers

    def __missing__(self, name: str) -> Value:
        if self.outer is not None:
            return self.outer[name]
        hint = f"Give ${name} a starting value before the `if`, loop or `try` that sets it."
        raise Problem(f"${name} has no value here: the line that sets it has not run.", hint)

    def home(self, name: str) -> "Registers":
        """The scope that holds this name: this one, or else the top level."""
        return self if name in self or self.outer is None else self.outer

    def put(self, name: str, keys: list[Value], value: Value) -> None:
        """Set the part of a register at the path `keys`."""
        if not keys:
            self[name] = value
            return
        if name not in self:  # a skill changes its own copy of a top-level record
            self[name] = self[name]
        holder = self._own(name, keys[:-1])
        if isinstance(holder, dict):
            holder[values.to_text(keys[-1])] = value
        elif isinstance(holder, list):
            holder[values.position(holder, keys[-1])] = value
        else:
            title = f'Cannot set "{values.to_text(keys[-1])}" inside {values.describe(holder)}.'
            raise Problem(title, f"Only records and lists have parts. Start with ${name} = {{}}.")

    def append(self, name: str, keys: list[Value], item: Value) -> None:
        items = self.home(name)._own(name, keys)
        if not isinstance(items, list):
            hint = f"The list comes first: %append $list $item. To start one, write ${name} = []."
            raise Problem(f"%append adds to a list, but ${name} holds {values.describe(items)} there.", hint)
        if len(items) >= limits.LIST_LENGTH:
            raise values.too_long()
        items.append(item)

    def _own(self, name: str, keys: list[Value]) -> Value:
        """The part at `keys`, with every list and record on the way to it made this register's alone."""
        node = self._unshared(self, name)
        for key in keys:
            values.part(node, key)  # raises if there is none
            node = self._unshared(node, values.position(node, key) if isinstance(node, list) else values.to_text(key))
        return node

    def _unshared(self, holder: Any, key: str | int) -> Value:
        if _references(holder, key) > _ALONE:
            holder[key] = self.copy_of(holder[key])
        return holder[key]  # type: ignore[no-any-return]

    def copy_of(self, value: Value) -> Value:
        return value.copy() if isinstance(value, (list, dict)) else value

    def afford(self, *lists: Value) -> None:
        """Called before long work on these lists, which the scout's registers refuse."""
