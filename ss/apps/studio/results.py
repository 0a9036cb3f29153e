"""The routes that show what a run has made: its files and its registers."""

from collections.abc import Callable
from typing import Any

import anyio
from starlette.routing import Route

from ss.apps.studio.endpoint import route
from ss.apps.studio.folder import Changed, Folder
from ss.apps.studio.history import History
from ss.apps.studio.history_files import written_files
from ss.apps.studio.live import Live
from ss.apps.studio.previews import preview
from ss.apps.studio.replays import Transcript
from ss.apps.studio.shown import register_parts
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.runtime.entry import Execution, Replay


class Results:
    def __init__(self, folder: Folder, history: History, current: Callable[[], Live | None]) -> None:
        self._folder, self._history, self._current = folder, history, current

    def routes(self) -> list[Route]:
        return [route(each, "GET") for each in (self.results, self.registers, self.preview)]

    def _live(self, number: int) -> Live:
        if (live := self._current()) is None or live.number != number:
            raise Changed("Another run has begun since, so this one's results are no longer here.")
        return live

    async def results(self, number: int, registers: bool = True) -> Any:
        """List the files and registers of the live run, once it has ended. The page polls this for the files."""
        live = self._live(number)

        def files() -> dict[str, Any]:
            if live.trial_files:
                return live.trial_files.view(self._folder)
            if live.run_id:
                return written_files(self._history.own(live.run_id), self._folder)
            return {"files": [], "file_count": 0}

        return await anyio.to_thread.run_sync(files) | ({"registers": live.registers} if registers else {})

    async def registers(self, run: str) -> Any:
        """Work out a finished run's registers from its journal, which calls nothing and changes nothing."""
        if (past := self._history.own(run)).status != "done":
            raise Problem("Only a run that has finished can show its registers.", "Resume it first.")
        runner = await Execution(Replay(past), Transcript()).run()
        return register_parts(runner.machine.registers, runner.session.hide)

    async def preview(self, path: str, sheet: str = "", number: int | None = None) -> Any:
        """Show one of the folder's files, or what the trial with this number would have written to it."""
        file = self._folder.file(path)
        trial = self._live(number).trial_files if number else None
        found = (trial and trial.copy_of(path)) if number else file
        try:
            if not (found and found.is_file()):
                raise Problem(f"{path} is not there any more.", "Run the program again.")
            return await anyio.to_thread.run_sync(preview, found, sheet)
        except OSError as error:
            raise disk.file_problem("show", file, error) from None
