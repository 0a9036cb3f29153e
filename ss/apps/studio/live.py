"""The run that the page is watching. It belongs to the server, so closing the tab does not end it."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anyio

from ss.apps.studio.folder import Changed
from ss.apps.studio.history_list import stamp_of
from ss.apps.studio.replays import Transcript
from ss.apps.studio.reviewed import Reviewed
from ss.apps.studio.shown import Part, printed_part, register_parts
from ss.apps.studio.trial import TrialFiles
from ss.host.console import RowToReview
from ss.lang.diagnostics import Diagnostic, Span, StruskyError
from ss.lang.hints import for_studio
from ss.runtime.entry import Execution, Interrupted, Plan, Resume
from ss.runtime.inspection import check
from ss.runtime.journal.resumable import is_resumable
from ss.runtime.journal.runs import find_run
from ss.runtime.journal.undo import changes_of
from ss.runtime.spending import Usage
from ss.stdlib.files.overlay import FilesAside


class Live(Transcript):
    """One run, and the console that buffers its output and questions for the page."""

    def __init__(self, number: int, path: str, plan: Plan, earlier: Transcript) -> None:
        """`earlier` is what a resumed run has printed already."""
        self.number = number
        self.path = path
        self.status = "running"
        self.registers: list[Part] = []  # once it has ended
        self.trial_files: TrialFiles | None = None
        self._scope = anyio.CancelScope()
        self._began = self._ended = time.monotonic()
        self.lines, self.count = earlier.lines, earlier.count
        self._spent = Usage(*plan.run.usage(), plan.run.cost()) if isinstance(plan, Resume) else Usage()  # earlier
        self._stamp: object = None
        self._now = (Span("", 0), 0, 0)
        self._question: str | None = None
        self._row: RowToReview | None = None  # if the question is a %review's
        self._asking = 0  # the number of the latest question
        self._answered = anyio.Event()
        self._answer = ""
        self._reviewed: Reviewed | None = None
        self._execution = Execution(plan, self)
        self._ending: dict[str, Any] = {"problems": [], "files": [], "tables": {}}
        self._offers = {"resumable": False, "undoable": False}

    @property
    def run_id(self) -> str | None:
        return runner.journal.run if (runner := self._execution.runner) else None

    def warn(self, warning: Diagnostic) -> None:
        super().warn(replace(warning, hint=for_studio(warning.hint)))

    def working(self, span: Span, turn: int = 0, turns: int = 0) -> None:
        self._now = span, turn, turns

    def idle(self) -> None:
        """A session says this as it closes, just before it deletes a dry run's files."""
        if (runner := self._execution.runner) and isinstance(files := runner.session.files, FilesAside):
            self.trial_files = TrialFiles(files)

    async def review(self, question: str, row: RowToReview) -> str | None:
        if self._reviewed is None and (runner := self._execution.runner):
            self._reviewed = Reviewed()
            await self._reviewed.read(runner.session.settings.replaces)
        if self._reviewed and (earlier := self._reviewed.take(row)) is not None:
            return earlier
        self._row = row
        try:
            return await self.ask(question)
        finally:
            self._row = None

    async def ask(self, question: str) -> str | None:
        self._question, self._answered = question, anyio.Event()
        self._asking += 1
        try:
            await self._answered.wait()
        finally:
            self._question = None
        return self._answer

    def answer(self, text: str, asking: int) -> None:
        """Answer the question with this number, if it is the one that is open."""
        if asking != self._asking or self._question is None:
            raise Changed("That question is no longer open, so this answer was not used.")
        self._answer, self._question = text, None
        self._answered.set()

    def stop(self) -> None:
        if self._execution.can_wind_down:
            self._execution.wind_down("Press Stop again to stop at once.")
        else:
            self._scope.cancel()

    async def run(self) -> None:
        status, problems = "stopped", list[Diagnostic]()
        try:
            with self._scope:
                await self._execution.run()
                status = "done"
        except Interrupted:
            pass
        except StruskyError as error:
            status, problems = "failed", error.diagnostics
        except Exception as error:  # the studio must outlive a fault in one run
            hint = "This is not a mistake in your program. Run it in a terminal with STRUSKY_DEBUG=1, and report that."
            status, problems = "failed", [Diagnostic(f"Strusky could not go on: {type(error).__name__}.", hint)]
        if runner := self._execution.runner:
            with suppress(StruskyError):  # the run's own result matters more than these extras
                self.registers = register_parts(runner.machine.registers, runner.session.secrets.hide)
                self._ending["tables"] = {each["name"]: each for each in self.registers if each["kind"] == "table"}
        self.status, self._ended = status, time.monotonic()
        self.read_journal()
        resumable = self._offers["resumable"]
        self._ending["problems"] = [
            check.as_json(each) | {"fix": for_studio(each.hint, resumable)} for each in problems
        ]

    def read_journal(self) -> None:
        """Learn what the ended run has written, and what can still be done with it, if its journal has changed."""
        if self.status != "running" and self.run_id and self._stamp != (stamp := stamp_of(self.run_id)):
            self._stamp, self._offers = stamp, {"resumable": False, "undoable": False}
            with suppress(StruskyError):
                run = find_run(self.run_id)
                self._offers = {"resumable": is_resumable(run), "undoable": bool(changes_of(run))}
                self._ending["files"] = [] if run.status == "undone" else run.written()
                self.status = run.status if run.status in ("undone", "done") else self.status
                if self.status == "done":  # it was resumed elsewhere
                    self._ending["problems"] = []

    def view(self, since: int) -> dict[str, Any]:
        """The run's state as JSON, with the output that came after the first `since` lines."""
        span, turn, turns = self._now
        new = list(self.lines)[max(0, len(self.lines) - (self.count - since)) :]
        runner = self._execution.runner
        return {
            "number": self.number,
            "path": self.path,
            "status": self.status,
            "run": self.run_id,
            "trial": runner.session.settings.first if runner else None,
            "dry": bool(runner and runner.session.settings.dry_run),
            "reusing": bool(runner and runner.reuse.runs),
            "at": {"file": span.file, "line": span.line, "source": span.source, "turn": turn, "turns": turns},
            "calls": self._spent.calls + (runner.usage.calls if runner else 0),
            "tokens": self._spent.tokens + (runner.usage.tokens if runner else 0),
            "cost": self._spent.money + (runner.usage.money if runner else 0),
            "seconds": (time.monotonic() if self.status == "running" else self._ended) - self._began,
            "count": self.count,
            "output": [{"kind": kind, "text": text, "table": part or printed_part(text)} for kind, text, part in new],
            "question": self._question,
            "review": self._row,
            "asking": self._asking,
            **self._offers,
            **self._ending,
        }
