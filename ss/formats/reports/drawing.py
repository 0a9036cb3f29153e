"""Draws a plot as a PNG. It needs no display, and ignores the user's own matplotlib settings."""

import io
import math
import textwrap
import threading
import warnings
from typing import Any

import matplotlib.style
from matplotlib import dates, ticker
from matplotlib.figure import Figure

from ss.formats.reports.fonts import families_for
from ss.formats.reports.plot import Plot
from ss.formats.reports.prose import cleaned
from ss.formats.tables.display import decimal_places, number_text, width_of
from ss.lang.diagnostics import Diagnostic, listed, shorten
from ss.lang.values import Number, currency_of

_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings and fonts are shared by all threads
_WIDTH, _HEIGHT, _DPI = 8, 4.5, 150  # inches
_ACROSS = 80  # the letters that fit side by side under the chart
_LABEL_WIDTH, _LABEL_LINES = 32, 3
_MOST_MARKED = 40  # bars that carry their number, or points that get a dot
_COLOURS = (
    "#3b6ea5", "#e08a2e", "#4f9d69", "#c4504e", "#8268b0", "#8c6a56", "#d479b4", "#737b84", "#b0ad35", "#3fb0c0",
    "#a9c4e4", "#f5c58f", "#a9d8b6", "#eeaaa8", "#c6b7e0", "#c9b0a1", "#f0c3e0", "#c4c9ce", "#dedc92", "#a3dde5",
)  # fmt: skip
_STYLE = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3ad",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-7, 15),
    "grid.color": "#e3e7eb",
    "legend.frameon": False,
    "agg.path.chunksize": 1_000,
}


