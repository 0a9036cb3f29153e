"""What compiled expressions call for the work that is more than one Python operator."""

from collections.abc import Callable, Container
from functools import partial
from typing import Any

from ss.lang import dates, file_names, limits, markup, values
from ss.lang import opcodes as op
from ss.lang.amounts import in_row
from ss.lang.compiler.columns import column_of
from ss.lang.diagnostics import Problem, shorten
from ss.lang.effects import Kind, Signature
from ss.lang.syntax import printer
from ss.lang.values import Value
from ss.vm.registers import Registers


def _to_path(value: Value) -> str:
    if value == "" or not isinstance(value, (str, int)) or isinstance(value, bool):
        raise Problem(f"A file or folder name is needed here, but this is {values.describe(value)}.")
    if isinstance(value, str) and ("\n" in value or "\t" in value):
        hint = (
            "Between folders write /, since \\n and \\t in quotes mean a line break and a tab. "
            "If the name was read or inferred, %trim it. If this is the data, put the file's name before it."
        )
        raise Problem(f"A name cannot hold a line break or a tab, but this is {values.describe(value)}.", hint)
    return values.to_text(value)


def _to_record(value: Value) -> Value:
    if not isinstance(value, dict):
        raise Problem(f"A record is needed here, but this is {values.describe(value)}.")
    return value


_CONVERT: dict[Kind, Callable[[Value], Value]] = {
    "text": values.to_text,
    "path": _to_path,
    "number": values.to_number,
    "record": _to_record,
    "yes/no": lambda value: values.as_input(value, "yes/no"),
}


def spelling(node: op.Expr | None) -> str:
    """How an error's fix should name this value."""
    return printer.value(node) if isinstance(node, op.Register) and not node.name.startswith("#") else "$result"


def converter(tool: Signature, name: str, node: op.Expr) -> Callable[[Value], Value] | None:
    """What turns this argument into its parameter's kind, if it has one."""
    kind = next(param.kind for param in tool.params if param.name == name)
    if not (convert := partial(values.to_list, name=spelling(node)) if kind == "list" else _CONVERT.get(kind)):
        return None
    column = column_of(node)
    as_it_is = {"list": list, "text": str, "record": dict, "number": int}.get(kind)

    def converted(value: Value) -> Value:
        try:
            return value if type(value) is as_it_is else convert(value)
        except Problem as problem:
            title, hint = problem.diagnostic.title, problem.diagnostic.hint or f"Write it as: {tool}"
            what = f'the column "{shorten(column)}" as its' if column and kind == "number" else "this"
            raise type(problem)(f"%{tool.name} cannot use {what} ${name}. {title}", hint) from None

    return converted


def within_limit(items: list[Value]) -> list[Value]:
    if len(items) > limits.LIST_LENGTH:
        raise values.too_long()
    return items


def field(whole: Value, key: Value) -> Value:
    return whole[key] if type(whole) is dict and type(key) is str and key in whole else values.part(whole, key)


def mention(value: Value, steps: tuple[str | int, ...], show: Callable[[Value], str]) -> str:
    trail = list(steps)
    while trail and isinstance(value, dict if isinstance(trail[0], str) else list):
        value = values.part(value, trail.pop(0))
    return show(value) + "".join(f".{s}" if isinstance(s, str) else f"[{s}]" for s in trail) if trail else show(value)


def joined(*pieces: str) -> str:
    if sum(map(len, pieces)) > limits.TEXT_LENGTH:
        raise values.too_long()
    return "".join(pieces)


def joined_path(names: Container[int], *pieces: str) -> str:
    return joined(*pieces) and file_names.path_of(names, *pieces)


def joined_markdown(data: Container[int], cells: Container[int], *pieces: str) -> str:
    return markup.joined(data, cells, joined(*pieces), *pieces)


def where(registers: Registers, items: Value, name: str, passes: Callable[[Value], Value]) -> list[Value]:
    found = []
    for at, row in enumerate(registers.afford(values.to_list(items, name))):
        try:
            if passes(row):
                found.append(row)
        except Problem as problem:
            raise in_row(at, problem) from None
    return found


def among_keys(item: Value, record: dict[str, Value]) -> bool:
    """Whether the item is among a record's keys, with no list made."""
    return item in record if isinstance(item, str) else values.contains([*record], item)


def among(item: Value, whole: Value, table: str, column: str) -> bool:
    """`values.contains`, with its arguments in the order in which they are evaluated."""
    return values.contains(whole, item, table, column)


def typed_among(
    text: str, whole: Value, finds: Callable[[Value, Value, str, str], bool], table: str, column: str
) -> bool:
    """`in`, for a text that is typed in the program. In a record it is a column's name."""
    return bool(values.fields_like(whole, text)) if isinstance(whole, dict) else finds(text, whole, table, column)


def by_column(get: Callable[..., Value]) -> Callable[..., Value]:
    """`%get`, for a name that is typed in the program."""

    def got(value: Value, key: str, default: Value = None) -> Value:
        if isinstance(value, dict):
            return value[key] if key in value else value.get(values.field_named(value, key) or key, default)
        return get(value, key, default)

    return got


def plain_text(value: Value) -> str:
    """A value for another program, which would not know £1,250.50 for a number."""
    return values.to_text(values.plain(value))


def on_columns(operation: Callable[[Value, Value], Any], sign: str, *columns: str) -> Callable[[Value, Value], Any]:
    """The same operation, whose error names the column at fault. A side that is no column has an empty name."""

    def named(left: Value, right: Value) -> Any:
        try:
            return operation(left, right)
        except Problem as problem:
            faulty = dict.fromkeys(filter(None, (columns[at] for at in _faulty(sign, left, right))))
            if not faulty:
                raise
            names = " and ".join(f'"{shorten(each)}"' for each in faulty)
            title = f"Column{'s' * (len(faulty) > 1)} {names}: {problem.diagnostic.title}"
            raise type(problem)(title, problem.diagnostic.hint) from None

    return named if any(columns) else operation


def _faulty(sign: str, *sides: Value) -> list[int]:
    """The first side that is of no use alone, or else both."""
    for at, side in enumerate(sides):
        is_date = sign[0] in "<>" and isinstance(side, str) and len({*dates.readings(side).values()}) == 1
        if not is_date and values.as_amount(side) is None:
            return [at]
    return [1] if sign == "/" and values.as_amount(sides[1]) == 0 else [0, 1]
