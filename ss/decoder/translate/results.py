"""A result never takes over a table's name while later lines still need the table."""

import re

from ss.decoder.line import LooseLine
from ss.decoder.pieces import words_of
from ss.decoder.refusals import Reading
from ss.decoder.scope import RESULT
from ss.lang import opcodes as op

_SUM_UP = ("totals", "pivot", "count", "group", "column")


def keeping_names(reading: Reading, line: LooseLine) -> Reading:
    """The reading with its summary in `it`, if that would have replaced the table that it sums up."""
    last = reading[-1]
    name = op.register_set(last) if op.target_of(last) else None
    if (
        not name
        or name not in line.scope.tables
        or name not in (each for one in reading for each in op.registers_read(one))
    ):
        return reading
    sums_up = _sums_up(last.value if isinstance(last, op.Assign) else last)
    if not sums_up and line.scope.known(last.value if isinstance(last, op.Assign) else last).kind in ("list", "any"):
        return reading
    said = re.compile(rf"\b{' '.join(map(re.escape, words_of(name)))}\b")
    own = " ".join(words_of(line.source))
    is_asked = len(said.findall(own)) > 1 or name in line.marked or re.match(rf"{said.pattern} *=", line.source)
    if is_asked or not any(said.search(" ".join(words_of(each))) for each in line.below):
        return reading
    return *reading[:-1], last.but(target=op.Register(name=RESULT))


def _sums_up(rows: op.Node) -> bool:
    """Whether one of the steps that the rows go through turns them into a summary."""
    if isinstance(rows, op.Where):
        return _sums_up(rows.items)
    return isinstance(rows, op.Calling) and (rows.tool in _SUM_UP or any(map(_sums_up, rows.args[:1])))
