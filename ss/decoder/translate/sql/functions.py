"""SQL's functions. Any pure tool is one, by its own name; the others are habits of SQL that mean what a tool does."""

import re
from typing import NamedTuple

from ss.decoder import refusals
from ss.decoder.refusals import Objection
from ss.decoder.translate.expressions import ValueTranslator, literal, shifted
from ss.decoder.translate.formats import pattern_of
from ss.decoder.translate.sql.tables import call
from ss.lang import opcodes as op
from ss.lang.values import as_number

TODAY = ("today", "now", "curdate", "getdate", "current_date")

_TOOLS = {
    "abs": "absolute", "len": "length", "char_length": "length", "proper": "title", "initcap": "title",
    "lcase": "lower", "ucase": "upper", "mod": "remainder", "substitute": "replace", "text": "format",
    "dayname": "weekday", "month_number": "month", "edate": "add_months",
}  # fmt: skip
_TAKES_DATES = ("year", "month", "weekday", "add_days", "add_months", "days_between")
_GIVES_DATES = ("add_days", "add_months", "date")
_STEPS = {"day": ("add_days", 1), "week": ("add_days", 7), "month": ("add_months", 1), "year": ("add_months", 12)}


class Formula(NamedTuple):
    value: op.Expr
    kind: str = "any"
    needs: tuple[op.Expr, ...] = ()  # it can be worked out only where none of these is blank
    may_be_blank: bool = False
    is_looked_up: bool = False


def worked_out(value: op.Expr, kind: str, *inputs: Formula) -> Formula:
    """A value that cannot be had from a blank."""
    needs = (need for each in inputs for need in (*each.needs, *([each.value] if each.may_be_blank else [])))
    return Formula(value, kind, tuple(dict.fromkeys(needs)))


def _tidied(value: op.Expr, *inputs: Formula) -> Formula:
    """A text that is blank if what it is made from is."""
    needs = tuple(dict.fromkeys(need for each in inputs for need in each.needs))
    return Formula(value, "text", needs, bool(inputs) and inputs[0].may_be_blank)


def called(name: str, args: list[Formula], out: ValueTranslator) -> Formula:
    if habit := _habit(name, args, out):
        return habit
    if not (tool := out.scope.tools.get(_TOOLS.get(name, name))) or not (tool.is_pure or tool.is_skill):
        raise Objection(f"there is no function {name}", refusals.no_tool(""))
    value = call(tool.name, *(each.value for each in args))
    kind = "date" if tool.name in _GIVES_DATES else tool.returns or "any"
    counts = tool.name in _TAKES_DATES or any(param.kind == "number" for param in tool.params[:1])
    return worked_out(value, kind, *args) if counts else _tidied(value, *args)._replace(kind=kind)


def _habit(name: str, args: list[Formula], out: ValueTranslator) -> Formula | None:
    values = [each.value for each in args]
    written = [each.value if isinstance(each, op.Constant) else None for each in values]
    match name, args:
        case "concat", _:
            return _tidied(out.text(values), *args)._replace(may_be_blank=False)
        case "left", [text, count]:
            return _tidied(call("slice", text.value, 0, shifted(count.value, -1)), text)
        case "right", [text, _] if isinstance(written[1], int) and written[1] > 0:
            return _tidied(call("slice", text.value, -written[1]), text)
        case "substr" | "substring" | "mid", [text, *_] if all(isinstance(each, int) for each in written[1:]):
            start, *length = (int(each or 0) for each in written[1:])
            last = start - (start > 0) + length[0] - 1 if length else None
            return _tidied(call("slice", text.value, start - (start > 0), *([] if last is None else [last])), text)
        case "split_part", [text, separator, place]:
            at = place.value if written[2] == -1 else shifted(place.value, -1)
            return _tidied(call("get", call("split", text.value, separator.value), at, ""), text)
        case "lpad", [text, width, _] if written[2] == "0":
            return _tidied(call("pad", text.value, width.value), text)
        case "contains", [text, piece]:
            inside = op.Binary(operator="in", left=call("lower", piece.value), right=call("lower", text.value))
            return Formula(inside, "yes/no", text.needs)
        case "greatest" | "least" | "max" | "min", [_, _, *_]:
            tool = "max" if name in ("greatest", "max") else "min"
            return worked_out(call(tool, op.ListOf(items=tuple(values))), args[0].kind, *args)
        case "floor" | "ceil" | "ceiling", [number]:
            down = name == "floor"
            rest = call("remainder", number.value, 1 if down else -1)
            return worked_out(op.Binary(operator="-", left=number.value, right=rest), "number", number)
        case "power" | "pow", [number, _] if written[1] == 2:
            return worked_out(op.Binary(operator="*", left=number.value, right=number.value), "number", number)
    return _date_habit(name, args, written)


def _date_habit(name: str, args: list[Formula], written: list[bool | int | float | str | None]) -> Formula | None:
    match name, args:
        case "julianday" | "date", [day] if day.kind == "date":
            return day
        case "julianday", [day]:
            return day._replace(kind="date")
        case "date", [day, *steps] if steps and all(re.fullmatch(r"[+-]?\d+ \w+", str(each)) for each in written[1:]):
            for count, unit in (str(each).split() for each in written[1:]):
                day = later(day, Formula(literal(int(count))), unit, back=False)
            return day
        case "datediff" | "days", [end, start]:
            return worked_out(call("days_between", start.value, end.value), "number", end, start)
        case "datediff" | "date_diff", [_, start, end] if written[0] == "day":
            return worked_out(call("days_between", start.value, end.value), "number", end, start)
        case "working_days_between", [start, end]:
            return worked_out(call("days_between", start.value, end.value, working=True), "number", start, end)
        case "add_working_days", [day, count]:
            return worked_out(call("add_days", day.value, count.value, working=True), "date", day, count)
        case "strftime" | "date_format", [_, _]:
            day, form = (args[1], str(written[0])) if "%" in str(written[0]) else (args[0], str(written[1]))
            if pattern := pattern_of(form):
                return _tidied(call("format", day.value, pattern), day)
        case "monthname" | "month_name", [day]:
            return _tidied(call("format", day.value, "mmmm"), day)
        case "day", [day]:
            return worked_out(call("number", call("format", day.value, "d")), "number", day)
        case "quarter", [day]:
            third = op.Binary(operator="/", left=shifted(call("month", day.value), 1), right=literal(3))
            return worked_out(call("round", third), "number", day)
    return None


def month_of(day: Formula) -> Formula:
    """A date's month as a whole cell. It keeps its year, as in 2026-03, so that totals never merge two years."""
    return _tidied(call("format", day.value, "yyyy-mm"), day)


def later(day: Formula, count: Formula, unit: str, back: bool) -> Formula:
    if not (step := _STEPS.get(unit.lower().removesuffix("s"))):
        raise Objection("a date moves by days, weeks, months or years")
    tool, size = step[0], -step[1] if back else step[1]
    amount = count.value if size == 1 else op.Binary(operator="*", left=count.value, right=literal(size))
    if isinstance(count.value, op.Constant) and (number := as_number(count.value.value)) is not None:
        amount = literal(number * size)
    return worked_out(call(tool, day.value, amount), "date", day, count)


def cast(given: Formula, to: str, out: ValueTranslator) -> Formula:
    """Values change kind by themselves, so only a cast that cuts decimals off would do anything."""
    if "int" in to and isinstance(given.value, op.Binary) and given.kind == "number":
        raise Objection("use round() or floor() for a whole number")
    if "date" in to:
        return given if given.kind == "date" else called("date", [given], out)
    return given
