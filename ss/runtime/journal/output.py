"""What a run printed, read from its journal."""

import json

from ss.lang import values
from ss.lang.masking import mask
from ss.runtime.journal.runs import Run

_KINDS = {"%print": "out", "%log": "note", "%alert": "note"}
_PRINTED = f"FROM calls WHERE state = 'done' AND tool IN ({', '.join('?' * len(_KINDS))})"


def count_lines(run: Run) -> int:
    [[count]] = run.rows(f"SELECT count(*) {_PRINTED}", *_KINDS)
    return int(count)


def last_lines(run: Run, most: int) -> list[tuple[str, str]]:
    """The kind and text of each, in order. A line is never printed early, so that is the order of the rows.

    A `most` of -1 gives them all.
    """
    rows = [*run.rows(f"SELECT tool, request {_PRINTED} ORDER BY rowid DESC LIMIT {most:d}", *_KINDS)]
    lines = []
    for tool, request in reversed(rows):
        asked = json.loads(request)
        if "shortened" in asked:
            lines.append((_KINDS[tool], mask(_start_of(asked["shortened"])) + "…"))
            lines.append(("note", f"That is only the start of a long text. For all of it: strusky replay {run.id}"))
        else:
            lines.append((_KINDS[tool], mask(values.to_text(next(iter(asked.values()))))))
    return lines


def _start_of(shortened: str) -> str:
    """The start of a printed value, from JSON that was cut anywhere, perhaps inside an escape."""
    start = shortened.removeprefix('{"value": ')
    for end in range(len(start), len(start) - len("\\u0000"), -1) if start.startswith('"') else ():
        try:
            return str(json.loads(start[:end] + '"'))
        except ValueError:
            continue
    return start
