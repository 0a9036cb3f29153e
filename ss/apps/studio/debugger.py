"""The routes that show a past run's lines, and the values at one of them, by replaying its journal."""

import re
from contextlib import suppress
from typing import Any

from pydantic import NonNegativeInt
from starlette.routing import Route

from ss.apps.studio import shown
from ss.apps.studio.endpoint import route
from ss.apps.studio.history import History
from ss.apps.studio.replays import Transcript
from ss.lang.diagnostics import Problem
from ss.lang.masking import mask
from ss.lang.values import Value, to_text
from ss.runtime.entry import Execution, Replay
from ss.runtime.journal.runs import Run
from ss.runtime.preview.moments import Moment


class Debugger:
    def __init__(self, history: History) -> None:
        self._history = history

    def routes(self) -> list[Route]:
        return [route(each, "GET") for each in (self.past_lines, self.moment)]

    async def past_lines(self, run: str) -> Any:
        """List the lines of a run's program as it was then, and the one at which it failed."""
        past = self._history.own(run)
        main = past.stored()[0]["modules"][-1]
        lines = {number: mask(source) for number, source, exact in main["lines"] if exact != "end"}
        failed = re.match(rf"{re.escape(main['file'])}:(\d+):", past.error)
        return {"lines": [*lines.items()], "failed": int(failed[1]) if failed else None}

    async def moment(self, run: str, line: int, turn: NonNegativeInt = 0) -> Any:
        """Give the values at one of the times that a line ran. Turn 0 is the last."""
        past = self._history.own(run)
        found = await _replayed(past, Moment(line, turn or 1))
        if found.turns and (turn > found.turns or (not turn and found.turns > 1)):
            found = await _replayed(past, Moment(line, found.turns))
        values = {"before": [*map(_part, found.before.items())], "after": [*map(_part, found.after.items())]}
        return {"turn": found.turn, "turns": found.turns, **values}


async def _replayed(run: Run, moment: Moment) -> Moment:
    with suppress(Problem):  # it fails, or stops, where the run did
        await Execution(Replay(run, moment), Transcript()).run()
    return moment


def _part(register: tuple[str, Value]) -> shown.Part:
    name, value = register
    part = shown.part_of([value] if isinstance(value, dict) and not shown.part_of(value) else value, mask)
    return (part or shown.prose(mask(to_text(value)))) | {"name": name}
