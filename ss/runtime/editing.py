"""Loads a program again and again while it is edited, for the studio and the language server."""

from dataclasses import replace
from pathlib import Path

import anyio

from ss.host.console import Console
from ss.lang import opcodes as op
from ss.lang.compiler.program import Module
from ss.lang.diagnostics import Diagnostic
from ss.runtime import starting
from ss.runtime.glances import Glances
from ss.runtime.inspection.check import check
from ss.runtime.loading.loader import Loaded
from ss.runtime.loading.pins import pin_problems
from ss.runtime.session import Session
from ss.runtime.settings import Settings


class Notices(Console):
    """Keeps what loading has to say, and prints nothing."""

    def __init__(self) -> None:
        self.latest = ""
        self.warnings: list[Diagnostic] = []  # of the last full load

    def warn(self, warning: Diagnostic) -> None:
        self.warnings.append(warning)
        super().warn(warning)

    def note(self, text: str) -> None:
        self.latest = text


class Editing:
    """One session stays open, so the model loads once and its readings are cached. It asks and saves nothing."""

    def __init__(self, settings: Settings) -> None:
        # Starting a server installs and runs code, so a half-typed name never does.
        self.settings = replace(settings, consent="earlier", looking=True, glances=Glances())
        self.notices = Notices()
        self._session: Session | None = None
        self._lock = anyio.Lock()
        self._reading: dict[tuple[str, Path], anyio.CancelScope] = {}  # by tab and program

    def quick(self, path: Path) -> Session:
        """A new session, which reads with the grammar and the lock file alone."""
        start = self.settings.start_servers if self.settings.pins_only else "never"
        return Session(path, replace(self.settings, decode="never", start_servers=start), self.notices)

    async def read(self, path: Path, text: str, tab: str = "") -> tuple[Session, Loaded] | None:
        """Load with the model and the servers, if they are agreed to. None if this tab sent newer text meanwhile."""
        if older := self._reading.get((tab, path)):
            older.cancel()
        with anyio.CancelScope() as scope:
            self._reading[tab, path] = scope
            try:
                async with self._lock:
                    return await self._load(path, text)
            finally:
                if self._reading.get((tab, path)) is scope:
                    del self._reading[tab, path]
        return None

    async def _load(self, path: Path, text: str) -> tuple[Session, Loaded]:
        fresh = Session(path, self.settings, self.notices)
        if self._session is None or self._session.config != fresh.config:
            await self.aclose()
            self._session = fresh
        session, self.notices.warnings = self._session, []
        session.turn_to(path)
        try:
            return session, await session.load(path, text)
        finally:
            self.notices.latest = ""

    async def rest(self) -> None:
        """Free the model, once no reading is under way. The next reading loads it again."""
        async with self._lock:
            await self.aclose()

    async def aclose(self) -> None:
        if session := self._session:
            self._session = None
            await session.__aexit__(None, None, None)


def problems_of(session: Session, loaded: Loaded, pending: bool) -> list[Diagnostic]:
    """What `strusky check` would say. If `pending`, the model is yet to read the loose lines, so they are no fault."""
    found = [each for each in check(loaded) if not (pending and each.code == "unclear-line")]
    return [*found, *pin_problems(loaded), *starting.unknown_models(loaded.program, session)]


def registers_of(module: Module) -> list[str]:
    """The names of the registers that a file sets, and of its skills' parameters."""
    names = {name for line in module.lines if (name := op.register_set(line.opcode))}
    skills = (line.opcode for line in module.lines if isinstance(line.opcode, op.Def))
    return sorted(names | {each.name for skill in skills for each in skill.parameters})
