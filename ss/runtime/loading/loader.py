"""A file and its imports become a program: first every file is parsed and decoded, then each is checked."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ss.host import disk
from ss.lang import limits
from ss.lang import opcodes as op
from ss.lang.compiler.agent_skills import SKILL_FILE, is_agent_skill
from ss.lang.compiler.arguments import canonical
from ss.lang.compiler.blocks import nest
from ss.lang.compiler.checks import check
from ss.lang.compiler.columns import Glance, sought_in_tables
from ss.lang.compiler.program import DecodedProgram, Module, is_server
from ss.lang.compiler.updates import for_each_loops, should_update
from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.lang.effects import ServerImport, Signature
from ss.lang.masking import masked
from ss.lang.syntax.expressions import is_like
from ss.lang.syntax.servers import split_source
from ss.lang.syntax.statements import split
from ss.runtime.loading.entries import Entry, exact_entry

# Fills in the loose entries of one file, given the tools that come from outside it.
Decode = Callable[[Path, list[Entry], Mapping[str, Signature]], Awaitable[None]]
# Raises Problem unless the program may read the file at this absolute path.
MayRead = Callable[[str], Awaitable[None]]
# Starts the server that an import names, given the importing file's folder. None: its pins are to stand in for it.
Connect = Callable[[op.Import, Path], Awaitable[ServerImport | None]]
# Asks once for permission to start all these servers. False: do not start them.
Allow = Callable[[list[op.Import], Path], Awaitable[bool]]
# A program whose servers were not started can be analysed, but not run.
StartServers = Literal["always", "for loose lines", "never"]


@dataclass(slots=True)
class Source:
    """One loaded file: its text, its statements and the module made from them."""

    path: Path
    text: str
    entries: list[Entry]
    module: Module
    failed: dict[str, Diagnostic | None]  # the imports that gave nothing. None: a server that was not started

    @property
    def unstarted(self) -> list[str]:
        """The servers that nobody has agreed to, of which the module has only the pinned tools."""
        return [alias for alias in self.module.servers if alias in self.failed]


@dataclass(slots=True)
class Loaded:
    """A program as far as it could be understood. It may run only if it has no problems."""

    program: DecodedProgram
    sources: list[Source]  # in the order of the program's modules
    problems: list[Diagnostic] = field(default_factory=list)

    def runnable(self) -> DecodedProgram:
        """Return the program, or raise Refused with its problems."""
        if self.problems:
            raise Refused([*map(masked, self.problems)])
        return self.program


class Loader:
    """Loads one program. Decoding and starting servers are left to the callbacks that it is given."""

    def __init__(
        self,
        builtins: Mapping[str, Signature],
        decode: Decode,
        may_read: MayRead,
        allow: Allow,
        connect: Connect,
        start: StartServers,
        glance: Glance | None = None,
    ) -> None:
        self.glance = glance
        self.builtins = builtins
        self.decode = decode
        self.may_read = may_read
        self.allow = allow
        self.connect = connect
        self.start = start
        self.done: dict[str, Source] = {}
        self.open: list[str] = []

    async def load(self, path: Path, text: str | None = None, earlier: Sequence[Entry] = ()) -> Loaded:
        """Load and check a file and its imports.

        `text` stands in for what the file holds on disk. `earlier` are statements already read, to go first.
        """
        try:
            await self._file(path, disk.read_text(path, limits.SOURCE_BYTES) if text is None else text, earlier)
        except Problem as problem:
            raise Refused(problem.diagnostics) from None
        sources = list(self.done.values())
        problems = [problem for source in sources for problem in _compile(source, self.builtins, self.glance)]
        return Loaded(DecodedProgram(tuple(source.module for source in sources), self.builtins), sources, problems)

    async def _file(self, path: Path, text: str, earlier: Sequence[Entry] = ()) -> Module:
        if len(text) > limits.SOURCE_BYTES:
            raise Problem(f"{path} is larger than the limit of {limits.SOURCE_BYTES:,} bytes.", "Split it up.")
        self.open.append(os.path.realpath(path))
        module = Module(str(path))
        entries = [*earlier, *map(exact_entry, split(text, module.file))]
        _keep_loose(path, entries[len(earlier) :])
        failed: dict[str, Diagnostic | None] = {}
        await self._imports(path, entries, module, failed)
        await self.decode(path, entries, module.tools(self.builtins))
        while await self._imports(path, entries, module, failed):  # a loose import brings tools for other lines
            await self.decode(path, entries, module.tools(self.builtins))
        module.lines = [line for entry in entries for line in entry.lines()]
        self.done[self.open.pop()] = Source(path, text, entries, module, failed)
        return module

    async def _imports(
        self, path: Path, entries: list[Entry], module: Module, failed: dict[str, Diagnostic | None]
    ) -> bool:
        """Load the imports not yet tried, and say whether there were any. Servers start side by side."""
        new: dict[str, tuple[op.Import, Entry]] = {}
        tried = {*module.imports, *module.servers, *module.agent_skills, *failed}
        for entry in entries:
            for opcode in entry.opcodes:
                if isinstance(opcode, op.Import) and opcode.name not in tried:
                    new.setdefault(opcode.name, (opcode, entry))
        found = bool(new)
        for name, (opcode, entry) in [*new.items()]:
            try:
                if file := imported_file(opcode.source, path.absolute().parent):
                    await self.may_read(str(file))
            except Problem as problem:
                failed[name] = problem.diagnostic.at(entry.span).coded("bad-import")
                del new[name]
        wanted = self.start == "always" or (self.start != "never" and any(entry.loose for entry in entries))
        servers, base = [each for each, _ in new.values() if wanted and is_server(each.source)], path.absolute().parent
        if servers and not await self.allow(servers, base):
            servers = []
        starting = {each.name: asyncio.ensure_future(self.connect(each, base)) for each in servers}
        try:
            for name, (opcode, entry) in sorted(new.items(), key=lambda each: each[0] in starting):
                try:
                    if name in starting and (server := await starting[name]):
                        module.servers[name] = server
                    elif name in starting:
                        from ss.runtime.loading.pinned_servers import pinned_server

                        module.servers[name], failed[name] = pinned_server(path, opcode), None
                    elif is_server(opcode.source):
                        failed[name] = None
                    elif is_agent_skill(opcode.source):
                        from ss.runtime.loading.agent_skills import read_skill

                        module.agent_skills[name] = read_skill(_beside(path, opcode.source))
                    else:
                        module.imports[name] = await self._import(path, opcode)
                except Problem as problem:
                    code = "server-import" if name in starting else "bad-import"
                    failed[name] = masked(problem.diagnostic.at(entry.span).coded(code))
        finally:
            for task in starting.values():
                task.cancel()
            await asyncio.gather(*starting.values(), return_exceptions=True)
        return found

    async def _import(self, importer: Path, opcode: op.Import) -> Module:
        if "://" in opcode.source or not opcode.source.lower().endswith(".ss"):
            hint = "Name a file such as ./helpers.ss or mcp_servers.json, or start with uvx://, npx:// or https://"
            if os.path.isfile(importer.parent / opcode.source / SKILL_FILE):
                hint = f"For the skill in that folder, name its file: {opcode.source.rstrip('/')}/{SKILL_FILE}"
            elif opcode.source.lower().endswith(".md"):
                hint = f"A skill's file is called {SKILL_FILE}. For the text of any other file, use %read."
            raise Problem(f"Cannot import {opcode.source}: it is not a .ss file or a server.", hint)
        path = _beside(importer, opcode.source)
        text = disk.read_text(path, limits.SOURCE_BYTES)
        if (real := os.path.realpath(path)) in self.done:
            return self.done[real].module
        if real in self.open:
            title = f"{path} and {importer} import each other, so neither can come first."
            raise Problem(title, "Move the skills that both need into a third file.")
        if len(self.done) + len(self.open) >= limits.IMPORTED_FILES:
            raise Problem(f"This program has more than {limits.IMPORTED_FILES} files.", "Join some of them.")
        return await self._file(path, text)


def _beside(importer: Path, source: str) -> Path:
    """Agents keep their skills in the home folder, so the path of one may start with `~`."""
    return Path(os.path.normpath(importer.parent / (os.path.expanduser(source) if is_agent_skill(source) else source)))


def imported_file(source: str, base: Path) -> Path | None:
    """The program, skill or list of servers that an import names, if it names a file."""
    file = split_source(source)[1]
    return (
        None
        if "://" in file
        else Path(
            os.path.normpath(base / (os.path.expanduser(file) if is_server(file) or is_agent_skill(file) else file))
        )
    )


def _keep_loose(path: Path, entries: list[Entry]) -> None:
    """A line with `like` keeps the reading that was locked for it before `like` was exact."""
    if alike := [
        each for each in entries if "like" in each.span.source.lower() and any(map(is_like, op.walk(each.opcodes)))
    ]:
        from ss.runtime.loading.lock import read_lock

        locked = {saved.line for saved in read_lock(path).reading}
        for entry in (each for each in alike if each.span.source in locked):
            entry.opcodes, entry.loose = (), True


def _keep_changes(entries: list[Entry], module: Module, tools: Mapping[str, Signature]) -> None:
    """Make `update each` of the loose loops that change their rows. A loop's own line cannot show that."""
    loose = {entry.span: entry for entry in entries if entry.loose}
    for header, loop in for_each_loops(nest(module.lines)[0]):
        if (entry := loose.get(loop.header.span)) and header.updates != should_update(header, loop, tools):
            changed = header.but(updates=not header.updates)
            entry.opcodes = tuple(changed if each is header else each for each in entry.opcodes)
            entry.keeps_changes = changed.updates
            loop.arms[0].header = replace(loop.header, opcode=changed)  # the loop around it may change its rows so


def _compile(source: Source, builtins: Mapping[str, Signature], glance: Glance | None) -> list[Diagnostic]:
    """Normalize each call's arguments, and return all the file's errors in the order of its lines."""
    module, entries = source.module, source.entries
    tools = module.tools(builtins)
    for entry in entries:
        entry.opcodes = canonical(entry.opcodes, tools)
    module.lines = [line for entry in entries for line in entry.lines()]
    if any(entry.loose for entry in entries):
        _keep_changes(entries, module, tools)
        module.lines = [line for entry in entries for line in entry.lines()]
    unread = "\n".join(entry.span.source for entry in entries if entry.problem or entry.waits)
    problems = [entry.problem.coded("unclear-line" if entry.loose else "syntax") for entry in entries if entry.problem]
    problems += [*filter(None, source.failed.values()), *check(module, builtins, unread, set(source.failed))]
    problems += [] if unread else sought_in_tables(module.lines, tools, glance)
    return sorted(problems, key=lambda problem: problem.span.line if problem.span else 0)
