"""The note in an edited workbook's zip comment, which says how far its saved results can be trusted.

A spreadsheet drops the comment when it saves the file, and by then it has worked everything out.
"""

import json
from contextlib import suppress
from typing import NamedTuple

_START = b"Strusky edited "


class Stamp(NamedTuple):
    calculated: bool  # the results that are left came from a spreadsheet, and are no placeholders
    stale_pivots: list[str]  # the sheets with a pivot table whose rows have changed

    def __bytes__(self) -> bytes:
        return _START + json.dumps({"version": 1, **self._asdict()}).encode()


def stamp_in(comment: bytes) -> Stamp | None:
    if comment.startswith(_START):
        with suppress(ValueError, TypeError, KeyError):
            found = json.loads(comment.removeprefix(_START))
            return Stamp(bool(found["calculated"]), [*found["stale_pivots"]])
    return None
