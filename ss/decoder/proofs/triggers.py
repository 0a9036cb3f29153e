"""A trigger must have a line of its own, and keep that line's folders, names and digits."""

import re
from collections.abc import Iterator

from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, within
from ss.decoder.refusals import Reading
from ss.lang import opcodes as op
from ss.lang.compiler.triggers import schedule_in_words
from ss.lang.diagnostics import Problem, shorten


def trigger_objections(line: LooseLine, reading: Reading) -> Iterator[str]:
    """What the reading invents or drops."""
    *others, trigger = reading
    if not isinstance(trigger, op.Trigger) or any(not isinstance(each, op.Input) or each.default for each in others):
        yield "a trigger must have a line of its own"
        return
    if line.infers or line.tools:
        yield "it drops what the line says to do"
    for piece in line.pieces:
        said = bare(piece.exact).strip('"').removeprefix("./").rstrip("/")
        is_kept = said in (bare(f"${trigger.into}"), trigger.into) or said in bare(trigger.what)
        is_time = trigger.on == "every" and piece.kind in ("code", "number", "path")
        if piece.required and not is_kept and not is_time:
            yield f"it drops {shorten(piece.text)}"
    if trigger.on == "every":
        yield from _of_schedule(line, trigger.what)
    elif trigger.on == "file":
        folders = (each for each in trigger.what.split("/")[:-1] if each not in (".", "**"))
        yield from (
            f'the line does not hold "{shorten(each)}"' for each in folders if not within(bare(each), line.wording)
        )


def _of_schedule(line: LooseLine, cron: str) -> Iterator[str]:
    try:
        schedule_in_words(cron)
    except Problem as problem:
        yield problem.diagnostic.title.rstrip(".")
        return
    hours = {each % 12 or 12 for each in whole_numbers(cron.split()[1])}
    yield from (
        f"it drops {each}" for each in sorted(whole_numbers(line.source) - {0, 1} - whole_numbers(cron) - hours)
    )


def whole_numbers(text: str) -> set[int]:
    return {int(each) for each in re.findall(r"\d{1,9}", text)}
