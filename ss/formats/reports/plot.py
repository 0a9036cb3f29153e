"""What a chart shows: a label for each row, and a series of numbers for each field."""

import datetime
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from ss.formats.reports.periods import Periods, periods_of
from ss.formats.tables.display import is_number, readable
from ss.lang import amounts, values
from ss.lang.diagnostics import Diagnostic, Problem, shorten
from ss.lang.values import Number, Value


class _Limits(NamedTuple):
    rows: int
    dated_rows: int  # an axis of dates can be read without a label on every row
    fields: int


_KINDS = {"bar": _Limits(100, 1_000, 10), "line": _Limits(100_000, 100_000, 10), "pie": _Limits(20, 20, 1)}
_LONGEST_TITLE = 200
_DATE = re.compile(r"[1-8]\d{3}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d[-+:.\dZ]*)?)?", re.ASCII)


class Series(NamedTuple):
    name: str
    numbers: list[Number | None]  # None is a gap


@dataclass
class Plot:
    kind: str
    title: str
    x: str
    labels: list[str]
    dates: list[datetime.datetime]  # empty unless every label is a date or a month
    numbers: list[Number]  # empty unless every label is a number
    series: list[Series]
    warnings: list[Diagnostic]
    by_period: bool = False  # there is a label for each month, quarter or week from the first to the last

    @property
    def description(self) -> str:
        """For those who cannot see the picture."""
        return self.title or f"A {self.kind} chart of {', '.join(each.name for each in self.series)} by {self.x}"


def plot_of(rows: list[Value], x: str, y: Value, kind: str, title: str) -> Plot:
    kind, fields = kind.strip().lower(), amounts.field_names(y, "chart")
    _check(rows, fields, kind, title)
    cells = amounts.cells_of(rows, x)
    values.check_size(cells)
    labels = [readable(cell).strip() or "(blank)" for cell in cells]
    dates, periods = _dates(labels), None if kind == "pie" else periods_of(labels)
    if len(rows) > (most := _KINDS[kind].dated_rows if dates or periods else _KINDS[kind].rows):
        hint = "Group the rows with %totals, or keep the largest with %sort and %first."
        raise Problem(f"A {kind} chart can show {most:,} rows readably, but there are {len(rows):,}.", hint)
    numbers = [cell for cell in cells if is_number(cell)]
    series = [_series(rows, field, bool(periods)) for field in fields]
    plot = Plot(kind, title, x, labels, dates, numbers if len(numbers) == len(cells) else [], series, [])
    _check_repeats(plot, fields[0])
    if kind == "pie":
        _check_shares(series[0])
    return _with_gaps(plot, periods) if periods else plot


def _with_gaps(plot: Plot, periods: Periods) -> Plot:
    """Bars that are in another order than that of time, such as by size, stay as they are."""
    numbers = periods.numbers
    if plot.kind == "bar" and numbers not in (sorted(numbers), sorted(numbers, reverse=True)):
        return plot
    span = range(min(numbers), max(numbers) + 1)
    if len(span) > (most := _KINDS[plot.kind].dated_rows):
        title = f"From {periods.label(span[0])} to {periods.label(span[-1])} is more than a chart can show ({most:,})."
        raise Problem(title, "Look for a mistyped year, or keep only the rows of the years that you want.")
    rows: dict[int, list[int | None]] = {}
    for at, number in enumerate(numbers):
        rows.setdefault(number, []).append(at)
    backwards = plot.kind == "bar" and numbers[0] > numbers[-1]
    places = [(number, at) for number in (span[::-1] if backwards else span) for at in rows.get(number, [None])]
    labels = [periods.label(number) if at is None else plot.labels[at] for number, at in places]
    series = [Series(name, [None if at is None else each[at] for _, at in places]) for name, each in plot.series]
    return replace(plot, labels=labels, dates=_dates(labels), numbers=[], series=series, by_period=True)


def _check(rows: list[Value], fields: list[str], kind: str, title: str) -> None:
    if kind not in _KINDS:
        hint = 'Use kind="bar", kind="line" or kind="pie". A title is given as title="Sales".'
        raise Problem(f'%chart does not know the kind "{shorten(kind)}".', hint)
    if not rows:
        raise Problem("There are no rows to chart: the list is empty.", "Test it first, with `if $rows:`.")
    if not fields:
        raise Problem("%chart is given no field to take its numbers from.", 'Name one, as in y="amount".')
    if len(fields) > (most := _KINDS[kind].fields):
        problem = f"A {kind} chart cannot show {len(fields)} fields: the limit is {most}."
        raise Problem(problem, "Draw a chart for each.")
    if len(title) > _LONGEST_TITLE:
        problem = f"This title has {len(title):,} characters, and the limit is {_LONGEST_TITLE}."
        raise Problem(problem, "Shorten it, and put the rest in the text of a %report.")


def _dates(labels: list[str]) -> list[datetime.datetime]:
    if not all(map(_DATE.fullmatch, labels)):
        return []
    try:
        dates = [datetime.datetime.fromisoformat(f"{each}-01" if len(each) == 7 else each) for each in labels]
    except ValueError:
        return []
    zone = dates[0].tzinfo or datetime.UTC  # the axis tells the time as the first row does
    return [each.astimezone(zone).replace(tzinfo=None) if each.tzinfo else each for each in dates]


def _series(rows: list[Value], field: str, has_gaps: bool) -> Series:
    cells = amounts.cells_of(rows, field)
    known = [not (has_gaps and cell in ("", None)) for cell in cells]
    if any(known):  # another cell stands in for each gap, so that an error names the right row
        cells = [cell if is_known else cells[known.index(True)] for cell, is_known in zip(cells, known, strict=True)]
    found, currency = amounts.numbers_of(cells, f'"{shorten(field)}"'), amounts.currency_of(cells)
    numbers = [number if is_known else None for number, is_known in zip(found, known, strict=True)]
    return Series(f"{field} ({currency})" if currency else field, numbers)


def _check_repeats(plot: Plot, field: str) -> None:
    places: list[object] = [*(plot.dates or plot.labels)]
    [(place, times)] = Counter(places).most_common(1)
    if times > 1:
        title = f'{times:,} rows have "{shorten(plot.labels[places.index(place)])}" under "{plot.x}"'
        hint = f'To add them up, chart (%totals $rows "{plot.x}" "{field}").'
        if plot.kind == "line":
            raise Problem(f"{title}, but a line has one point for each.", hint)
        plot.warnings.append(Diagnostic(f"{title}, and the chart shows each apart.", hint, severity="warning"))


def _check_shares(series: Series) -> None:
    hint = 'Use kind="bar", which can show it.'
    for at, number in enumerate(series.numbers):
        if number and number < 0:
            title = f'"{series.name}" is {values.to_text(number)}, and a pie has no slice for less than nothing.'
            raise amounts.in_row(at, Problem(title, hint))
    if not any(series.numbers):
        raise Problem(f'"{series.name}" is 0 in every row, so a pie would have no slices.', hint)
