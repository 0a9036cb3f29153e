"""What the page shows about a program as it is typed: explain, check and audit, as JSON."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio

from ss import opcodes as op
from ss.analysis import audit, check
from ss.analysis.explain import explain
from ss.compiler.program import is_server
from ss.console import Console
from ss.diagnostics import Problem
from ss.loading.loader import Loaded
from ss.loading.pins import pin_problems
from ss.runtime.inputs import Missing, declared, settle_one
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.syntax import printer


class _Notices(Console):
    latest = ""

    def note(self, text: str) -> None:
        self.latest = text


class Understanding:
    """Analyses the editor's text. One session stays open, so the model loads once and its readings are cached."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.notices = _Notices()
        self.approved: set[str] = set()  # starting a server installs and runs code, so a half-typed name never does
        self._session: Session | None = None
        self._turn = anyio.Lock()
        self._latest: anyio.CancelScope | None = None

    async def at_once(self, path: Path, text: str) -> dict[str, Any]:
        """Analyse with the grammar and the lock file alone. Other loose lines are marked as pending."""
        async with self._quick(path) as quick:
            loaded = await quick.load(path, text)
        view = self._view(loaded, pending=self.settings.decode != "never")
        return view | {"more": any(line["pending"] for line in view["lines"]) or bool(_servers(loaded) & self.approved)}

    def _quick(self, path: Path) -> Session:
        return Session(path, replace(self.settings, decode="never", start_servers="never"), self.notices)

    async def unfit_inputs(self, path: Path, given: dict[str, str]) -> dict[str, str]:
        """What is wrong with each field of the form that would stop a run."""
        unfit = {}
        async with self._quick(path) as quick:
            for wanted, _ in declared((await quick.load(path)).program):
                try:
                    settle_one(wanted, given, quick.files, quick.config)
                except Missing:
                    unfit[wanted.name] = "The program needs this. Fill it in, then press Run."
                except Problem as problem:
                    bare = wanted.type == "json"  # a form needs none of a terminal's quotes
                    hint = 'Write it as in ["a", "b"]' if bare else problem.diagnostic.hint
                    unfit[wanted.name] = f"{problem.diagnostic.title} {hint}"
        return unfit

    async def fully(self, path: Path, text: str) -> dict[str, Any] | None:
        """Analyse with the model and any approved servers. None if newer text arrived meanwhile."""
        if self._latest:
            self._latest.cancel()
        with anyio.CancelScope() as self._latest:
            async with self._turn:
                return self._view((await self._load(path, text))[1])
        return None

    async def accept(self, path: Path, text: str, shown: dict[str, list[str]]) -> None:
        """Save readings as confirmed, if they are still the ones that were shown for these lines."""
        async with self._turn:
            session, loaded = await self._load(path, text)
            for entry in (entry for entry in loaded.sources[-1].entries if entry.span.source in shown):
                entry.confirmed |= shown[entry.span.source] == [*map(printer.line, entry.opcodes)]
            self.notices.latest = ""
            session.save_readings()
            if self.notices.latest:
                raise Problem(self.notices.latest)

    async def _load(self, path: Path, text: str) -> tuple[Session, Loaded]:
        fresh = Session(path, self.settings, self.notices)
        if self._session is None or self._session.config != fresh.config:
            await self.aclose()
            self._session = fresh
        session = self._session
        session.settings = replace(self.settings, decode="never", start_servers="never")
        if (servers := _servers(await session.load(path, text))) and servers <= self.approved:
            session.settings = replace(self.settings, may_start=frozenset(self.approved))
        else:
            session.settings = replace(self.settings, start_servers="never")
        try:
            return session, await session.load(path, text)
        finally:
            self.notices.latest = ""

    async def aclose(self) -> None:
        if session := self._session:
            self._session = None
            await session.__aexit__(None, None, None)

    def _view(self, loaded: Loaded, pending: bool = False) -> dict[str, Any]:
        lines, module = [], loaded.program.main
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
                    "accepted": entry.confirmed,
                    "suggestions": entry.suggestions,
                }
            )
        found = [each for each in check.check(loaded) if not (pending and each.code == "unclear-line")]
        found += pin_problems(loaded)
        registers = {name for line in module.lines if (name := op.register_set(line.opcode))}
        skills = (line.opcode for line in module.lines if isinstance(line.opcode, op.Def))
        tools = module.tools(loaded.program.builtins).values()
        return {
            "lines": lines,
            "problems": [*map(check.as_json, found)],
            "audit": audit.as_json(audit.audit(loaded)),
            "sections": audit.SECTIONS,
            "inputs": [_input(line.opcode, line.above) for line in loaded.program.lines() if line.opcode.op == "INPUT"],
            "registers": sorted(registers | {each.name for skill in skills for each in skill.parameters}),
            "tools": [{"name": tool.name, "signature": str(tool), "about": tool.about} for tool in tools],
            "unstarted": sorted(_servers(loaded) - self.approved),
        }


def _input(declared: op.Opcode, about: str) -> dict[str, str | None]:
    assert isinstance(declared, op.Input)
    default = printer.value(declared.default) if declared.default else None
    return {"name": declared.name, "type": declared.type, "default": default, "about": about}


def _servers(loaded: Loaded) -> set[str]:
    imports = (line.opcode for line in loaded.program.lines() if isinstance(line.opcode, op.Import))
    return {printer.line(each) for each in imports if is_server(each.source)}
