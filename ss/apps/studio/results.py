"""The routes that show what a run has made: its files and its registers."""

from collections.abc import Callable
from typing import Any

import anyio
from pydantic import BaseModel
from starlette.routing import Route

from ss.apps.studio.endpoint import route
from ss.apps.studio.folder import Changed, Folder
from ss.apps.studio.history import History
from ss.apps.studio.history_files import written_files
from ss.apps.studio.live import Live
from ss.apps.studio.previews import preview
from ss.apps.studio.shown import register_parts
from ss.host import disk
from ss.host.console import Console
from ss.lang.diagnostics import Problem
from ss.lang.masking import mask
from ss.runtime.entry import Execution, Replay


class Wanted(BaseModel):
    """The fields of a request for results."""

    path: str = ""
    sheet: str = ""
    run: str = ""
    number: int = 0  # a live run; with a path, the trial whose copy is meant


class _Silent(Console):
    def out(self, text: str) -> None:
        pass

    def note(self, text: str) -> None:
        pass


class Results:
    def __init__(self, folder: Folder, history: History, current: Callable[[], Live | None]) -> None:
        self._folder, self._history, self._current = folder, history, current

    def routes(self) -> list[Route]:
        return [route(each, "GET", Wanted) for each in (self.results, self.registers, self.preview)]

    def _live(self, number: int) -> Live:
        if (live := self._current()) is None or live.number != number:
            raise Changed("Another run has begun since, so this one's results are no longer here.")
        return live

    async def results(self, asked: Wanted) -> Any:
        """List the files and registers of the current run, once it has ended."""
        live = self._live(asked.number)

        def files() -> dict[str, Any]:
            if live.trial_files:
                return live.trial_files.view(self._folder)
            if live.run_id:
                return written_files(self._history.own(live.run_id), self._folder)
            return {"files": [], "file_count": 0}

        return await anyio.to_thread.run_sync(files) | {"registers": live.registers}

    async def registers(self, asked: Wanted) -> Any:
        """Work out a finished run's registers from its journal, which calls nothing and changes nothing."""
        if (run := self._history.own(asked.run)).status != "done":
            raise Problem("Only a run that has finished can show its registers.", "Resume it first.")
        runner = await Execution(Replay(run), _Silent()).run()
        return register_parts(runner.machine.registers, lambda text: mask(runner.session.secrets.hide(text)))

    async def preview(self, asked: Wanted) -> Any:
        """Show one of the folder's files, or what a trial would have written to it."""
        path = self._folder.file(asked.path)
        trial = self._live(asked.number).trial_files if asked.number else None
        found = (trial and trial.copy_of(asked.path)) if asked.number else path
        try:
            if not (found and found.is_file()):
                raise Problem(f"{asked.path} is not there any more.", "Run the program again.")
            return await anyio.to_thread.run_sync(preview, found, asked.sheet)
        except OSError as error:
            raise disk.file_problem("show", path, error) from None
