"""What a run has shown so far, in full. The journal keeps only the start of a long value, so the run is replayed."""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from ss.apps.studio.shown import Hide, Part, table
from ss.host.console import Console
from ss.lang.diagnostics import Problem
from ss.lang.masking import mask
from ss.lang.values import Value, to_text
from ss.runtime.entry import Execution, Replay
from ss.runtime.journal.runs import Run

KEPT_LINES = 2_000


class Said(NamedTuple):
    kind: str  # "out" or "note"
    text: str
    drawn: Part | None = None


class Transcript(Console):
    """A console that keeps the last lines that it is given, and counts them all."""

    def __init__(self) -> None:
        self.lines: deque[Said] = deque(maxlen=KEPT_LINES)
        self.count = 0

    def out(self, text: str) -> None:
        self._add(Said("out", text))

    def draws(self, value: Value, hide: Hide = str) -> bool:
        """A table is drawn from its cells, since their JSON has no currencies."""
        if drawn := table(value, hide):
            self._add(Said("out", hide(to_text(value)), drawn))
        return bool(drawn)

    def note(self, text: str) -> None:
        self._add(Said("note", text))

    def _add(self, said: Said) -> None:
        self.lines.append(said)
        self.count += 1


async def shown_so_far(run: Run) -> Transcript:
    with suppress(Problem):  # it stops where the run did
        await Execution(Replay(run), transcript := Transcript()).run()
    transcript.lines = deque((each._replace(text=mask(each.text)) for each in transcript.lines), KEPT_LINES)
    return transcript
