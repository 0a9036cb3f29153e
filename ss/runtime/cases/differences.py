"""How a program's results differ from those that were kept, in plain words."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ss.formats.tables.display import readable
from ss.lang import values
from ss.lang.diagnostics import Problem, counted, shorten
from ss.runtime.cases.store import Results
from ss.runtime.preview.tables import Rows, columns_of, names, rows_of

_MOST = 10  # differences that are told for one file, or for the output


def differences(kept: Results, now: Results) -> Iterator[str]:
    yield from _told("The output", _of_items(kept.printed, now.printed, "line"))
    for path in {**kept.files, **now.files}:
        if path not in now.files or path not in kept.files:
            yield f"{path} is {'no longer' if path in kept.files else 'now'} written."
        else:
            yield from _told(path, _of_values(_whole(kept.files[path]), _whole(now.files[path])))
    yield from _told("What is sent or remembered", _of_items(kept.sent, now.sent, "call"))


def _whole(writes: list[Any]) -> Any:
    return writes if writes[1:] else writes[0]


def _told(place: str, found: Iterator[str]) -> Iterator[str]:
    yield from (f"{place}: {each}" for each in islice(found, _MOST))
    if more := sum(1 for _ in found):
        yield f"{place}: {counted(more, 'more difference')}."


def _brief(value: Any) -> str:
    text = shorten(" ↵ ".join(readable(value).split("\n")), 160)
    return f'"{text}"' if isinstance(value, str) else text or "blank"


def _of_values(kept: Any, now: Any) -> Iterator[str]:
    if values.to_json(kept) == values.to_json(now):
        return
    if (old := rows_of(kept)) is not None and (new := rows_of(now)) is not None:
        yield from _of_tables(old, new)
    elif isinstance(kept, dict) and isinstance(now, dict) and [*kept] == [*now]:
        yield from (f"in {name}, {each}" for name in kept for each in _of_values(kept[name], now[name]))
    elif isinstance(kept, dict) and isinstance(now, dict):
        yield f"it had {names([*kept] or ['nothing'])}, and now has {names([*now] or ['nothing'])}."
    elif isinstance(kept, list) and isinstance(now, list):
        yield from _of_items(kept, now, "item")
    elif isinstance(kept, str) and isinstance(now, str) and "\n" in kept + now:
        yield from _of_items(kept.split("\n"), now.split("\n"), "line")
    else:
        yield f"it was {_brief(kept)}, and is now {_brief(now)}."


def _of_tables(kept: Rows, now: Rows) -> Iterator[str]:
    old, new = columns_of(kept), columns_of(now)
    shared = [name for name in old if name in new] if kept and now else old or new
    if gone := [name for name in old if name not in shared]:
        yield f"the {'columns' if gone[1:] else 'column'} {names(gone)} {'are' if gone[1:] else 'is'} gone."
    if added := [name for name in new if name not in shared]:
        yield f"the {'columns' if added[1:] else 'column'} {names(added)} {'are' if added[1:] else 'is'} new."
    if kept and now and shared != [name for name in new if name in shared]:
        yield "the columns are in another order."
    before, after = ([{name: row.get(name) for name in shared} for row in rows] for rows in (kept, now))
    yield from _of_items(before, after, "row")


def _of_items(kept: list[Any], now: list[Any], noun: str) -> Iterator[str]:
    """An item that is on both sides is no difference. The others are paired if they are as many."""
    old, new = ([*map(values.to_json, each)] for each in (kept, now))
    gone, added = _unmatched(old, new), _unmatched(new, old)
    if old != new and not (gone or added):
        yield f"the same {noun}s are in another order."
    elif len(gone) == len(added):
        yield from (
            said for a, b in zip(gone, added, strict=True) for said in _changed(kept[a], now[b], f"{noun} {b + 1:,}")
        )
    else:
        yield f"there {'was' if len(kept) == 1 else 'were'} {counted(len(kept), noun)}, and now {len(now):,}."
        yield from (f"{noun} {at + 1:,} is gone: {_brief(kept[at])}" for at in gone)
        yield from (f"{noun} {at + 1:,} is new: {_brief(now[at])}" for at in added)


def _unmatched(items: list[str], others: list[str]) -> list[int]:
    """Of equal items, those that have kept their place are matched first."""
    moved = [at for at, each in enumerate(items) if others[at : at + 1] != [each]]
    spare, found = Counter(each for at, each in enumerate(others) if items[at : at + 1] != [each]), []
    for at in moved:
        spare[items[at]] -= 1
        found += [at] if spare[items[at]] < 0 else []
    return found


def _changed(kept: Any, now: Any, place: str) -> Iterator[str]:
    if isinstance(kept, str) and isinstance(now, str) and kept[:2] == now[:2] and kept.startswith(("[{", '{"')):
        with suppress(ValueError, Problem):  # a table that was printed
            yield from [f"in {place}, {each}" for each in _of_values(values.from_json(kept), values.from_json(now))]
            return
    if isinstance(kept, dict) and isinstance(now, dict) and kept.keys() == now.keys():
        differing = [name for name in kept if values.to_json(kept[name]) != values.to_json(now[name])]
        label = next((f" ({name} {_brief(cell)})" for name, cell in now.items() if name not in differing), "")
        cells = (f"{name} was {_brief(kept[name])}, and is now {_brief(now[name])}" for name in differing)
        yield f"in {place}{label}, {'; '.join(cells) or 'the fields are in another order'}."
    else:
        yield f"{place} was {_brief(kept)}, and is now {_brief(now)}."
