"""The routes that keep a run as a test, run a program's tests, and compare two runs."""

from dataclasses import replace
from typing import Any

import anyio
from starlette.routing import Route

from ss.apps.studio.endpoint import route
from ss.apps.studio.folder import Folder
from ss.apps.studio.history import History
from ss.apps.studio.replays import Transcript
from ss.apps.studio.resuming import program_of
from ss.lang import limits
from ss.lang.hints import for_studio
from ss.lang.masking import mask
from ss.runtime.cases.comparing import compare
from ss.runtime.cases.testing import Verdict
from ss.runtime.entry import keep_case, test_cases
from ss.runtime.settings import Settings


class Cases:
    def __init__(self, folder: Folder, history: History, settings: Settings) -> None:
        self._folder, self._history = folder, history
        self._settings = replace(settings, decode="never", consent="earlier")

    def routes(self) -> list[Route]:
        return [route(self.keep, "POST"), route(self.test, "POST"), route(self.compare, "GET")]

    async def keep(self, run: str, name: str) -> Any:
        past = self._history.own(run)
        program = self._folder.program(program_of(past).as_posix())
        return {"path": (await keep_case(past, program, name, self._settings)).as_posix()}

    async def test(self, path: str) -> Any:
        """Run a program, as it is saved, on each of its cases."""
        return [*map(_view, await test_cases(self._folder.program(path), self._settings, False, Transcript()))]

    async def compare(self, first: str, second: str) -> Any:
        found = await anyio.to_thread.run_sync(compare, self._history.own(first), self._history.own(second))
        rows = found["differing"]
        return found | {"differing": rows[: limits.SHOWN_ROWS], "count": len(rows)}


def _view(verdict: Verdict) -> dict[str, Any]:
    said = [*verdict.differences]
    if stop := verdict.stop:
        said.append(f"{f'Line {stop.span.line}: ' if stop.span else ''}{stop.title} {for_studio(stop.hint)}")
    return {"name": verdict.name, "said": [*map(mask, said)]}
