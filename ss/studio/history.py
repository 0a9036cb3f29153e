"""The routes that read this folder's past runs."""

from itertools import islice
from typing import Any

import anyio
from pydantic import BaseModel
from starlette.routing import Route

from ss.journal import output
from ss.journal.runs import Run, find_run, past_runs
from ss.journal.views import call_view, run_view, timeline
from ss.runtime.settings import Settings
from ss.studio.endpoint import route
from ss.studio.folder import Folder, Forbidden

_MOST_RUNS = 100
_MOST_LINES = 2_000


class Sought(BaseModel):
    """The fields of a request about the past."""

    run: str = ""
    key: str = ""


def printed(run: Run) -> list[tuple[str, str]]:
    """The last lines that a run printed, in order, each after its kind: "out" for %print, "note" for %log."""
    return output.last_lines(run, _MOST_LINES)


class History:
    def __init__(self, settings: Settings, folder: Folder) -> None:
        self._settings = settings
        self._folder = folder

    def routes(self) -> list[Route]:
        return [route(each, "GET", Sought) for each in (self.runs, self.past, self.call)]

    def own(self, name: str) -> Run:
        """Find a run. Raises Forbidden unless it is this folder's."""
        if (run := find_run(name)).folder != str(self._settings.folder):
            raise Forbidden("That run belongs to another folder.", "Open the studio there.")
        return run

    async def runs(self, _: Sought) -> Any:
        own = (run for run in past_runs() if run.folder == str(self._settings.folder))
        return await anyio.to_thread.run_sync(lambda: [*map(run_view, islice(own, _MOST_RUNS))])

    async def past(self, asked: Sought) -> Any:
        """Report one past run, with its timeline and the files that it wrote."""
        run = self.own(asked.run)
        return await anyio.to_thread.run_sync(lambda: run_view(run) | {"calls": timeline(run), "files": run.written()})

    async def call(self, asked: Sought) -> Any:
        """Report one call of a past run in full."""
        return next(map(call_view, self.own(asked.run).calls(asked.key)), None)
