"""Makes `in` quick for a long list that a register holds, also while the list grows.

An index keeps its list alive, so that no other can take its id. `Registers` allows for that one reference, and drops
the index before any change but an addition at the end.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable
from sys import getrefcount

from ss.lang import dates, values
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_SHORTEST, _SEARCHES = 32, 3


def _keys(value: Value, sought: bool = False) -> Collection[Hashable]:
    """Where a value is filed, or is sought. Two that are equal meet under one of them.

    Raises Problem for a value that is too deep, or holds what could be read in two ways.
    """
    if isinstance(value, (list, dict)):
        values.check_size(value)
    elif isinstance(value, str):
        if not (kind := values.text_kind(value)):
            return (value,)
        if kind == "date":
            return {key for each in dates.readings(value).values() for key in _date_keys(each, sought)}
        return value, _roughly(value)
    return (_roughly(value),)


def _date_keys(moment: dates.Moment, sought: bool) -> list[Hashable]:
    """A day equals each time in it, but the times of one day are kept apart."""
    day, within = ("day", moment.day), ("within", moment.day)
    if moment.time is None:
        return [day, within] if sought else [day]
    return [day if sought else within, (moment.day, moment.time.replace(tzinfo=None)), ("instant", moment.seconds)]


def _roughly(value: Value) -> Hashable:
    """The same for any two values that are equal. `==` itself cannot be a key: "7" and "07" both equal 7."""
    if isinstance(value, list):
        return tuple(map(_roughly, value))
    if isinstance(value, dict):
        return frozenset((name, _roughly(each)) for name, each in value.items())
    if not isinstance(value, str) or not (kind := values.text_kind(value)):
        return value
    if kind != "date" or not (found := dates.moment(value)):
        return values.to_number(value)
    if found.time and found.time.utcoffset():
        raise Problem("In another zone, this time may fall on another day.")
    return found.day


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
                    for key in _keys(items[at]):
                        self._places[key].append(at)
                    self._done = at + 1
                keys = _keys(item, sought=True)
            except Problem:  # only a search can tell whether it matters here
                self._usable = self._done == len(items)
            else:
                return any(values.is_among([items[at]], item) for key in keys for at in self._places.get(key, ()))
        for start in range(0, len(items), _SHORTEST):
            self._searched += _SHORTEST
            if values.is_among(items[start : start + _SHORTEST], item):
                return True
        return False


_ORPHANED = _Index([]).references()


class Indexes(dict[int, _Index]):
    """One run's indexes, by the id of their list."""

    _next_sweep = 8

    def finds(self, item: Value, whole: Value, table: str = "$rows", column: str = "") -> bool:
        if not isinstance(whole, list) or len(whole) < _SHORTEST:
            return values.contains(whole, item, table, column)
        values.refuse_table(whole, item, table, column)
        return (self.get(id(whole)) or self._new(whole)).finds(item)

    def _new(self, items: list[Value]) -> _Index:
        if len(self) >= self._next_sweep:
            for key in [key for key, index in self.items() if index.references() <= _ORPHANED]:
                del self[key]
            self._next_sweep = 2 * len(self) + 8
        self[id(items)] = index = _Index(items)
        return index
