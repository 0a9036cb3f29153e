"""A person goes through rows, and confirms or corrects one field in each."""

from collections.abc import Awaitable, Callable
from itertools import count

from ss.host.console import RowToReview
from ss.lang import values
from ss.lang.amounts import cells_of, numbers_of
from ss.lang.diagnostics import Problem, harmless
from ss.lang.spelling import in_currency
from ss.lang.values import Value
from ss.vm.choices import options_in

Ask = Callable[[str, RowToReview], Awaitable[str]]


async def review(rows: list[Value], field: str, choices: Value, ask: Ask) -> list[Value]:
    options: list[Value] = [] if choices is None else [*options_in(choices, "$choices")]
    cells_of(rows, field)  # so that a bad row is found before anyone has spent time on the others
    reviewed: list[Value] = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise Problem(f"%review needs records, but row {number:,} is {values.describe(row)}.", "Give it a table.")
        cells = [[name, values.to_text(each)] for name, each in row.items() if name != field]
        shown = "".join(f"\n  {name}: {text}" for name, text in cells)
        question = f"Row {number:,} of {len(rows):,}{shown}\n{_offer(field, row[field], options)}"
        for tries in count():
            asked = RowToReview(
                number=number,
                total=len(rows),
                cells=cells,
                field=field,
                value=values.to_text(row[field]),
                choices=[*map(values.to_text, options)],
                numbered=_numbered(options),
                again=tries > 0,
            )
            said = await ask(harmless(("That is none of the possible answers.\n" if tries else "") + question), asked)
            if (value := _value_of(said.strip(), row[field], options)) is not ...:
                reviewed.append(row | {field: value})
                break
    return reviewed


def _numbered(options: list[Value]) -> bool:
    """Whether to number the choices: not if any is a number itself."""
    return not any(values.as_number(each) is not None for each in options)


def _offer(field: str, now: Value, options: list[Value]) -> str:
    numbered, texts = _numbered(options), map(values.to_text, options)
    listed = "".join(f"\n  {f'{at}.' if numbered else '-'} {each}" for at, each in enumerate(texts, 1))
    how = "type the right one or its number" if options and numbered else "type the right one"
    shown = values.to_json(now) if isinstance(now, str) else values.to_text(now)
    question = f"{field} is {shown}. Press Enter to keep it, or {how}:"
    return f"Choices:{listed}\n{question}" if options else question


def _value_of(said: str, now: Value, options: list[Value]) -> object:
    """The value that an answer stands for, or ... if it is none. A correction keeps the old value's kind."""
    if not said:
        return now
    if options:
        places = dict(enumerate(options, 1)) if _numbered(options) else {}
        named = [each for each in options if values.to_text(each) == said]
        named = named or [each for each in options if values.to_text(each).casefold() == said.casefold()]
        return named[0] if named else {str(at): each for at, each in places.items()}.get(said, ...)
    try:
        if isinstance(now, bool) or not isinstance(now, (int, float)):
            return values.as_input(said, "yes/no" if isinstance(now, bool) else None)
        if not (currency := values.currency_of(now)):
            return values.as_input(said, "number")
        typed = numbers_of([said], mark=currency.mark)[0]
        return typed if values.currency_of(typed) else in_currency(typed, currency)
    except Problem:
        return ...
