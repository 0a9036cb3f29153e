"""The open documents. Each edit is checked at once, and its loose lines are read after a pause."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from anyio.from_thread import BlockingPortal

from ss.apps.lsp.document import Document
from ss.lang.diagnostics import Diagnostic, StruskyError
from ss.lang.effects import Signature
from ss.runtime.editing import Editing, problems_of
from ss.runtime.entry import preview_loaded
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded
from ss.runtime.preview.outcomes import Preview
from ss.runtime.preview.running import Extent
from ss.runtime.session import Session
from ss.runtime.settings import Settings

PAUSE = 1.0  # seconds with no edit before the model is asked


@dataclass(frozen=True, slots=True)
class Analysis:
    loaded: Loaded | None  # None if it cannot be loaded at all, as with a mistake in the config
    problems: list[Diagnostic]
    pending: list[Entry] = field(default_factory=list)  # the loose lines that the model is yet to read

    @property
    def entries(self) -> list[Entry]:
        """The statements of the document itself."""
        return self.loaded.sources[-1].entries if self.loaded else []

    @property
    def tools(self) -> Mapping[str, Signature]:
        return self.loaded.program.main.tools(self.loaded.program.builtins) if self.loaded else {}

    def entry_at(self, line: int) -> Entry | None:
        """The statement on this line, counted from 0."""
        return next((each for each in self.entries if each.span.line <= line + 1 <= each.statement.last_line), None)


@dataclass(slots=True)
class Check:
    """The work on one version of a document."""

    document: Document
    last_read: Analysis | None = None  # the latest that the model has finished, perhaps of an earlier version
    analysis: Analysis = field(default_factory=lambda: Analysis(None, []))
    checked: anyio.Event = field(default_factory=anyio.Event)  # `analysis` has all that needs no model
    finished: anyio.Event = field(default_factory=anyio.Event)  # and the rest, unless it was cancelled
    hurried: anyio.Event = field(default_factory=anyio.Event)  # the user is waiting, so there is no pause
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)


class Workspace:
    def __init__(
        self, settings: Settings, tasks: TaskGroup, reader: BlockingPortal, show: Callable[[Document, Analysis], None]
    ) -> None:
        """`reader` is the thread in which the model reads. `show` is given each new analysis."""
        self._settings, self._tasks, self._reader, self._show = settings, tasks, reader, show
        self._editing: dict[Path, Editing] = {}  # by working folder
        self._one_load = anyio.CapacityLimiter(1)  # so that the edits of a long program do not pile up as threads
        self.checks: dict[str, Check] = {}  # by address

    def update(self, document: Document, is_typed: bool = True) -> None:
        if older := self.checks.get(document.uri):
            older.scope.cancel()
        check = self.checks[document.uri] = Check(document, older.last_read if older else None)
        self._tasks.start_soon(self._check, check, PAUSE if is_typed else 0)

    def refresh(self) -> None:
        """Check each document again, since an import, a lock, a table or the config may have changed."""
        for check in [*self.checks.values()]:
            self.update(check.document)

    def close(self, uri: str) -> None:
        if check := self.checks.pop(uri, None):
            check.scope.cancel()
        if in_use := {each.document.folder for each in self.checks.values()}:  # each folder may have loaded a model
            for folder in self._editing.keys() - in_use:
                self._reader.start_task_soon(self._editing[folder].rest)

    async def checked(self, uri: str) -> Check | None:
        """The check of a document's latest text, once it has all that needs no model."""
        while (check := self.checks.get(uri)) and not check.checked.is_set():
            await check.checked.wait()
        return check

    async def finished(self, document: Document) -> Check | None:
        """The check of this text, with its loose lines read. None if the text has changed meanwhile."""
        while (check := self.checks.get(document.uri)) and check.document.text == document.text:
            if check.finished.is_set():
                return check
            check.hurried.set()
            await check.finished.wait()
        return None

    async def at_once(self, document: Document) -> Analysis:
        """Analyse with the grammar and the lock file alone."""
        editing = self._editing_of(document)

        async def load() -> Analysis:
            async with editing.quick(document.path) as session:
                loaded = await session.load(document.path, document.text)
                unasked = [entry for source in loaded.sources for entry in source.entries if entry.unasked]
                return _analysis(session, loaded, [] if self._settings.decode == "never" else unasked)

        try:
            return await anyio.to_thread.run_sync(anyio.run, load, limiter=self._one_load)
        except Exception as error:
            return Analysis(None, reasons(error))

    async def preview(self, document: Document, loaded: Loaded, extent: Extent) -> tuple[Preview, Callable[[str], str]]:
        settings = self._editing_of(document).settings
        return await preview_loaded(document.path, settings, loaded, {}, extent)

    async def aclose(self) -> None:
        for editing in self._editing.values():
            await asyncio.wrap_future(self._reader.start_task_soon(editing.rest))

    def _editing_of(self, document: Document) -> Editing:
        if (folder := document.folder) not in self._editing:
            settings = replace(self._settings, folder=folder, config_folder=folder, pins_only=True, may_download=False)
            self._editing[folder] = Editing(settings)
        return self._editing[folder]

    async def _check(self, check: Check, pause: float) -> None:
        try:
            with check.scope:
                await self._settle(check, await self.at_once(check.document))
                if check.analysis.pending:
                    with anyio.move_on_after(pause):
                        await check.hurried.wait()
                    reading = self._reader.start_task_soon(_read, self._editing_of(check.document), check)
                    await self._settle(check, await asyncio.wrap_future(reading))
                check.last_read = check.analysis
        finally:
            check.checked.set()
            check.finished.set()

    async def _settle(self, check: Check, analysis: Analysis) -> None:
        await anyio.lowlevel.checkpoint_if_cancelled()
        check.analysis = analysis
        self._show(check.document, analysis)
        check.checked.set()


async def _read(editing: Editing, check: Check) -> Analysis:
    """Analyse with the model. If that fails, the reason joins what was found without it."""
    document, before = check.document, check.analysis
    try:
        read = await editing.read(document.path, document.text, document.uri)
        return _analysis(*read, [], *editing.notices.warnings) if read else before
    except Exception as error:
        return Analysis(before.loaded, [*reasons(error), *before.problems], before.pending)


def _analysis(session: Session, loaded: Loaded, pending: list[Entry], *more: Diagnostic) -> Analysis:
    found = [*problems_of(session, loaded, bool(pending)), *more]
    return Analysis(loaded, [*map(session.secrets.hidden, found)], pending)


def reasons(error: Exception) -> list[Diagnostic]:
    """An error as the user is told it. An unexpected one's own message may quote a key."""
    if isinstance(error, StruskyError):
        return error.diagnostics
    hint = "This is not a mistake in your program. Run `strusky preview` on it with STRUSKY_DEBUG=1, and report that."
    return [Diagnostic(f"Strusky could not go on: {type(error).__name__}.", hint)]
