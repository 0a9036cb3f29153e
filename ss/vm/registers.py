"""Registers, with copy-on-write: changing a list or record in place is never seen through another register.

Values are shared freely and copied on the first change. The copy is then *owned* by its register and changed in
place, until the program reads it into somewhere else and so releases it.
"""

from typing import Any

from ss import limits, values
from ss.diagnostics import Problem
from ss.values import Value


class Registers(dict[str, Value]):
    """The variables of one scope. Reading a name that a skill lacks falls back to its file's top level."""

    __slots__ = ("outer", "owned")

    def __init__(self, outer: "Registers | None" = None) -> None:
        self.outer = outer  # for a skill, its file's top-level registers
        self.owned: dict[str, dict[int, Value]] = {}  # by register, then by id()

    def __missing__(self, name: str) -> Value:
        if self.outer is not None:
            return self.outer[name]
        hint = f"Give ${name} a starting value before the `if`, loop or `try` that sets it."
        raise Problem(f"${name} has no value here: the line that sets it has not run.", hint)

    def home(self, name: str) -> "Registers":
        """The scope that holds this name: this one, or else the top level."""
        return self if name in self or self.outer is None else self.outer

    def release(self, name: str) -> None:
        """Give up ownership of a register's value, so that its next change copies it first."""
        self.home(name).owned.pop(name, None)

    def release_parts(self, name: str) -> None:
        """Give up ownership of all but the outermost list or record, since a part of it was read out."""
        home = self.home(name)
        if id(whole := home[name]) in home.owned.get(name, ()):
            home.owned[name] = {id(whole): whole}

    def put(self, name: str, keys: list[Value], value: Value) -> None:
        """Set the part of a register at the path `keys`."""
        if name not in self:  # a skill changes its own copy of a top-level record
            self.release(name)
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
        node: Any = self[name]
        if id(node) not in (owned := self.owned.get(name, {})):
            node = self[name] = self.copy_of(node)
            owned = self.owned[name] = {id(node): node}
        for key in keys:
            child = values.part(node, key)
            if id(child) not in owned:
                child = self.copy_of(child)
                node[values.to_text(key) if isinstance(node, dict) else values.position(node, key)] = child
                owned[id(child)] = child
            node = child
        return node  # type: ignore[no-any-return]

    def copy_of(self, value: Value) -> Value:
        return value.copy() if isinstance(value, (list, dict)) else value
