"""Registers, with copy-on-write: changing a list or record in place is never seen through another register.

Values are shared freely. One is changed in place only while a single holder refers to it, by Python's own count of
references, and is copied first otherwise. A stray reference can so cost a copy, but never a wrong value.
"""

import sys
from typing import Any, TypeVar

from ss.lang import limits, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value
from ss.vm.indexes import Indexes

V = TypeVar("V", bound=Value)


def _references(holder: Any, key: str | int) -> int:
    return sys.getrefcount(holder[key])


_ALONE = _references([[]], 0)  # the count differs between versions of Python


def _add_by_operator(holder: Any, key: Value, piece: str) -> None:
    """CPython's optimizer makes `+=` on a local variable grow a text in place, if nothing else refers to it."""
    text, holder[key] = holder[key], None
    text += piece
    holder[key] = text


def _add_by_c_api(holder: Any, key: Value, piece: str) -> None:
    """Call the C function that the optimizer would. It takes over one reference to the text, and gives one back."""
    from ctypes import byref, c_void_p, cast, py_object, pythonapi

    pythonapi.Py_IncRef(text := c_void_p(id(holder[key])))
    holder[key] = None
    pythonapi.PyUnicode_Append(byref(text), py_object(piece))
    holder[key] = cast(text, py_object).value
    pythonapi.Py_DecRef(text)


# Free-threaded Python has that optimizer only from 3.14 on. Before, each `+=` copies the whole text.
_add_text = _add_by_c_api if sys.version_info < (3, 14) and "free-threading" in sys.version else _add_by_operator


class Registers(dict[str, Value]):
    """The variables of one scope. Reading a name that a skill lacks falls back to its file's top level."""

    __slots__ = ("indexes", "outer")

    def __init__(self, outer: "Registers | None", indexes: Indexes) -> None:
        self.outer = outer  # for a skill, its file's top-level registers
        self.indexes = indexes

    def __missing__(self, name: str) -> Value:
        if self.outer is not None:
            return self.outer[name]
        hint = f"Give ${name} a starting value before the `if`, loop or `try` that sets it."
        raise Problem(f"${name} has no value here: the line that sets it has not run.", hint)

    def home(self, name: str) -> "Registers":
        """The scope that holds this name: this one, or else the top level."""
        return self if name in self or self.outer is None else self.outer

    def put(self, name: str, keys: list[Value], value: Value, loosely: bool = False) -> None:
        """Set the part of a register at the path `keys`. `loosely` finds the last whatever its case or spaces."""
        if not keys:
            self[name] = value
            return
        if name not in self:  # a skill changes its own copy of a top-level record
            self[name] = self[name]
        holder = self._own(name, keys[:-1])
        if isinstance(holder, dict):
            field = key if type(key := keys[-1]) is str else values.to_text(key)
            holder[(loosely and field not in holder and values.field_named(holder, field)) or field] = value
        elif isinstance(holder, list):
            holder[values.position(holder, keys[-1])] = value
        else:
            title = f'Cannot set "{values.to_text(keys[-1])}" inside {values.describe(holder)}.'
            raise Problem(title, f"Only records and lists have parts. Start with ${name} = {{}}.")

    def append(self, name: str, keys: list[Value], item: Value) -> None:
        items = self.home(name)._own(name, keys, grows=True)
        if not isinstance(items, list):
            hint = f"The list comes first: %append $list $item. To start one, write ${name} = []."
            raise Problem(f"%append adds to a list, but ${name} holds {values.describe(items)} there.", hint)
        if len(items) >= limits.LIST_LENGTH:
            raise values.too_long()
        items.append(item)

    def holds(self, name: str, keys: list[Value], kind: type) -> bool:
        """Whether a register of this scope has a value of this kind at `keys`, as `extend` and `lengthen` need."""
        node: Any = self.get(name)
        for key in keys:
            if isinstance(node, dict) and isinstance(key, (str, int)):
                node = node.get(values.to_text(key))
            else:
                node = (
                    node[key] if isinstance(node, list) and type(key) is int and -len(node) <= key < len(node) else None
                )
        return type(node) is kind

    def extend(self, name: str, keys: list[Value], *tails: Any) -> bool:
        """Do `$list = $list + tail` in place. False, with nothing changed, where that is an error."""
        if not all(isinstance(tail, list) for tail in tails):
            return False
        items: Any = self._own(name, keys, grows=True)
        if len(items) + sum(map(len, tails)) > limits.LIST_LENGTH:
            return False
        for tail in tails:
            items += tail
        return True

    def lengthen(self, name: str, keys: list[Value], piece: str) -> bool:
        """Do `$text = "$text piece"` in place. False, with nothing changed, where that is an error."""
        holder: Any = self._own(name, keys[:-1]) if keys else self
        key = name if not keys else values.to_text(keys[-1]) if isinstance(holder, dict) else keys[-1]
        if len(holder[key]) + len(piece) > limits.TEXT_LENGTH:
            return False
        _add_text(holder, key, piece)
        return True

    def _own(self, name: str, keys: list[Value], grows: bool = False) -> Value:
        """The part at `keys`, with every list and record on the way to it made this register's alone.

        `grows` says that the part will only be added to, so that its index stays true.
        """
        node: Any = self._unshared(self, name)
        for key in keys:
            values.part(node, key)  # raises if there is none
            self.indexes.pop(id(node), None)
            field = values.field_named(node, values.to_text(key)) if isinstance(node, dict) else None
            node = self._unshared(node, values.position(node, key) if field is None else field)
        if not grows:
            self.indexes.pop(id(node), None)
        return node  # type: ignore[no-any-return]

    def _unshared(self, holder: Any, key: str | int) -> Value:
        if _references(holder, key) > _ALONE + (id(holder[key]) in self.indexes):
            value = self.afford(holder[key])
            holder[key] = value.copy() if isinstance(value, (list, dict)) else value
        return holder[key]  # type: ignore[no-any-return]

    def afford(self, value: V) -> V:
        """Give a value that is about to be copied or searched whole. The scout's registers refuse a long one."""
        return value
