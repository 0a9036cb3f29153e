"""Checks a file's triggers. Only `strusky watch` acts on them."""

from collections.abc import Iterator
from datetime import datetime

from ss.lang import opcodes as op
from ss.lang.compiler.cron import standard_cron
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Diagnostic, Problem, shorten

_CRON = 'Give the minute, hour, day, month and weekday, as in "0 8 * * 1-5" for 8:00 from Monday to Friday.'
_UNFIT_INPUTS = {
    "file": ("number", "yes/no", "json"),
    "webhook": ("number", "yes/no", "file"),
    "mail": ("number", "yes/no", "file"),
}


def schedule_in_words(cron: str) -> str:
    """Raises Problem if it is no schedule."""
    from cronsim import CronSim, CronSimError

    title = f'"{shorten(cron)}" is not a schedule'
    if len(cron.split()) != 5:
        raise Problem(f"{title}: it needs five parts.", _CRON)
    try:
        words: str = CronSim(standard_cron(cron), datetime(2000, 1, 1)).explain()
    except CronSimError as error:
        raise Problem(f"{title}: {str(error).lower()}.", _CRON) from None
    return words[0].lower() + words[1:]


def trigger_problems(lines: list[Line]) -> Iterator[Diagnostic]:
    inputs = {line.opcode.name: line.opcode for line in lines if isinstance(line.opcode, op.Input)}
    seen: dict[tuple[str, str], Line] = {}
    for line in lines:
        if isinstance(trigger := line.opcode, op.Trigger):
            try:
                if (first := seen.setdefault((trigger.on, trigger.what), line)) is not line:
                    raise Problem(f"Line {first.span.line} has this trigger already.", "Remove one of them.")
                _check(trigger, inputs)
            except Problem as problem:
                yield problem.diagnostic.at(line.span).coded("bad-trigger")


def _check(trigger: op.Trigger, inputs: dict[str, op.Input]) -> None:
    if trigger.on == "every":
        schedule_in_words(trigger.what)
    elif trigger.on == "file" and not trigger.what.strip():
        raise Problem("This trigger names no files.", 'Give a pattern, as in "./inbox/*.csv".')
    elif {"\n", "\t", "\r"} & {*trigger.what}:  # as "C:\new" has
        title = "This pattern holds a line break or a tab, which is what \\n, \\r and \\t mean inside double quotes."
        raise Problem(title, 'Put / between folders, on Windows too, as in "C:/new/*.csv".')
    if trigger.headers and trigger.on != "webhook":
        raise Problem("Only a webhook has headers to fill a second input with.", f"Remove: , ${trigger.headers}")
    if trigger.headers and trigger.headers == trigger.into:
        raise Problem("The event and its headers need an input each.", "Write: trigger webhook -> $event, $headers")
    for name in filter(None, (trigger.into, trigger.headers)):
        wanted = f"input ${name} as {'text' if trigger.on == 'file' else 'json'}"
        if name not in inputs:
            raise Problem(f"A trigger fills an input, and there is none called ${name}.", f"Add: {wanted}")
        if (kind := inputs[name].type) in _UNFIT_INPUTS[trigger.on]:
            raise Problem(f"A {trigger.on} trigger cannot fill an input that is `as {kind}`.", f"Write: {wanted}")
