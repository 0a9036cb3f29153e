"""Hints about triggers: which lines may be one, and what in a line's English a draft goes against."""

import re
from calendar import month_name
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, stems, within, words_of
from ss.decoder.proofs.triggers import whole_numbers
from ss.decoder.refusals import Reading, exact_text
from ss.decoder.small_model.numerals import numerals_in
from ss.lang import opcodes as op
from ss.lang.compiler.cron import standard_cron
from ss.lang.compiler.triggers import schedule_in_words

_UNNAMED = {"file": "file", "webhook": "event", "mail": "mail"}  # the input that is filled if the line names none
_KINDS = {"docx": "docx word", "xlsx": "xlsx excel workbook", "eml": "eml mail email", "txt": "txt text"}
_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {name: {at} for at, name in enumerate(_WEEK)} | {"weekday": {0, 1, 2, 3, 4}, "weekend": {5, 6}}
_WEEKLY = (*_DAYS, "working", "business")
_EXCEPT = frozenset(("except", "but", "not"))  # a day may then be named so as to leave it out
_TIMES = {"noon": (12,), "midday": (12,), "half": (30,), "quarter": (15, 45), "quarterly": (3,), "other": (2,)}
_LATE = frozenset(("pm", "p", "afternoon", "evening", "night", "nightly"))  # without one, "at 9" is not 21:00
_CLOCK = re.compile(r"\b(\d\d?)(?:[:.]\d\d)? ?([ap])\.?m\b", re.IGNORECASE)
_OPENING = re.compile(r"(?i)(?:each|every|as soon|repeat|when|run|start|watch|monthly|daily|weekly|hourly|once|at|on)")
_WHEN = re.compile(
    rf"""(?ix)\b(?:(?:(?<!.)|(?:run|start|repeat|this|it|program)\ )(?:daily|hourly|weekly|monthly|nightly)
    |webhook|noon|midnight|o'clock|week(?:day|end)s
    |(?:{"|".join(_WEEK)})s|at\ \d\S*\ (?:on|every|each|[ap]m)|at\ \d[\d:.]*[ap]m|(?:on\ the\ \w+|\w+day)\ at
    |(?:every|each|once\ an?)\ (?:\w+\ )?(?:minute|hour|morning|evening|night|week\w*|month|\w*day)s?
    |(?:when\w*|as\ soon|once|each\ time|every\ time|watch|for\ each\ new)\b
        .*\b(?:arriv|land|appear|come|show|put|drop|add|sav|post|new|sen[dt]|call|mail|email|receiv)\w*)\b"""
)
# Words that only say when, so that any other at either end of a line may be an action.
_IDLE = """a an the this that it its is are be to of in on at as for from by with and or us we our what who each every
    any some new another other once soon when whenever time times run start starts repeat watch go program script job
    whole itself file files folder directory arrives lands appears put dropped added saved comes up posted posts sends
    system request gets call called name keep data webhook month monthly week day past clock morning second third
    please into word excel mail email inbox mailbox my i receive"""


def may_be_trigger(line: LooseLine) -> bool:
    """Whether a line speaks of a schedule or an arrival. The prompt for triggers is prepared only for such a one."""
    return not (line.scope.blocks or line.tools or line.infers) and bool(_WHEN.search(line.unquoted))


def opens_as_trigger(line: LooseLine, reading: Reading) -> bool:
    """Whether it also opens as a trigger does, although its reading has no condition or loop."""
    has_block = any(isinstance(each, (op.Conditional, op.ForEach, op.OnError)) for each in reading)
    return bool(_OPENING.match(line.source)) and not has_block


def misread(line: LooseLine, trigger: op.Trigger) -> Iterator[str]:
    if trigger.into and trigger.into != _UNNAMED[trigger.on] and not stems(trigger.into) <= line.stems:
        yield f"the line does not hold ${trigger.into}"
    if trigger.on == "every":
        yield from _of_schedule(line, trigger.what)
    elif trigger.on == "file" and (name := trigger.what.rpartition("/")[2]) != "*":
        kind = name.removeprefix("*.")
        if not (within(bare(name), line.wording) or stems(_KINDS.get(kind, kind)) & line.stems):
            yield f"the line does not hold {name}, and * is any file"


def says_more(line: LooseLine, reading: Reading) -> bool:
    """Whether there are words before or after the trigger's own, as an action's are."""
    idle = _roots(_IDLE)
    own = _roots(" ".join([exact_text(reading), *_DAYS, *_TIMES, *_LATE, "am minute hour midnight daily"]))
    own |= _roots(" ".join(each.text for each in numerals_in(line.source) if each.values))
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

    in_words = stems(schedule_in_words(cron))
    *times, month, weekday = cron.split()
    minute, hour, day = map(whole_numbers, times)
    said = {value for numeral in numerals_in(line.source) for value in numeral.values} | whole_numbers(line.source)
    said |= {value for word in words_of(line.source) for value in _TIMES.get(word, ())}
    for value in sorted((minute - {0}) | (day - {1} if weekday == "*" else day) | (hour - {0})):
        is_late = value in hour and value - 12 in said and (value < 19 or _LATE & stems(line.source))
        if value not in said and not is_late:
            yield f"the line does not hold {value}"
    if month.isalnum() and not (stems(" ".join(month_name)) & in_words & line.stems or "year" in line.wording):
        yield "the line names no month, so that field is *"
    if weekday != "*" and not any(word[:3] == name[:3] for word in words_of(line.source) for name in _WEEKLY):
        yield "the line names no day of the week, so that field is *"
    for number, half in _CLOCK.findall(line.source):
        if int(number) % 12 + 12 * (half.lower() == "p") not in hour:
            yield f"it does not start at {number} {half}m"
    week = CronSim(standard_cron(f"0 0 * * {weekday}"), datetime(2024, 1, 1))
    days = {each.weekday() for each in islice(week, 7)}
    for word in words_of(line.source):
        named = _DAYS.get(word.removesuffix("s"), set())
        if named and (len(days) == 7 or not named <= days) and not _EXCEPT & line.stems:
            yield f"it drops {word}"
