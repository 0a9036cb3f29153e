"""What the page can ask for. Each route hands over to the same functions that the commands use."""

import os
import secrets
import shlex
import subprocess
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import anyio
from anyio.abc import TaskGroup
from pydantic import BaseModel, Field, PositiveInt
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Mount

from ss.apps.studio import replacing, resuming
from ss.apps.studio.analysis import Understanding
from ss.apps.studio.cases import Cases
from ss.apps.studio.debugger import Debugger
from ss.apps.studio.drafts import Drafts
from ss.apps.studio.endpoint import raw_route, route
from ss.apps.studio.examples import JOBS, SET_UP, copy_example, examples
from ss.apps.studio.folder import Changed, Folder
from ss.apps.studio.history import History
from ss.apps.studio.live import Live
from ss.apps.studio.moving import Moving
from ss.apps.studio.outcomes import Outcomes
from ss.apps.studio.own_files import OwnFiles
from ss.apps.studio.replays import Transcript, shown_so_far
from ss.apps.studio.results import Results
from ss.apps.studio.static import PageFiles
from ss.apps.studio.uploads import save_upload
from ss.apps.watch.status import trigger_status
from ss.lang.diagnostics import Problem
from ss.lang.values import Value
from ss.runtime.entry import Plan, Resume, Start, edits_since
from ss.runtime.journal.resumable import is_resumable
from ss.runtime.settings import Settings

_REMEMBERED_STARTS = 1_000

DraftId = Annotated[str, Field(max_length=100)]
RequestId = Annotated[str, Field(min_length=1)]  # names a start or resume, which is done once however often it comes


class Replaced(BaseModel):
    """The stopped run whose place a new run takes."""

    run: str
    same_inputs: list[str]  # those that the new run takes from it
    own_config: bool  # keep its config, not the studio's
    act_again: bool  # repeat what it did outside the folder


