"""Makes `in` quick for a long list that a register holds, also while the list grows.

An index keeps its list alive, so that no other can take its id. `Registers` allows for that one reference, and drops
the index before any change but an addition at the end.
"""

from collections import defaultdict
from collections.abc import Hashable
from sys import getrefcount

from ss import values
from ss.values import Value

_SHORTEST = 32


def _roughly(value: Value) -> Hashable:
    """The same for any two values that are equal. `==` itself cannot be a key: "7" and "07" both equal 7."""
    if isinstance(value, list):
        return tuple(map(_roughly, value))
    if isinstance(value, dict):
        return frozenset((name, _roughly(each)) for name, each in value.items())
    return value if (number := values.as_amount(value)) is None else number


class _Index:
    def __init__(self, items: list[Value]) -> None:
        self.items, self.done = items, 0
        self.places: dict[Hashable, list[int]] = defaultdict(list)

    def references(self) -> int:
        return getrefcount(self.items)


_ORPHANED = _Index([]).references()


class Indexes(dict[int, _Index]):
    """One run's indexes, by the id of their list."""

    _next_sweep = 8

    def finds(self, item: Value, whole: Value) -> bool:
        if not isinstance(whole, list) or len(whole) < _SHORTEST:
            return values.contains(whole, item)
        index = self.get(id(whole)) or self._new(whole)
        for at in range(index.done, len(whole)):
            if isinstance(whole[at], (list, dict)):
                values.check_size(whole[at])
            index.places[_roughly(whole[at])].append(at)
            index.done = at + 1
        if isinstance(item, (list, dict)):
            values.check_size(item)
        return any(values.contains([whole[at]], item) for at in index.places.get(_roughly(item), ()))

    def _new(self, items: list[Value]) -> _Index:
        if len(self) >= self._next_sweep:
            for key in [key for key, index in self.items() if index.references() <= _ORPHANED]:
                del self[key]
            self._next_sweep = 2 * len(self) + 8
        self[id(items)] = index = _Index(items)
        return index
