"""Makes `in` quick for a long list that a register holds, also while the list grows.

An index keeps its list alive, so that no other can take its id. `Registers` allows for that one reference, and drops
the index before any change but an addition at the end.
"""

from collections import defaultdict
from collections.abc import Hashable
from sys import getrefcount

from ss.lang import dates, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_SHORTEST, _SEARCHES = 32, 3


def _key(value: Value) -> Hashable:
    """Raises Problem for a value that is too deep, or holds an amount that could be two."""
    if isinstance(value, (list, dict)):
        values.check_size(value)
    return _roughly(value)


def _roughly(value: Value) -> Hashable:
    """The same for any two values that are equal. `==` itself cannot be a key: "7" and "07" both equal 7."""
    if isinstance(value, list):
        return tuple(map(_roughly, value))
    if isinstance(value, dict):
        return frozenset((name, _roughly(each)) for name, each in value.items())
    if isinstance(value, str) and (found := dates.moment(value)):
        return found.day
    is_number = values.as_number(value) is not None or values.as_money(value)
    return values.to_number(value) if is_number else value


class _Index:
    def __init__(self, items: list[Value]) -> None:
        self.items = items
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        self._done = self._searched = 0
        self._usable = True

    def references(self) -> int:
        return getrefcount(self.items)

    def finds(self, item: Value) -> bool:
        """It searches item by item until that has cost more than an index would."""
        items = self.items
        if self._usable and (self._done or self._searched > _SEARCHES * len(items)):
            try:
                for at in range(self._done, len(items)):
                    self._places[_key(items[at])].append(at)
                    self._done = at + 1
                places = self._places.get(_key(item), ())
            except Problem:  # only a search can tell whether it matters here
                self._usable = self._done == len(items)
            else:
                return any(values.contains([items[at]], item) for at in places)
        for start in range(0, len(items), _SHORTEST):
            self._searched += _SHORTEST
            if values.contains(items[start : start + _SHORTEST], item):
                return True
        return False


_ORPHANED = _Index([]).references()


class Indexes(dict[int, _Index]):
    """One run's indexes, by the id of their list."""

    _next_sweep = 8

    def finds(self, item: Value, whole: Value) -> bool:
        if not isinstance(whole, list) or len(whole) < _SHORTEST:
            return values.contains(whole, item)
        return (self.get(id(whole)) or self._new(whole)).finds(item)

    def _new(self, items: list[Value]) -> _Index:
        if len(self) >= self._next_sweep:
            for key in [key for key, index in self.items() if index.references() <= _ORPHANED]:
                del self[key]
            self._next_sweep = 2 * len(self) + 8
        self[id(items)] = index = _Index(items)
        return index
