"""What the page can ask for. Each route hands over to the same functions that the commands use."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from anyio.abc import TaskGroup
from pydantic import BaseModel, PositiveInt
from starlette.applications import Starlette
from starlette.responses import FileResponse
from starlette.routing import Mount

from ss import limits
from ss.diagnostics import Problem
from ss.runtime.entry import Plan, Resume, Start, edits_since
from ss.runtime.settings import Settings
from ss.studio.endpoint import route
from ss.studio.folder import Folder, examples
from ss.studio.history import History
from ss.studio.live import Live
from ss.studio.static import PageFiles
from ss.studio.understanding import Understanding

_PERMISSIONS = ("allow_write", "allow_local", "allow_shell")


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
    number: int = 0
    since: int = 0


class Studio:
    """The studio's state and routes. A method listed in `app` answers at /api/ followed by its name."""

    def __init__(self, settings: Settings, tasks: TaskGroup) -> None:
        self.settings = settings
        self.tasks = tasks
        self.folder = Folder(settings.config)
        self.understanding = Understanding(settings)
        self.history = History(settings, self.folder)
        self.live: Live | None = None

    def app(self) -> Starlette:
        reads = (self.files, self.file, self.download, self.watch, self.changes)
        acts = (self.save, self.example, self.glance, self.understand, self.accept, self.start, self.resume)
        routes = [route(each, "GET", Asked) for each in reads]
        routes += [route(each, "POST", Asked) for each in (*acts, self.stop, self.answer)]
        return Starlette(routes=[*routes, *self.history.routes(), Mount("/", PageFiles())])

    async def files(self, _: Asked) -> Any:
        return {"folder": self.folder.root.name, "programs": self.folder.programs(), "examples": examples()}

    async def file(self, asked: Asked) -> Any:
        return self.folder.read(asked.path)

    async def download(self, asked: Asked) -> Any:
        if not (path := self.folder.file(asked.path)).is_file():
            raise Problem(f"{asked.path} is not there any more.", "Run the program again.")
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    async def save(self, asked: Asked) -> Any:
        return {"version": self.folder.save(asked.path, asked.text, asked.version)}

    async def example(self, asked: Asked) -> Any:
        return {"path": self.folder.copy_example(asked.path)}

    async def glance(self, asked: Asked) -> Any:
        """Analyse the editor's text quickly, with no model or server."""
        return await self.understanding.at_once(self.folder.program(asked.path), asked.text)

    async def understand(self, asked: Asked) -> Any:
        """Analyse the editor's text in full, approving the servers that the page lists."""
        path = self.folder.program(asked.path)
        if asked.servers:
            await self.understanding.agree(path, asked.text, asked.servers)
        return await self.understanding.fully(path, asked.text)

    async def accept(self, asked: Asked) -> Any:
        await self.understanding.accept(self.folder.program(asked.path), asked.text, asked.readings)

    async def start(self, asked: Asked) -> Any:
        path = self.folder.program(asked.path)
        if unfit := await self.understanding.unfit_inputs(path, asked.inputs):
            return {"unfit": unfit}
        settings = replace(self.settings, first=asked.first, reuse=asked.reuse, shows_registers=True)
        self._launch(path, Start(path, settings, asked.inputs, confirm=True))
        return {"unfit": {}}

    async def changes(self, asked: Asked) -> Any:
        """Say which files have changed since a run began."""
        return await edits_since(self.history.own(asked.run))

    async def resume(self, asked: Asked) -> Any:
        run = self.history.own(asked.run)
        allowed = {name: given for name in _PERMISSIONS if (given := getattr(self.settings, name))}
        allowed["shows_registers"] = True
        if self.settings.max_steps != limits.STEPS:
            allowed["max_steps"] = self.settings.max_steps
        self._launch(Path(run.file), Resume(run, allowed))

    def _launch(self, path: Path, plan: Plan) -> None:
        if self.live and self.live.status == "running":
            raise Problem(f"{self.live.path} is still running.", "Stop it, or wait until it ends.")
        live = self.live = Live(self.live.number + 1 if self.live else 1, path.as_posix(), plan)
        self.tasks.start_soon(live.run)

    async def stop(self, _: Asked) -> Any:
        if self.live:
            self.live.stop()

    async def answer(self, asked: Asked) -> Any:
        if self.live:
            self.live.answer(asked.text)

    async def watch(self, asked: Asked) -> Any:
        """Report the current run's state and new output. The page polls this."""
        live = self.live and self.live.view(asked.since if asked.number == self.live.number else 0)
        return {"live": live, "notice": self.understanding.notices.latest}
