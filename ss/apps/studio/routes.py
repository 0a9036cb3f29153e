"""What the page can ask for. Each route hands over to the same functions that the commands use."""

import os
import secrets
import shlex
import subprocess
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import TaskGroup
from pydantic import BaseModel, Field, PositiveInt
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Mount

from ss.apps.studio import replacing, resuming
from ss.apps.studio.analysis import Understanding
from ss.apps.studio.drafts import Drafts
from ss.apps.studio.endpoint import raw_route, route
from ss.apps.studio.examples import JOBS, SET_UP, copy_example, examples
from ss.apps.studio.folder import Changed, Folder
from ss.apps.studio.history import History, printed
from ss.apps.studio.live import Live
from ss.apps.studio.results import Results
from ss.apps.studio.static import PageFiles
from ss.apps.studio.uploads import save_upload
from ss.apps.watch.status import trigger_status
from ss.lang.diagnostics import Problem
from ss.runtime.entry import Plan, Resume, Start, edits_since
from ss.runtime.journal.runs import Run
from ss.runtime.journal.views import run_view
from ss.runtime.settings import Settings

_REMEMBERED_STARTS = 1_000


class Asked(BaseModel):
    """The fields of every request, from its query or its JSON body."""

    path: str = ""
    text: str = ""
    version: str | None = None
    readings: dict[str, list[str]] = {}
    servers: list[str] = []
    inputs: dict[str, str] = {}
    first: PositiveInt | None = None
    reuse: bool = False
    run: str = ""
    key: str = ""
    since: int = 0
    line: int = 0
    own_config: bool = True
    same_inputs: list[str] = []  # those that a start takes from the `run` that it replaces
    act_again: bool = False
    leaving: bool = False  # the tab is closing, and will not see the answer
    # These name what a request is meant for. An answer needs both. Others are otherwise for whatever is current.
    number: int = 0  # a live run
    asking: int = 0  # one of its questions
    request: str = ""  # a start or resume, which is carried out once however often it comes
    draft: str = Field("", max_length=100)
    tab: str = ""


