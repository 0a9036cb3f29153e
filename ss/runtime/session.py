"""What one use of Strusky shares between loading and running: settings, config, models and tools."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import anyio

from ss import limits
from ss import opcodes as op
from ss.config import Config, load_config
from ss.console import Console
from ss.decoder.entries import DecodeMode, Entry
from ss.diagnostics import Fatal, Problem
from ss.effects import ServerImport, Signature, UseTool, by_keyword, signature_of
from ss.loader import Loaded, Loader, StartServers
from ss.models.base import Reply
from ss.models.given import LocalModel
from ss.models.pool import Models
from ss.syntax import printer
from ss.tools.files import Files
from ss.tools.memory.base import MemoryStore
from ss.tools.memory.given import GivenStore
from ss.tools.python import call_function
from ss.tools.standard import StandardTools
from ss.tools.toolbox import SIGNATURES
from ss.values import Value
from ss.vm.pure import APPEND, PURE

if TYPE_CHECKING:
    from ss.decoder.files import FileDecoder
    from ss.decoder.reader import Reader
    from ss.tools.mcp.servers import Servers

SHELL_IS_OFF = "%shell is off, since it can do anything that you can.", "If you trust this program, add --allow-shell."

BUILTINS: dict[str, Signature] = SIGNATURES | {"append": APPEND} | {name: tool for name, (tool, _) in PURE.items()}


@dataclass(frozen=True, slots=True)
class Settings:
    config: Path | None = None
    decode: DecodeMode = "auto"
    jobs: int | None = None
    max_steps: int = limits.STEPS
    allow_write: Sequence[Path] = ()
    allow_local: bool = False
    allow_shell: bool = False
    start_servers: StartServers = "always"
    may_start: frozenset[str] | None = None  # the only server imports to follow, as exact lines
    max_calls: int | None = None
    max_tokens: int | None = None
    first: int | None = None
    reuse: bool = False
    no_journal: bool = False
    unfinished: str | None = None  # "repeat" or "skip"
    folder: Path = field(default_factory=Path.cwd)
    functions: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    local_model: LocalModel | None = None
    memory_store: MemoryStore | None = None


@dataclass(slots=True)
class Usage:
    calls: int = 0
    tokens: int = 0

    def count(self, reply: Reply) -> None:
        self.calls += 1
        self.tokens += reply.prompt_tokens + reply.completion_tokens


class Session:
    """Use it with `async with`, which ends whatever it started."""

    def __init__(
        self, program: Path | None, settings: Settings, console: Console, config: Config | None = None
    ) -> None:
        self.settings = settings
        self.console = console
        self.config = config or load_config(settings.config, program)
        self.models = Models(self.config, console.note, settings.local_model)
        self.files = Files(settings.folder, settings.allow_write)
        self.builtins = BUILTINS | {name: signature_of(f, "external", name) for name, f in settings.functions.items()}
        self.usage = Usage()
        self._started: Servers | None = None
        self._decoders: dict[Path, FileDecoder] = {}
        store = None if settings.memory_store is None else GivenStore(settings.memory_store)
        self._standard = StandardTools(self.config, console, self.files, settings.allow_local, store)
        self._methods = {name: by_keyword(getattr(self._standard, name)) for name in SIGNATURES}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.console.idle()
        with anyio.CancelScope(shield=True):
            if self._started:
                await self._started.aclose()
            await self._standard.aclose()
            await self.models.aclose()

    async def load(self, path: Path, text: str | None = None, earlier: Sequence[Entry] = ()) -> Loaded:
        self._decoders = {}
        loader = Loader(self.builtins, self._decode, self._connect, self.settings.start_servers)
        return await loader.load(path, text, earlier)

    def _servers(self) -> "Servers":
        if self._started is None:
            from ss.tools.mcp.servers import Servers

            self._started = Servers(self.config.mcp, self.settings.folder, self.console)
        return self._started

    async def list_tools(self, source: str, alias: str, base: Path) -> list[dict[str, Any]]:
        """Start a server, unless it runs already, and give its tools as wire JSON. Raises Problem."""
        return await self._servers().list_tools(source, alias, base)

    async def _connect(self, wanted: op.Import, base: Path) -> ServerImport:
        if self.settings.may_start is not None and printer.line(wanted) not in self.settings.may_start:
            raise Problem("This server has not been started.", "Start it to see its tools.")
        tools = await self.list_tools(wanted.source, wanted.name, base)
        return ServerImport(wanted.name, wanted.source, str(base), tools, self.config.mcp.read_only)

    async def _decode(self, path: Path, entries: list[Entry], tools: Mapping[str, Signature]) -> None:
        if self.settings.decode == "always" or any(entry.loose for entry in entries):
            from ss.decoder.files import FileDecoder

            if path not in self._decoders:
                self._decoders[path] = FileDecoder(path, entries, self.settings.decode, self.console)
            await self._decoders[path].decode(tools, lambda: self._reader, self._glance)

    @cached_property
    def _reader(self) -> "Reader":
        from ss.decoder.prompt import instructions
        from ss.decoder.reader import Reader
        from ss.decoder.writers import writer_for

        told = instructions(BUILTINS.values())
        return Reader(writer_for(self.models.decoder(), told, self.settings.jobs, self.usage.count))

    def _glance(self, call: UseTool) -> Value:
        """What a table holds today, for the decoder. A pipe is left alone, as it can be read only once."""
        places = (self.files.locate(str(call.arguments[p.name])) for p in call.tool.params if p.kind == "path")
        return self.peek(call) if all(map(os.path.isfile, places)) else None

    def save_readings(self) -> None:
        """Write the lock files of the program that was loaded last."""
        for decoder in self._decoders.values():
            decoder.save()

    def peek(self, call: UseTool) -> Value:
        """A tool that only reads this computer's files."""
        value: Value = self._methods[call.tool.name](call.arguments)
        return value

    async def use(self, call: UseTool) -> Value:
        name = call.tool.name
        if call.tool.server:
            return await self._servers().call(call)
        if call.tool.reach == "external":
            return await call_function(name, self.settings.functions[name], call.arguments)
        if call.tool.reach == "shell" and not self.settings.allow_shell:
            raise Fatal(*SHELL_IS_OFF)
        result = self._methods[name](call.arguments)
        value: Value = await result if inspect.isawaitable(result) else result
        return value
