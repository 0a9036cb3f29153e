"""The routes of the live preview: what came of each line, one line's whole table, and trying an `infer`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import anyio
from pydantic import NonNegativeInt
from starlette.routing import Route

from ss.apps.studio import shown
from ss.apps.studio.analysis import Understanding
from ss.apps.studio.endpoint import route
from ss.apps.studio.folder import Changed, Folder
from ss.apps.studio.table_page import table_page
from ss.lang.diagnostics import Problem
from ss.lang.hints import for_studio
from ss.lang.values import to_text
from ss.runtime.entry import answers_to, preview_loaded
from ss.runtime.loading.loader import Loaded
from ss.runtime.preview.choices import if_chosen
from ss.runtime.preview.outcomes import Outcome, Preview
from ss.runtime.preview.pending import UNKNOWN
from ss.runtime.preview.running import QUICK, Extent
from ss.runtime.preview.views import as_json

_KEPT = 4  # programs whose previews are kept


class _Kept(NamedTuple):
    text: str
    loaded: Loaded
    preview: Preview
    hide: Callable[[str], str]


class Outcomes:
    def __init__(self, folder: Folder, understanding: Understanding) -> None:
        self._folder, self._understanding = folder, understanding
        self._kept: dict[Path, _Kept] = {}
        self._running: dict[tuple[str, Path], anyio.CancelScope] = {}  # by tab and program

    def routes(self) -> list[Route]:
        return [route(each, "POST") for each in (self.outcomes, self.line_table, self.try_infer)]

    async def outcomes(self, path: str, text: str, inputs: dict[str, str], whole: bool = False, tab: str = "") -> Any:
        """Preview the editor's text: on a sample of a large table, or on the `whole`. None if newer text came."""
        program = self._folder.program(path)
        if older := self._running.get((tab, program)):
            older.cancel()
        with anyio.CancelScope() as scope:
            self._running[tab, program] = scope
            try:
                return await self._outcomes(program, text, inputs, Extent() if whole else QUICK)
            finally:
                if self._running.get((tab, program)) is scope:
                    del self._running[tab, program]
        return None

    async def _outcomes(self, program: Path, text: str, inputs: dict[str, str], extent: Extent) -> dict[str, Any]:
        loaded, settings = await self._understanding.loaded(program, text), self._understanding.settings
        extent = replace(extent, check=anyio.from_thread.check_cancelled)
        preview, hide = await preview_loaded(program, settings, loaded, inputs, extent)
        self._kept.pop(program, None)
        self._kept = dict([*self._kept.items(), (program, _Kept(text, loaded, preview, hide))][-_KEPT:])
        lines = []
        for outcome in preview.outcomes:
            entry, choices = outcome.explained.entry, []
            for reading in entry.choices:
                tried, _ = await preview_loaded(program, settings, if_chosen(loaded, entry, reading), inputs, extent)
                choices.append(_view(tried.outcomes[-1], hide))
            is_new = outcome.problem and outcome.problem not in loaded.problems
            lines.append(_view(outcome, hide) | {"choices": choices, "stops": _stop(outcome, hide) if is_new else None})
        is_partial = any(each.record.is_sampled for each in preview.outcomes) or preview.findings.ran_out_of_time
        return {"lines": lines, "closing": preview.closing, "partial": is_partial}

    def _find(self, path: str, text: str, line: int) -> tuple[_Kept, Outcome]:
        kept = self._kept.get(self._folder.program(path))
        for outcome in kept.preview.outcomes if kept and kept.text == text else ():
            if kept and outcome.explained.entry.span.line == line:
                return kept, outcome
        raise Changed("The program has changed meanwhile.", "Wait for its new preview.")

    async def line_table(
        self, path: str, text: str, line: int, search: str, sort: str | None, descending: bool, start: NonNegativeInt
    ) -> Any:
        """A page of the table that a line gave in the latest preview."""
        kept, outcome = self._find(path, text, line)
        if not (table := outcome.table):
            raise Changed("That line gives no table any more.")
        return await anyio.to_thread.run_sync(table_page, table, search, sort, descending, start, kept.hide)

    async def try_infer(self, path: str, text: str, line: int) -> Any:
        """Ask the model a line's first three questions. Nothing else runs, and nothing is kept."""
        kept, outcome = self._find(path, text, line)
        if not _can_be_tried(outcome):
            raise Problem("This line's questions are not known yet.", 'Press "Try on 3 items" to run the lines above.')
        program, asked = self._folder.program(path), outcome.record.asked
        answers = await answers_to(program, self._understanding.settings, kept.loaded.program, asked)
        texts = ((each.prompt, to_text(answer)) for each, answer in zip(asked, answers, strict=True))
        return [[shown.cut(kept.hide(each), 2_000) for each in pair] for pair in texts]


def _can_be_tried(outcome: Outcome) -> bool:
    return bool(outcome.record.asked) and not any(UNKNOWN in each.prompt for each in outcome.record.asked)


def _view(outcome: Outcome, hide: Callable[[str], str]) -> dict[str, Any]:
    whole, table = as_json(outcome, hide), outcome.table
    view = {
        name: whole[name] for name in ("line", "source", "english", "exact", "result", "doubts", "notes", "sampled")
    }
    columns = [*map(hide, table.columns)] if table else None
    return view | {"columns": columns, "triable": _can_be_tried(outcome)}


def _stop(outcome: Outcome, hide: Callable[[str], str]) -> dict[str, str] | None:
    if not (problem := outcome.problem):
        return None
    return {"severity": problem.severity, "message": hide(problem.title), "fix": hide(for_studio(problem.hint))}
