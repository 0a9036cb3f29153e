"""Counts the mails that a run will send, by previewing it."""

from collections.abc import Mapping

from ss.lang.compiler.program import DecodedProgram
from ss.lang.values import Value
from ss.runtime.outbox import Expected
from ss.runtime.preview.running import QUICK, Extent, run_program
from ss.runtime.session import Session


async def expected_mails(session: Session, program: DecodedProgram, given: Mapping[str, Value]) -> Expected | None:
    """None if the preview cannot tell."""
    async with session.aside() as aside:
        found = run_program(aside, program, given, Extent(seconds=QUICK.seconds))
    spans = {span for span, record in found.records.items() if record.mails}
    if found.failure or found.evaluable.uncounted or not spans:
        return None
    return Expected(sum(len(found.records[span].mails) for span in spans), not spans & found.evaluable.at_most)
