"""Completes and grounds a trigger's reading. A schedule or a pattern spells its line's values in its own way."""

import re
from calendar import month_name
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, stems, within, words_of
from ss.decoder.refusals import Objection, Reading, Unclear, exact_text
from ss.decoder.translate import prompt
from ss.lang import opcodes as op
from ss.lang.compiler.triggers import schedule_in_words
from ss.lang.diagnostics import Problem, shorten

_UNNAMED = {"file": "file", "webhook": "event"}  # the input that is filled if the line names none
_FIELDS = frozenset(("time", "minutes", "hours", "days", "date"))
_KINDS = {"docx": "docx word", "xlsx": "xlsx excel workbook", "eml": "eml mail email", "txt": "txt text"}
_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {name: {at} for at, name in enumerate(_WEEK)} | {"weekday": {0, 1, 2, 3, 4}, "weekend": {5, 6}}
_WEEKLY = (*_DAYS, "working", "business")
_EXCEPT = frozenset(("except", "but", "not"))  # a day may then be named so as to leave it out
_TIMES = {"noon": (12,), "midday": (12,), "half": (30,), "quarter": (15, 45), "quarterly": (3,), "other": (2,)}
_LATE = frozenset(("pm", "p", "afternoon", "evening", "night", "nightly"))  # without one, "at 9" is not 21:00
_CLOCK = re.compile(r"\b(\d\d?)(?:[:.]\d\d)? ?([ap])\.?m\b", re.IGNORECASE)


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


def may_be_trigger(line: LooseLine, reading: Reading) -> bool:
    """Whether a line opens as the examples of triggers do, although its reading has no condition or loop."""
    openings = {said.split()[1] for said, code in prompt.triggers()[1] if code.startswith("trigger")}
    has_block = any(isinstance(each, (op.Conditional, op.ForEach, op.OnError)) for each in reading)
    return line.pieces[0].text.lower() in openings and not has_block


def with_its_input(reading: Reading, line: LooseLine) -> Reading:
    """A plain line declares the input that its trigger fills, unless an earlier line has."""
    match reading:
        case [op.Trigger(into=str(name), on=on)] if name not in line.scope.registers:
            return op.Input(name=name, type="text" if on == "file" else "json"), *reading
    return reading


def trigger_objections(line: LooseLine, reading: Reading) -> Iterator[str]:
    """What the reading invents or drops."""
    *others, trigger = reading
    if not isinstance(trigger, op.Trigger) or any(not isinstance(each, op.Input) or each.default for each in others):
        yield "a trigger must have a line of its own"
        return
    if line.infers or line.tools:
        yield "it drops what the line says to do"
    if trigger.into and trigger.into != _UNNAMED[trigger.on] and not stems(trigger.into) <= line.stems:
        yield f"the line does not hold ${trigger.into}"
    for piece in line.pieces:
        said = bare(piece.exact).strip('"').removeprefix("./").rstrip("/")
        is_kept = said in (bare(f"${trigger.into}"), trigger.into) or said in bare(trigger.what)
        is_time = trigger.on == "every" and piece.kind in ("code", "number", "path")
        if piece.required and not is_kept and not is_time:
            yield f"it drops {shorten(piece.text)}"
    if trigger.on == "every":
        yield from _of_schedule(line, trigger.what)
    elif trigger.on == "file":
        *folders, name = trigger.what.split("/")
        invented = [each for each in folders if each not in (".", "**") and not within(bare(each), line.wording)]
        kind = name.removeprefix("*.")
        is_said = name == "*" or within(bare(name), line.wording) or stems(_KINDS.get(kind, kind)) & line.stems
        if invented:
            yield f'the line does not hold "{shorten(invented[0])}"'
        if not is_said:
            yield f"the line does not hold {shorten(name)}, and * is any file"


def says_more(line: LooseLine, reading: Reading) -> bool:
    """Whether words before or after the trigger's own are of a kind that no example drops, as an action's are."""
    about, examples = prompt.triggers()
    idle = _roots(" ".join([about, *(said for said, code in examples if "\n" not in code and code != "no")]))
    own = _roots(" ".join([exact_text(reading), *_DAYS, *_TIMES, *_LATE, "am minute hour midnight daily"]))
    own |= _roots(" ".join(each.text for each in line.numerals if each.values))
    is_own = [
        each.required or bool(_roots(each.text) & own)
        for each in line.pieces
        if each.required or _roots(each.text) & own or not _roots(each.text) <= idle
    ]
    return not all(is_own[:1] + is_own[-1:])


def _roots(text: str) -> set[str]:
    return {stem[:4] for stem in stems(text)}


def _of_schedule(line: LooseLine, cron: str) -> Iterator[str]:
    from cronsim import CronSim

    try:
        in_words = stems(schedule_in_words(cron))
    except Problem as problem:
        yield problem.diagnostic.title.rstrip(".")
        return
    *times, month, weekday = cron.split()
    minute, hour, day = map(_numbers, times)
    hours = hour | {each % 12 or 12 for each in hour}
    said = {value for numeral in line.numerals for value in numeral.values} | _numbers(line.source)
    said |= {value for word in words_of(line.source) for value in _TIMES.get(word, ())}
    for value in sorted((minute - {0}) | (day - {1} if weekday == "*" else day) | (hour - {0})):
        is_late = value in hour and value - 12 in said and (value < 19 or _LATE & stems(line.source))
        if value not in said and not is_late:
            yield f"the line does not hold {value}"
    if month.isalnum() and not (stems(" ".join(month_name)) & in_words & line.stems or "year" in line.wording):
        yield "the line names no month, so that field is *"
    if weekday != "*" and not any(word[:3] == name[:3] for word in words_of(line.source) for name in _WEEKLY):
        yield "the line names no day of the week, so that field is *"
    for value in sorted(_numbers(line.source) - {0, 1} - _numbers(cron) - hours):
        yield f"it drops {value}"
    for number, half in _CLOCK.findall(line.source):
        if int(number) % 12 + 12 * (half.lower() == "p") not in hour:
            yield f"it does not start at {number} {half}m"
    week = CronSim(f"0 0 * * {weekday}", datetime(2024, 1, 1))
    days = {each.weekday() for each in islice(week, 7)}
    for word in words_of(line.source):
        named = _DAYS.get(word.removesuffix("s"), set())
        if named and (len(days) == 7 or not named <= days) and not _EXCEPT & line.stems:
            yield f"it drops {word}"


def _numbers(text: str) -> set[int]:
    return {int(each) for each in re.findall(r"\d{1,9}", text)}