def png_of(plot: Plot) -> tuple[bytes, list[Diagnostic]]:
    """The picture, and warnings about what it cannot show."""
    with _ONE_AT_A_TIME:
        texts = [plot.title, plot.x, *plot.labels, *(each.name for each in plot.series)]
        families, missing = families_for(cleaned(" ".join(texts)))
        with matplotlib.style.context(["default", {**_STYLE, "font.family": families}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # said below
            drawing = _Drawing(plot)
            {"bar": drawing.bars, "line": drawing.lines, "pie": drawing.pie}[plot.kind]()
            drawing.figure.savefig(file := io.BytesIO(), format="png", dpi=_DPI, metadata={"Software": None})
    said = []
    if missing:
        title = f"No font on this computer has {listed(missing)}, so the chart shows boxes in their place."
        hint = "Install a font that has them, such as Noto Sans for that language, and delete the fontlist file in "
        said.append(Diagnostic(title, hint + f"{matplotlib.get_cachedir()}.", severity="warning"))
    if drawing.cut:
        title = f"The chart shows only the start of these long labels: {listed([*map(shorten, drawing.cut)], 3)}."
        hint = f"About {_LABEL_WIDTH * _LABEL_LINES} characters fit. Chart a field with shorter texts."
        said.append(Diagnostic(title, hint, severity="warning"))
    return file.getvalue(), said


class _Drawing:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.cut: dict[str, None] = {}
        self.figure = Figure((_WIDTH, _HEIGHT), layout="constrained")
        self.axes: Any = self.figure.add_subplot()
        if plot.title.strip():
            self.figure.suptitle("\n".join(_wrapped(plot.title, 60)), fontsize=14)

    def bars(self) -> None:
        plot, axes = self.plot, self.axes
        labels, count = [self._label(each) for each in plot.labels], len(plot.series)
        upright = bool(plot.dates) or plot.by_period or (max(map(width_of, labels)) + 2) * len(labels) <= _ACROSS
        figures = [_figures(each.numbers) for each in plot.series]
        room = not upright or (max(len(text) for each in figures for text in each) + 1) * len(labels) * count <= _ACROSS
        thickness, drawn = 0.8 / count, []
        for at, series in enumerate(plot.series):
            places = [row - 0.4 + thickness * (at + 0.5) for row in range(len(labels))]
            draw = axes.bar if upright else axes.barh
            drawn.append(draw(places, [float(each or 0) for each in series.numbers], thickness, color=_COLOURS[at]))
            if room and len(labels) * count <= _MOST_MARKED:
                axes.bar_label(drawn[-1], figures[at], padding=3, fontsize=9)
        if upright:
            self._name_rows()
            axes.margins(y=0.1)
            self._name_axes(axes.xaxis, axes.yaxis, drawn)
        else:
            lines = max(label.count("\n") + 1 for label in labels)
            self.figure.set_figheight(max(3, 1.5 + len(labels) * (0.08 + max(0.17 * lines, 0.14 * count))))
            axes.set_yticks(range(len(labels)), labels)
            axes.set_ylim(len(labels) - 0.4, -0.6)
            axes.margins(x=0.18)
            axes.locator_params("x", nbins=5)
            self._name_axes(axes.yaxis, axes.xaxis, drawn)

    def lines(self) -> None:
        plot, axis = self.plot, self.axes.xaxis
        places: list[Any]
        if len(plot.labels) == 1 or not (plot.dates or plot.numbers):
            places = [*range(len(plot.labels))]
            self._name_rows()
        elif plot.dates and all(len(label) == len("2026-01") for label in plot.labels):
            places = [each.year * 12 + each.month - 1 for each in plot.dates]
            axis.set_major_locator(ticker.MaxNLocator(8, integer=True, steps=[1, 2, 3, 6], min_n_ticks=1))
            axis.set_major_formatter(lambda month, _: f"{int(month) // 12}-{int(month) % 12 + 1:02}")
        elif plot.dates:
            places = plot.dates
            axis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=9))  # type: ignore[no-untyped-call]
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        else:
            places = [*map(float, plot.numbers)]
            axis.set_major_locator(ticker.MaxNLocator(8, integer=all(map(float.is_integer, places)), min_n_ticks=1))
        order, drawn = sorted(range(len(places)), key=places.__getitem__), []
        has_gaps = any(None in each.numbers for each in plot.series)  # a point between two gaps has no line
        marker = "o" if len(places) <= _MOST_MARKED or has_gaps else ""
        for series, colour in zip(plot.series, _COLOURS, strict=False):
            points = [places[at] for at in order], [_height(series.numbers[at]) for at in order]
            drawn += self.axes.plot(*points, color=colour, marker=marker, markersize=4)
        self._name_axes(axis, self.axes.yaxis, drawn)

    def pie(self) -> None:
        [series] = self.plot.series
        total = sum(filter(None, series.numbers))
        shares = [(number or 0) / total for number in series.numbers]
        edges = {"edgecolor": "white"}
        slices = self.axes.pie(shares, colors=_COLOURS, startangle=90, counterclock=False, wedgeprops=edges)[0]
        rows = zip(self.plot.labels, _figures(series.numbers), shares, strict=True)
        names = [f"{self._label(label)}: {figure} ({share:.1%})" for label, figure, share in rows]
        self.figure.set_figheight(max(_HEIGHT, 1.5 + sum(0.25 + 0.17 * name.count("\n") for name in names)))
        self.figure.legend(slices, names, loc="outside right center", title=self._label(series.name))

    def _name_rows(self) -> None:
        """Label the rows along the bottom: all of them if they fit, and otherwise at even steps."""
        labels = self.plot.labels
        level = (min(max(map(width_of, labels)), _LABEL_WIDTH) + 2) * len(labels) <= _ACROSS
        lines = 1 if max(map(width_of, labels)) <= _LABEL_WIDTH else _LABEL_LINES
        places = range(0, len(labels), 1 if level else math.ceil(len(labels) * lines / 24))
        slant = {} if level else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        self.axes.set_xticks(places, [self._label(labels[at]) for at in places], **slant)

    def _name_axes(self, of_rows: Any, of_numbers: Any, drawn: list[Any]) -> None:
        of_rows.set_label_text(self._label(self.plot.x))
        of_numbers.grid(True)
        of_numbers.set_major_formatter(lambda number, _: f"{round(number, 12) + 0:,.15g}")
        numbers = [number for each in self.plot.series for number in each.numbers if number is not None]
        if 0 < max(map(abs, numbers)) < 1e-6:
            of_numbers.set_major_formatter("{x:.3g}")
        if all(isinstance(number, int) for number in numbers):
            of_numbers.get_major_locator().set_params(integer=True, steps=[1, 2, 5, 10])
        names = [self._label(each.name) for each in self.plot.series]
        if len(names) == 1:
            of_numbers.set_label_text(names[0])
        else:
            columns = max(1, _ACROSS // (max(map(width_of, names)) + 8))
            self.figure.legend(drawn, names, loc="outside lower center", ncols=columns)

    def _label(self, text: str) -> str:
        lines = _wrapped(text[:1000], _LABEL_WIDTH)
        if len(lines) > _LABEL_LINES:
            self.cut[text] = None
        return "\n".join(lines[:_LABEL_LINES]) + ("…" if len(lines) > _LABEL_LINES else "")


def _wrapped(text: str, width: int) -> list[str]:
    text = " ".join(cleaned(text).split())
    return textwrap.wrap(text, width * len(text) // width_of(text)) if text else []


def _height(number: Number | None) -> float:
    return math.nan if number is None else float(number)


def _figures(numbers: list[Number | None]) -> list[str]:
    places = decimal_places([number for number in numbers if number is not None])

    def figure(number: Number | None) -> str:
        if number is None:
            return ""
        if places is None or abs(number) >= 1e15:
            return f"{number:.4g}"
        return number_text(number, places) if currency_of(number) else f"{number:,.{places}f}"

    return [*map(figure, numbers)]