class Studio:
    """The studio's state and routes. A method listed in `app` answers at /api/ followed by its name."""

    def __init__(self, settings: Settings, tasks: TaskGroup) -> None:
        self.settings = settings
        self.tasks = tasks
        self.folder = Folder(settings.config)
        self.understanding = Understanding(settings)
        self.history = History(self.folder)
        self.unsaved = Drafts(self.folder.root)
        self.live: Live | None = None
        self.results = Results(self.folder, self.history, lambda: self.live)
        self.moving = Moving(self.folder, self._refuse_if_busy)
        self._number = secrets.randbelow(2**40)  # so that a tab left from an earlier studio names none of our runs
        self._begun: deque[tuple[str, int]] = deque(maxlen=_REMEMBERED_STARTS)  # each request, with its run's number
        self._undoing = anyio.Lock()

    def app(self) -> Starlette:
        reads = (self.files, self.file, self.drafts, self.download, self.watch, self.origin, self.triggers)
        editing = (self.example, self.glance, self.understand, self.accept, self.correct)
        saving = (self.save, self.was_saved, self.set_aside, self.discard)
        running = (self.start, self.differences, self.resume, self.undo, self.stop, self.answer)
        routes = [route(each, "GET") for each in reads]
        routes += [route(each, "POST") for each in (*saving, *editing, *running)]
        routes += [raw_route(self.upload), *self.history.routes(), *self.results.routes(), *self.moving.routes()]
        routes += [*Outcomes(self.folder, self.understanding).routes(), *Debugger(self.history).routes()]
        routes += [*OwnFiles(self.folder).routes(), *Cases(self.folder, self.history, self.settings).routes()]
        return Starlette(routes=[*routes, Mount("/", PageFiles())])

    async def files(self) -> Any:
        def listing() -> dict[str, Any]:
            drafts = sorted({each.path for each in self.unsaved.of()})
            found = self.folder.listing() | {"drafts": drafts, "deleted": self.moving.deleted()}
            return found | {"examples": examples(), "jobs": JOBS}

        return {"folder": self.folder.root.name, "place": self.unsaved.place} | await anyio.to_thread.run_sync(listing)

    async def file(self, path: str) -> Any:
        return self.folder.read(path)

    async def download(self, path: str) -> Any:
        if not (file := self.folder.file(path)).is_file():
            raise Problem(f"{path} is not there any more.", "Run the program again.")
        return FileResponse(file, filename=file.name, media_type="application/octet-stream")

    async def upload(self, request: Request) -> Any:
        """Copy the request's body into the folder, or for a file input into uploads/."""
        query = request.query_params
        return {"path": await save_upload(self.folder, query.get("path", ""), request.stream(), "here" in query)}

    async def save(
        self, path: str, text: str, version: str | None = None, draft: DraftId = "", leaving: bool = False
    ) -> Any:
        """Save a program. If that is refused, the text is kept as `draft`. A tab that is `leaving` gets no answer."""
        program = self.folder.program(path)
        try:
            saved = self.folder.save(path, text, version)
        except Problem:
            if draft:
                self.unsaved.keep(program, draft, text, version)
            raise
        self.unsaved.discard(program, draft)
        if leaving:
            self.unsaved.note_saved(program, draft, text)
        return {"version": saved}

    async def was_saved(self, path: str, draft: DraftId, text: str) -> Any:
        return self.unsaved.was_saved(self.folder.program(path), draft, text)

    async def set_aside(self, path: str, text: str) -> Any:
        return {"path": self.folder.set_aside(path, text)}

    async def drafts(self, path: str) -> Any:
        kept = self.unsaved.of(self.folder.program(path))
        return [{"id": each.id, "text": each.text, "version": each.base, "time": each.time} for each in kept]

    async def discard(self, path: str, draft: DraftId, text: str) -> Any:
        self.unsaved.discard(self.folder.program(path), draft, text)

    async def example(self, path: str) -> Any:
        steps = {"set_up": SET_UP[path]} if path in SET_UP else {}
        return {"path": copy_example(self.folder, path), **steps}

    async def triggers(self, path: str) -> Any:
        """Report the triggers of a program as it is saved, with the command that watches it. The page polls this."""
        program = self.folder.program(path)
        status = await anyio.to_thread.run_sync(trigger_status, program, await self.understanding.triggers(program))
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        return status | {"command": join(["strusky", "watch", program.as_posix()])}

    async def glance(self, path: str, text: str) -> Any:
        """Analyse the editor's text quickly, with no model or server."""
        return await self.understanding.at_once(self.folder.program(path), text)

    async def understand(self, path: str, text: str, servers: list[str] | None = None, tab: str = "") -> Any:
        """Analyse the editor's text in full, approving the servers that the page lists."""
        program = self.folder.program(path)
        if servers:
            await self.understanding.agree(program, text, servers)
        return await self.understanding.fully(program, text, tab)

    async def accept(self, path: str, text: str, readings: dict[str, list[str]]) -> Any:
        await self.understanding.accept(self.folder.program(path), text, readings)

    async def correct(self, path: str, text: str, line: int, readings: dict[str, list[str]]) -> Any:
        await self.understanding.correct(self.folder.program(path), text, line, readings)

    async def start(
        self,
        request: RequestId,
        path: str,
        version: str,
        inputs: dict[str, str] | None = None,
        first: PositiveInt | None = None,
        reuse: bool = False,
        replaces: Replaced | None = None,
    ) -> Any:
        """Run a program, if it is still the version that the page names. A trial, of the `first` items, is dry."""
        program = self.folder.program(path)
        if number := self._begun_by(request):
            return {"unfit": {}, "number": number}
        given: dict[str, Value] = {**(inputs or {})}
        if replaces:
            given = await replacing.same_inputs(self.history.own(replaces.run), replaces.same_inputs) | given
        if unfit := await self.understanding.unfit_inputs(program, given):
            return {"unfit": unfit}
        if version != self.folder.version(program):
            title = f"{path} has changed since you pressed Run, so nothing ran."
            raise Changed(title, "Look it over, and press Run again.")
        settings = replace(self.settings, first=first, dry_run=first is not None, reuse=reuse, shows_registers=True)
        if replaces:
            settings = await self._in_place_of(replaces, program, settings)
        plan = Start(program, settings, given, confirm=True)
        return {"unfit": {}, "number": self._launch(request, program, plan, Transcript())}

    async def _in_place_of(self, replaced: Replaced, program: Path, settings: Settings) -> Settings:
        """Take back what a stopped run wrote, and give the settings for the run that replaces it."""
        old = self.history.own(replaced.run)
        if not old.is_here:
            raise Problem(f"That run belongs to the folder {old.folder}.", "Open the studio there to run it anew.")
        if settings.dry_run or resuming.program_of(old) != program or not is_resumable(old):
            raise Changed("That run can no longer go on, so nothing ran.", 'It is under "Past runs".')
        settings = replace(settings, reuse=True, replaces=old.id, act_again=replaced.act_again)
        if replaced.own_config and (kept := old.stored()[2])["config"]:
            from_folder = kept.get("config_from_folder", False)
            settings = replace(settings, config=Path(kept["config"]), config_from_folder=from_folder)
        self._refuse_if_busy()
        async with self._undoing:
            await replacing.refuse_if_broken(program, settings)
            await anyio.to_thread.run_sync(replacing.take_back, old)
        return settings

    async def origin(self, run: str) -> Any:
        past = self.history.own(run)
        path = resuming.program_of(past).as_posix()
        return {"path": path, "started": past.started, "actions": replacing.actions_of(past)}

    async def differences(self, run: str, inputs: dict[str, str]) -> Any:
        """Say all that resuming a run would ignore: changed files, edited inputs and the studio's config."""
        past = self.history.own(run)
        changes = [await edits_since(past), await replacing.changed_inputs(past, inputs)]
        return {"changes": [*filter(None, changes)], "config": resuming.other_config(past, self.settings)}

    async def resume(self, request: RequestId, run: str, own_config: bool = True) -> Any:
        past = self.history.own(run)
        if past.status == "done" and not self._begun_by(request):
            raise Changed("That run has finished meanwhile.", 'It is under "Past runs".')
        plan = Resume(past, resuming.passed_on(self.settings, own_config))
        earlier = await shown_so_far(past)
        return {"number": self._launch(request, resuming.program_of(past), plan, earlier)}

    def _begun_by(self, request: str) -> int | None:
        """The number of the run that this request has begun already."""
        return dict(self._begun).get(request)

    def _launch(self, request: str, program: Path, plan: Plan, earlier: Transcript) -> int:
        """Begin a run, unless this request has already, and return its number."""
        if number := self._begun_by(request):
            return number
        self._refuse_if_busy()
        self._number += 1
        self._begun.append((request, self._number))
        if self.live and self.live.trial_files:
            self.live.trial_files.close()
        self.live = Live(self._number, program.as_posix(), plan, earlier)
        self.tasks.start_soon(self.live.run)
        return self._number

    def _refuse_if_busy(self) -> None:
        if self.live and self.live.status == "running":
            raise Problem(f"{self.live.path} is still running.", "Stop it, or wait until it ends.")
        if self._undoing.locked():
            raise Problem("A run is being undone.", "Wait until that is done.")

    async def undo(self, run: str) -> Any:
        past = self.history.own(run)
        self._refuse_if_busy()
        async with self._undoing:
            outcome = await anyio.to_thread.run_sync(resuming.undone, past)
        if self.live:
            self.live.read_journal()
        return outcome

    def _live(self, number: int) -> Live:
        if not (self.live and self.live.number == number):
            raise Changed("That was meant for a run that has ended, so nothing was done.")
        return self.live

    async def stop(self, number: int) -> Any:
        self._live(number).stop()

    async def answer(self, number: int, asking: int, text: str) -> Any:
        """Answer the question `asking` of the live run `number`."""
        self._live(number).answer(text, asking)

    async def watch(self, number: int | None = None, since: int = 0) -> Any:
        """Report the live run. The page polls this, saying how many lines it has seen of the run `number`."""
        if self.live:  # it may have been undone or resumed elsewhere
            self.live.read_journal()
        live = self.live and self.live.view(since if number == self.live.number else 0)
        return {"live": live, "notice": self.understanding.notices.latest}