class Studio:
    """The studio's state and routes. A method listed in `app` answers at /api/ followed by its name."""

    def __init__(self, settings: Settings, tasks: TaskGroup) -> None:
        self.settings = settings
        self.tasks = tasks
        self.folder = Folder(settings.config)
        self.understanding = Understanding(settings)
        self.history = History(settings, self.folder)
        self.unsaved = Drafts(self.folder.root)
        self.live: Live | None = None
        self.results = Results(self.folder, self.history, lambda: self.live)
        self._number = secrets.randbelow(2**40)  # so that a tab left from an earlier studio names none of our runs
        self._begun: deque[tuple[str, int]] = deque(maxlen=_REMEMBERED_STARTS)  # each request, with its run's number
        self._undoing = anyio.Lock()

    def app(self) -> Starlette:
        reads = (
            self.files,
            self.file,
            self.drafts,
            self.download,
            self.watch,
            self.changes,
            self.origin,
            self.triggers,
        )
        editing = (self.example, self.glance, self.understand, self.accept, self.correct)
        saving = (self.save, self.was_saved, self.set_aside, self.discard)
        running = (self.start, self.differences, self.resume, self.undo, self.stop, self.answer)
        routes = [route(each, "GET", Asked) for each in reads]
        routes += [route(each, "POST", Asked) for each in (*saving, *editing, *running)]
        routes += [raw_route(self.upload), *self.history.routes(), *self.results.routes()]
        return Starlette(routes=[*routes, Mount("/", PageFiles())])

    async def files(self, _: Asked) -> Any:
        def listing() -> dict[str, Any]:
            drafts = sorted({each.path for each in self.unsaved.of()})
            return {"programs": self.folder.programs(), "drafts": drafts, "examples": examples(), "jobs": JOBS}

        return {"folder": self.folder.root.name, "place": self.unsaved.place} | await anyio.to_thread.run_sync(listing)

    async def file(self, asked: Asked) -> Any:
        return self.folder.read(asked.path)

    async def download(self, asked: Asked) -> Any:
        if not (path := self.folder.file(asked.path)).is_file():
            raise Problem(f"{asked.path} is not there any more.", "Run the program again.")
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    async def upload(self, request: Request) -> Any:
        """Copy the request's body into the folder, for a file input."""
        return {"path": await save_upload(self.folder, request.query_params.get("path", ""), request.stream())}

    async def save(self, asked: Asked) -> Any:
        """Save a program. If that is refused, the text is kept as the draft that the request names."""
        path = self.folder.program(asked.path)
        try:
            version = self.folder.save(asked.path, asked.text, asked.version)
        except Problem:
            if asked.draft:
                self.unsaved.keep(path, asked.draft, asked.text, asked.version)
            raise
        self.unsaved.discard(path, asked.draft)
        if asked.leaving:
            self.unsaved.note_saved(path, asked.draft, asked.text)
        return {"version": version}

    async def was_saved(self, asked: Asked) -> Any:
        return self.unsaved.was_saved(self.folder.program(asked.path), asked.draft, asked.text)

    async def set_aside(self, asked: Asked) -> Any:
        return {"path": self.folder.set_aside(asked.path, asked.text)}

    async def drafts(self, asked: Asked) -> Any:
        kept = self.unsaved.of(self.folder.program(asked.path))
        return [{"id": each.id, "text": each.text, "version": each.base, "time": each.time} for each in kept]

    async def discard(self, asked: Asked) -> Any:
        self.unsaved.discard(self.folder.program(asked.path), asked.draft, asked.text)

    async def example(self, asked: Asked) -> Any:
        steps = {"set_up": SET_UP[asked.path]} if asked.path in SET_UP else {}
        return {"path": copy_example(self.folder, asked.path), **steps}

    async def triggers(self, asked: Asked) -> Any:
        """Report the triggers of a program as it is saved, with the command that watches it. The page polls this."""
        path = self.folder.program(asked.path)
        status = await anyio.to_thread.run_sync(trigger_status, path, await self.understanding.triggers(path))
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        return status | {"command": join(["strusky", "watch", path.as_posix()])}

    async def glance(self, asked: Asked) -> Any:
        """Analyse the editor's text quickly, with no model or server."""
        return await self.understanding.at_once(self.folder.program(asked.path), asked.text)

    async def understand(self, asked: Asked) -> Any:
        """Analyse the editor's text in full, approving the servers that the page lists."""
        path = self.folder.program(asked.path)
        if asked.servers:
            await self.understanding.agree(path, asked.text, asked.servers)
        return await self.understanding.fully(path, asked.text, asked.tab)

    async def accept(self, asked: Asked) -> Any:
        await self.understanding.accept(self.folder.program(asked.path), asked.text, asked.readings)

    async def correct(self, asked: Asked) -> Any:
        await self.understanding.correct(self.folder.program(asked.path), asked.text, asked.line, asked.readings)

    async def start(self, asked: Asked) -> Any:
        """Run a program, if it is still the version that the page names. A trial is a dry run.

        If the request names a stopped run, the new one takes its place.
        """
        path = self.folder.program(asked.path)
        if number := self._number_for(asked):
            return {"unfit": {}, "number": number}
        old = self.history.own(asked.run) if asked.run else None
        inputs = {**(await replacing.same_inputs(old, asked.same_inputs) if old else {}), **asked.inputs}
        if unfit := await self.understanding.unfit_inputs(path, inputs):
            return {"unfit": unfit}
        if asked.version not in (None, self.folder.version(path)):
            title = f"{asked.path} has changed since you pressed Run, so nothing ran."
            raise Changed(title, "Look it over, and press Run again.")
        trial = asked.first is not None
        settings = replace(self.settings, first=asked.first, dry_run=trial, reuse=asked.reuse, shows_registers=True)
        if old:
            settings = await self._in_place_of(old, path, settings, asked)
        return {"unfit": {}, "number": self._launch(asked, path, Start(path, settings, inputs, confirm=True), [])}

    async def _in_place_of(self, old: Run, path: Path, settings: Settings, asked: Asked) -> Settings:
        """Take back what a stopped run wrote, and give the settings for the run that replaces it."""
        if settings.dry_run or resuming.program_of(old) != path or not run_view(old)["resumable"]:
            raise Changed("That run can no longer go on, so nothing ran.", 'It is under "Past runs".')
        settings = replace(settings, reuse=True, replaces=old.id, act_again=asked.act_again)
        if asked.own_config and (kept := old.stored()[2])["config"]:
            from_folder = kept.get("config_from_folder", False)
            settings = replace(settings, config=Path(kept["config"]), config_from_folder=from_folder)
        self._refuse_if_busy()
        async with self._undoing:
            await replacing.refuse_if_broken(path, settings)
            await anyio.to_thread.run_sync(replacing.take_back, old)
        return settings

    async def changes(self, asked: Asked) -> Any:
        """Say which files have changed since a run began."""
        return await edits_since(self.history.own(asked.run))

    async def origin(self, asked: Asked) -> Any:
        run = self.history.own(asked.run)
        return {
            "path": resuming.program_of(run).as_posix(),
            "started": run.started,
            "actions": replacing.actions_of(run),
        }

    async def differences(self, asked: Asked) -> Any:
        """Say all that resuming a run would ignore: changed files, edited inputs and the studio's config."""
        run = self.history.own(asked.run)
        changes = [await edits_since(run), await replacing.changed_inputs(run, asked.inputs)]
        return {"changes": [*filter(None, changes)], "config": resuming.other_config(run, self.settings)}

    async def resume(self, asked: Asked) -> Any:
        run = self.history.own(asked.run)
        if asked.request and run.status == "done" and asked.request not in dict(self._begun):
            raise Changed("That run has finished meanwhile.", 'It is under "Past runs".')
        plan = Resume(run, resuming.passed_on(self.settings, asked.own_config))
        earlier = await anyio.to_thread.run_sync(printed, run)
        return {"number": self._launch(asked, resuming.program_of(run), plan, earlier)}

    def _number_for(self, asked: Asked) -> int | None:
        """The run that this request has begun already."""
        return dict(self._begun).get(asked.request) if asked.request else None

    def _launch(self, asked: Asked, path: Path, plan: Plan, earlier: list[tuple[str, str]]) -> int:
        """Begin a run, unless this request has already, and return its number."""
        if number := self._number_for(asked):
            return number
        self._refuse_if_busy()
        self._number += 1
        self._begun.append((asked.request, self._number))
        if self.live and self.live.trial_files:
            self.live.trial_files.close()
        self.live = Live(self._number, path.as_posix(), plan, earlier)
        self.tasks.start_soon(self.live.run)
        return self._number

    def _refuse_if_busy(self) -> None:
        if self.live and self.live.status == "running":
            raise Problem(f"{self.live.path} is still running.", "Stop it, or wait until it ends.")
        if self._undoing.locked():
            raise Problem("A run is being undone.", "Wait until that is done.")

    async def undo(self, asked: Asked) -> Any:
        run = self.history.own(asked.run)
        self._refuse_if_busy()
        async with self._undoing:
            outcome = await anyio.to_thread.run_sync(resuming.undone, run)
        if self.live:
            self.live.read_journal()
        return outcome

    def _meant(self, asked: Asked) -> Live | None:
        if asked.number and not (self.live and self.live.number == asked.number):
            raise Changed("That was meant for a run that has ended, so nothing was done.")
        return self.live

    async def stop(self, asked: Asked) -> Any:
        if live := self._meant(asked):
            live.stop()

    async def answer(self, asked: Asked) -> Any:
        if not (asked.number and asked.asking and (live := self._meant(asked))):
            raise Changed(
                "That answer does not say which question it is for, so it was not used.", "Load the page again."
            )
        live.answer(asked.text, asked.asking)

    async def watch(self, asked: Asked) -> Any:
        """Report the current run's state and new output. The page polls this."""
        live = self.live and self.live.view(asked.since if asked.number == self.live.number else 0)
        return {"live": live, "notice": self.understanding.notices.latest}
