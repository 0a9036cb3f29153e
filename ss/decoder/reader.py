"""What reading a loose line takes, whatever the model: the proofs, and the refusals that need no model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, nullcontext

from ss.decoder import refusals
from ss.decoder.line import LooseLine
from ss.decoder.proofs.fitting import check_fit
from ss.decoder.proofs.versions import failures
from ss.decoder.refusals import Objection, Reading, Unclear
from ss.decoder.translate.triggers import has_trigger
from ss.lang.compiler.checks import unknown_tool

MOST_PIECES = 300


def prove(line: LooseLine, reading: Reading) -> None:
    """Every proof on a new reading. Raises Objection or Unclear."""
    if not has_trigger(reading):
        check_fit(line, reading)
    for _, reason in failures(line, reading):
        raise Objection(reason)
    if has_trigger(reading):
        check_fit(line, reading)


def refuse_at_once(line: LooseLine) -> None:
    if len(line.pieces) > MOST_PIECES:
        raise refusals.too_long(MOST_PIECES)
    for name in (name for name in line.tools if name not in line.scope.tools):
        missing = unknown_tool(name, line.scope.tools)
        raise Unclear(missing.title, missing.hint)


def refusal_after(line: LooseLine, objections: list[Objection]) -> Unclear:
    """What to say when no draft has passed."""
    return objections[0].refusal or refusals.not_understood(line, objections[0].reason)


class Reader(ABC):
    jobs = 1  # lines worth asking about at once

    def reading_ahead(self, lines: Iterable[LooseLine]) -> AbstractAsyncContextManager[None]:
        """Inside the block, these lines may be asked about before their turn."""
        return nullcontext()

    @abstractmethod
    async def read(self, line: LooseLine) -> Reading:
        """The line's opcodes. Raises Unclear if it has no reading that can be trusted."""
