"""What the page shows about a program as it is typed: explain, check and audit, as JSON."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ss.apps.studio import corrections
from ss.apps.watch.setup import triggers_of
from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.analysis.english import English
from ss.lang.compiler.program import is_server
from ss.lang.diagnostics import Diagnostic, Problem
from ss.lang.hints import for_studio
from ss.lang.syntax import printer
from ss.runtime.cases.store import names_of
from ss.runtime.editing import Editing, problems_of, registers_of
from ss.runtime.inputs import Missing, declared, settle_one
from ss.runtime.inspection import audit, check
from ss.runtime.inspection.explain import explain
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.runtime.trust.folder_servers import Named
from ss.runtime.trust.shown_readings import confirm
from ss.stdlib.files.bounds import OutOfBounds

_FILE_NAME = re.compile(r"[^:@\n]*\.[A-Za-z]\w{1,4}")


class Understanding(Editing):
    """Analyses the editor's text."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._loose_imports: dict[Path, dict[str, list[Named]]] = {}  # from the last full analysis
        self._read: dict[Path, tuple[str, Loaded]] = {}  # and its text and program

    async def at_once(self, path: Path, text: str) -> dict[str, Any]:
        """Analyse with the grammar and the lock file alone. Other loose lines are marked as pending."""
        async with self.quick(path) as quick:
            loaded = await quick.load(path, text)
        view = self._view(quick, loaded, pending=self.settings.decode != "never")
        startable = _imports(quick, loaded).keys() - view["unstarted"]
        if not (more := any(line["pending"] for line in view["lines"]) or bool(startable)):
            self._read.pop(path, None)
        return view | {"more": more}

    async def loaded(self, path: Path, text: str) -> Loaded:
        """The program as far as it has been understood so far. No model is asked."""
        if (read := self._read.get(path)) and read[0] == text:
            return read[1]
        async with self.quick(path) as quick:
            return await quick.load(path, text)

    async def agree(self, path: Path, text: str, shown: list[str]) -> None:
        """Remember the user's consent to the servers that the page has shown, by their words or their imports."""
        async with self.quick(path) as quick:
            imports = _imports(quick, await quick.load(path, text)) | self._loose_imports.get(path, {})
            every = [*quick.trust.configured(), *(each for servers in imports.values() for each in servers)]
            quick.trust.agree(each for each in every if str(each) in shown)
            quick.trust.agree(each for line, servers in imports.items() if line in shown for each in servers)

    async def triggers(self, path: Path) -> list[op.Trigger]:
        async with self.quick(path) as quick:
            return triggers_of((await quick.load(path)).program)

    async def unfit_inputs(self, path: Path, given: Mapping[str, values.Value]) -> dict[str, str]:
        """What is wrong with each field of the form that would stop a run."""
        unfit = {}
        async with self.quick(path) as quick:
            quick.allow_inputs(given)
            for wanted, _ in declared((await quick.load(path)).program):
                try:
                    settle_one(wanted, given, quick.files, quick.config, quick.withheld)
                except OutOfBounds:
                    pass  # the run asks about it
                except Missing:
                    unfit[wanted.name] = "The program needs this. Fill it in, then press Run."
                except Problem as problem:
                    bare = wanted.type == "json"  # a form needs none of a terminal's quotes
                    hint = 'Write it as in ["a", "b"]' if bare else problem.diagnostic.hint
                    unfit[wanted.name] = f"{problem.diagnostic.title} {hint}"
        return unfit

    async def fully(self, path: Path, text: str, tab: str) -> dict[str, Any] | None:
        """Analyse with the model and the servers, if they are agreed to. None if this tab sent newer text meanwhile."""
        if not (read := await self.read(path, text, tab)):
            return None
        session, loaded = read
        self._loose_imports[path], self._read[path] = _imports(session, loaded), (text, loaded)
        return self._view(session, loaded)

    async def accept(self, path: Path, text: str, shown: dict[str, list[str]]) -> None:
        """Save readings as confirmed, if they are still the ones that were shown for these lines."""
        async with self._lock:
            session, loaded = await self._load(path, text)
            entries = (entry for entry in loaded.sources[-1].entries if entry.is_new)
            same = [each for each in entries if shown.get(each.span.source) == [*map(printer.line, each.opcodes)]]
            self._confirm(session, same)

    async def correct(self, path: Path, text: str, line: int, edited: dict[str, list[str]]) -> None:
        """Check the edited reading of one line, and save it as confirmed."""

        async def reload() -> tuple[Loaded, list[Diagnostic]]:
            self.notices.warnings = []
            try:
                return await session.load(path, text), self.notices.warnings
            finally:
                self.notices.latest = ""

        async with self._lock:
            session, loaded = await self._load(path, text)
            self._confirm(session, [await corrections.correct(path, loaded, line, edited, reload)])

    def _confirm(self, session: Session, entries: list[Entry]) -> None:
        confirm(entries, session.console)
        session.save_readings()
        if trouble := self.notices.latest:
            self.notices.latest = ""
            raise Problem(trouble)

    def _view(self, session: Session, loaded: Loaded, pending: bool = False) -> dict[str, Any]:
        lines, module = [], loaded.program.main
        english = English(module.tools(loaded.program.builtins))
        for row in explain(loaded):
            entry = row.entry
            waiting = pending and entry.loose and not entry.opcodes
            lines.append(
                {
                    "line": entry.span.line,
                    "last": entry.statement.last_line,
                    "source": entry.span.source,
                    "loose": entry.loose,
                    "pending": waiting,
                    "infers": row.infers,
                    "says": row.sentences,
                    "exact": [*map(printer.line, entry.opcodes)],
                    "reading": [*map(printer.line, entry.reading)],
                    "accepted": not entry.is_new,
                    "waits": entry.waits,
                    "suggestions": [] if entry.choices else entry.suggestions,
                    "choices": [
                        {"english": " ".join(english.steps(each)), "exact": [*map(printer.line, each)]}
                        for each in entry.choices
                    ],
                }
            )
        found = problems_of(session, loaded, pending)
        tools = module.tools(loaded.program.builtins).values()
        trust, imports = session.trust, _imports(session, loaded)
        used = [*trust.used_by(loaded.program), *(each for servers in imports.values() for each in servers)]
        used += trust.decoder() if any(line["loose"] and not line["exact"] for line in lines) else []
        untrusted = trust.not_agreed([*used, *trust.configured()]) if trust.not_agreed(used) else []
        return {
            "lines": lines,
            "problems": [check.as_json(each) | {"fix": for_studio(each.hint)} for each in found],
            "audit": audit.as_json(audit.audit(loaded, session.config)),
            "sections": audit.SECTIONS,
            "inputs": [
                _input(each.opcode, each.above, session) for each in loaded.program.lines() if each.opcode.op == "INPUT"
            ],
            "cases": names_of(loaded.sources[-1].path),
            "triggered": bool(triggers_of(loaded.program)),
            "registers": registers_of(module),
            "tools": [{"name": tool.name, "signature": str(tool), "about": tool.about} for tool in tools],
            "unstarted": sorted(line for line, servers in imports.items() if trust.not_agreed(servers)),
            "untrusted": [*map(str, untrusted)],
        }


def _input(declared: op.Opcode, about: str, session: Session) -> dict[str, object]:
    """One field of the form. Its default is what an empty field would really get."""
    assert isinstance(declared, op.Input)
    default = printer.value(declared.default) if declared.default else None
    if isinstance(declared.default, op.Constant) and isinstance(declared.default.value, str):
        default = declared.default.value or default  # as it would be typed in the form, with no quotes
    if configured := declared.name in session.config.inputs:
        default = session.secrets.hide(values.to_text(session.config.inputs[declared.name]))
    names_file = declared.name.endswith(("file", "path")) or _FILE_NAME.fullmatch(default or "")
    return {
        "name": declared.name,
        "type": declared.type,
        "default": default,
        "configured": configured,
        "takes_file": declared.type == "file" or bool(declared.type in (None, "text") and names_file),
        "about": about,
    }


def _imports(session: Session, loaded: Loaded) -> dict[str, list[Named]]:
    """The server that each import names, by its exact line."""
    return {
        printer.line(each): session.trust.imported(each.source, each.name, source.path.absolute().parent)
        for source in loaded.sources
        for each in (line.opcode for line in source.module.lines)
        if isinstance(each, op.Import) and is_server(each.source)
    }
