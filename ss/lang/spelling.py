"""Numbers and texts that remember how a table spelt them, and which currency they are in.

Each is a real int, float or str, so JSON and Python callers see a plain value. Whatever computes a new value drops the
spelling, and arithmetic keeps only the currency. Test for these kinds with isinstance, and not with `type(x) is`.
"""

from typing import Any, NamedTuple, TypeAlias


class Currency(NamedTuple):
    """A currency, and how its amounts were written."""

    code: str  # such as "GBP", or a sign that several currencies share
    before: str = ""
    after: str = ""
    mark: str = "."  # before the decimals


class SpeltInt(int):
    text = pattern = ""  # as a text file had it, and as a workbook's number format had it
    currency: Currency | None = None


class SpeltFloat(float):
    __slots__ = ("currency", "pattern", "text")
    text: str
    pattern: str
    currency: Currency | None

    def __reduce__(self) -> tuple[Any, ...]:
        return spelt_number, (float(self), self.text, self.currency, self.pattern)


class SpeltText(str):
    """A date in the standard form, or an amount whose column has settled its decimal mark, as in "€15.490"."""

    __slots__ = ("number", "pattern", "text")
    text: str
    pattern: str
    number: int | float | None

    def __reduce__(self) -> tuple[Any, ...]:
        return spelt_text, (str(self), self.text, self.number, self.pattern)


class MarkedText(str):
    """A text for a report, some of whose signs are data and not Markdown. See `markup`."""

    __slots__ = ("markup",)
    markup: str

    def __reduce__(self) -> tuple[Any, ...]:
        return marked_text, (str(self), self.markup)


class TruthColumn(str):
    """The name of a column of true and false. It holds their spellings, since a bool cannot."""

    __slots__ = ("words",)
    words: tuple[str, str]  # for false and for true

    def __reduce__(self) -> tuple[Any, ...]:
        return truth_column, (str(self), *self.words)


SpeltNumber: TypeAlias = SpeltInt | SpeltFloat
Spelt: TypeAlias = SpeltInt | SpeltFloat | SpeltText


def spelt_number(
    number: int | float, text: str = "", currency: Currency | None = None, pattern: str = ""
) -> SpeltNumber:
    made = SpeltInt(number) if isinstance(number, int) else SpeltFloat(number)
    made.text, made.currency, made.pattern = text, currency, pattern
    return made


def spelt_text(value: str, text: str, number: int | float | None = None, pattern: str = "") -> SpeltText:
    made = SpeltText(value)
    made.text, made.number, made.pattern = text, number, pattern
    return made


def marked_text(text: str, markup: str) -> MarkedText:
    made = MarkedText(text)
    made.markup = markup
    return made


def truth_column(name: str, false: str, true: str) -> TruthColumn:
    made = TruthColumn(name)
    made.words = false, true
    return made


def in_currency(number: int | float, currency: Currency | None) -> int | float:
    return spelt_number(number, "", currency) if currency else number


def plain(number: int | float) -> int | float:
    """The number with no spelling or currency."""
    return int(number) if isinstance(number, int) else float(number)
