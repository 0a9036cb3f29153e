"""The routes that read this folder's past runs."""

from collections.abc import Callable
from typing import Any

import anyio
from starlette.routing import Route

from ss.apps.studio.endpoint import route
from ss.apps.studio.folder import Folder, Forbidden
from ss.apps.studio.history_files import written_files
from ss.apps.studio.history_list import RunList, summary_of
from ss.runtime.journal import database, output
from ss.runtime.journal.runs import Run, find_run
from ss.runtime.journal.searching import calls_with
from ss.runtime.journal.views import call_view, run_view, timeline, try_views

_MOST_LINES = 2_000


def printed(run: Run) -> list[tuple[str, str]]:
    """The last lines that a run printed, in order, each after its kind: "out" for %print, "note" for %log."""
    return output.last_lines(run, _MOST_LINES)


class History:
    """A journal may be large, so each is read in a thread."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._list = RunList()

    def routes(self) -> list[Route]:
        reads = (self.history, self.summary, self.past, self.printout, self.find, self.call)
        return [route(each, "GET") for each in reads]

    def own(self, name: str) -> Run:
        """Find a run. Raises Forbidden unless it is this folder's, or a subfolder's."""
        if not (run := find_run(name)).is_within:
            raise Forbidden("That run belongs to another folder.", "Open the studio there.")
        return run

    async def _read(self, name: str, view: Callable[[Run], Any]) -> Any:
        def read() -> Any:
            run = self.own(name)
            with database.reporting(database.journal_path(run.id)):
                return view(run)

        return await anyio.to_thread.run_sync(read)

    async def history(self, before: str = "", text: str = "") -> Any:
        """List a page of runs, and say whether there are older ones."""
        runs, more = await anyio.to_thread.run_sync(self._list.page, before, text.strip())
        return {"runs": runs, "more": more}

    async def summary(self, run: str) -> Any:
        """Report a run and the state of its files. The page polls this, and reads the rest when `entries` differs."""

        def view(run: Run) -> Any:
            [[entries]] = run.rows("SELECT count(*) FROM calls")
            return summary_of(run) | written_files(run, self._folder) | {"entries": entries}

        return await self._read(run, view)

    async def past(self, run: str) -> Any:
        """Report one past run, with its timeline and the files that it wrote."""
        return await self._read(run, lambda run: run_view(run) | {"calls": timeline(run), "files": run.written()})

    async def printout(self, run: str) -> Any:
        def view(run: Run) -> Any:
            return {"lines": printed(run), "cut": output.count_lines(run) > _MOST_LINES}

        return await self._read(run, view)

    async def find(self, run: str, text: str) -> Any:
        """List the keys of a run's calls that hold a text."""
        return await self._read(run, lambda run: calls_with(run, text))

    async def call(self, run: str, key: str) -> Any:
        """Report one call of a past run in full."""

        def view(run: Run) -> Any:
            return next((call_view(call) | {"sent": try_views(run, call)} for call in run.calls(key)), None)

        return await self._read(run, view)
