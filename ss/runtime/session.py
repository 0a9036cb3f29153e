"""What one use of Strusky shares between loading and running: settings, config, models and tools."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

import anyio

from ss import opcodes as op
from ss.access import EXTERNAL
from ss.config import Config, load_config
from ss.console import Console
from ss.diagnostics import Problem
from ss.effects import ServerImport, Signature, UseTool, signature_of
from ss.loading.entries import Entry
from ss.loading.loader import Loaded, Loader
from ss.models.base import Reply
from ss.models.pool import Models
from ss.runtime.performer import LocalPerformer
from ss.runtime.settings import Settings
from ss.syntax import printer
from ss.tools.catalog import BUILTINS
from ss.tools.files.aside import FilesAside
from ss.tools.files.folder import Files
from ss.values import Value

if TYPE_CHECKING:
    from ss.decoder.reader import Reader
    from ss.loading.decoding import FileDecoder


@dataclass(slots=True)
class Usage:
    """A running count of model calls and their tokens."""

    calls: int = 0
    tokens: int = 0

    def count(self, reply: Reply) -> None:
        self.calls += 1
        self.tokens += reply.prompt_tokens + reply.completion_tokens


class Session:
    """Owns the config, the models and the performer. Use it with `async with`, which closes what it opened."""

    def __init__(
        self, program: Path | None, settings: Settings, console: Console, config: Config | None = None
    ) -> None:
        self.settings = settings
        self.console = console
        self.config = config or load_config(settings.config, program)
        self.models = Models(self.config, console.note, settings.local_model)
        self.files = (FilesAside if settings.dry_run else Files)(settings.folder, settings.allow_write)
        self.builtins = BUILTINS | {name: signature_of(f, EXTERNAL, name) for name, f in settings.functions.items()}
        self.usage = Usage()
        self._decoders: dict[Path, FileDecoder] = {}
        self.performer = LocalPerformer(settings, self.config, console, self.files, self.models)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.console.idle()
        with anyio.CancelScope(shield=True):
            await self.performer.aclose()
            await self.models.aclose()
            self.files.close()

    async def load(self, path: Path, text: str | None = None, earlier: Sequence[Entry] = ()) -> Loaded:
        self._decoders = {}
        loader = Loader(self.builtins, self._decode, self._connect, self.settings.start_servers)
        return await loader.load(path, text, earlier)

    async def _connect(self, wanted: op.Import, base: Path) -> ServerImport:
        if self.settings.may_start is not None and printer.line(wanted) not in self.settings.may_start:
            raise Problem("This server has not been started.", "Start it to see its tools.")
        tools = await self.performer.list_tools(wanted.source, wanted.name, base)
        return ServerImport(wanted.name, wanted.source, str(base), tools, self.config.mcp.read_only)

    async def _decode(self, path: Path, entries: list[Entry], tools: Mapping[str, Signature]) -> None:
        if self.settings.decode == "always" or any(entry.loose for entry in entries):
            from ss.loading.decoding import FileDecoder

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
        """Read a file now, so that the decoder can see what a table holds.

        A pipe can be read only once: it gives None.
        """
        return self.performer.peek(call) if os.path.isfile(self.files.locate(call.path or "")) else None

    def save_readings(self) -> None:
        """Write the lock files of the program that was loaded last."""
        for decoder in self._decoders.values():
            decoder.save()
