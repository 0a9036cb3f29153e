"""Completes a trigger's reading."""

import re

from ss.decoder.line import LooseLine
from ss.decoder.refusals import Objection, Reading, Unclear
from ss.lang import opcodes as op

_FIELDS = frozenset(("time", "minutes", "hours", "days", "date"))


def has_trigger(reading: Reading) -> bool:
    return any(isinstance(each, op.Trigger) for each in reading)


def with_cron(code: str) -> str:
    """Models mix up the fields of cron, so they name them, as in `trigger every time=8:00 days=MON-FRI`."""
    if not (found := re.fullmatch(r"trigger every((?: \w+=[\w:,-]+)+)", code)):
        return code
    given = dict(each.split("=") for each in found[1].split())
    if ("time" in given) + ("minutes" in given) + ("hours" in given) != 1 or given.keys() - _FIELDS:
        raise Objection("it needs one of time, minutes and hours, and may have days and date")
    hour, _, minute = given.get("time", "*:0").partition(":")
    fields = [minute.removeprefix("0") or "0", hour.removeprefix("0") or "0", given.get("date", "*"), "*"]
    for at, (unit, whole) in enumerate((("minutes", 60), ("hours", 24))):
        if step := given.get(unit):
            if not step.isdecimal() or not 0 < int(step) < whole or whole % int(step):
                title = f"A schedule cannot start a run every {step} {unit}, since that does not go into {whole}."
                raise Unclear(title, f"Choose a smaller number that does, such as {whole // 4} or {whole // 2}.")
            fields[at] = "*" if step == "1" else f"*/{step}"
    return f'trigger every "{" ".join(fields)} {given.get("days", "*")}"'


def with_its_input(reading: Reading, line: LooseLine) -> Reading:
    """A plain line declares the input that its trigger fills, unless an earlier line has."""
    match reading:
        case [op.Trigger(into=str(name), on=on)] if name not in line.scope.registers:
            return op.Input(name=name, type="text" if on == "file" else "json"), *reading
    return reading
