"""What one use of Strusky shares between loading and running: settings, config, models and tools."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from ss.host.config import Config, Withheld, load_config, secrets_of
from ss.host.console import Console, Discreet
from ss.lang import opcodes as op
from ss.lang.access import EXTERNAL
from ss.lang.compiler.program import DecodedProgram
from ss.lang.effects import AskModel, ServerImport, Signature, UseTool, signature_of
from ss.lang.masking import mask
from ss.lang.values import Value
from ss.models.base import Reply
from ss.models.pool import Models
from ss.runtime.inputs import paths_in
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded, Loader
from ss.runtime.performer import LocalPerformer
from ss.runtime.settings import Settings
from ss.runtime.spending import Usage
from ss.runtime.trust.read_permission import ReadPermission
from ss.runtime.trust.typed_webhooks import add_typed_webhooks
from ss.stdlib.catalog import BUILTINS
from ss.stdlib.files.bounds import Bounds, OutOfBounds
from ss.stdlib.files.folder import Files
from ss.stdlib.files.overlay import FilesAside
from ss.stdlib.files.versions import Versions

if TYPE_CHECKING:
    from ss.decoder.reader import Reader
    from ss.runtime.loading.decoding import FileDecoder
    from ss.runtime.trust.servers import Trust
    from ss.runtime.workers.dispatcher import Dispatcher


def _folder_of(program: Path | None) -> list[Path]:
    """A program that is piped in, as /dev/stdin, has no folder."""
    return [program.absolute().parent] if program and (program.is_file() or not program.exists()) else []


class Session:
    """Owns the config, the models and the performer. Use it with `async with`, which closes what it opened."""

    def __init__(
        self, program: Path | None, settings: Settings, console: Console, config: Config | None = None
    ) -> None:
        self.settings, self._program = settings, program
        self.config = config or load_config(settings.config, program, not settings.temporal, settings.config_folder)
        if settings.config_from_folder:
            self.config = self.config.but(from_folder=True)
        self.secrets = secrets_of(self.config)
        self.withheld = Withheld()
        add_typed_webhooks(self.secrets, [program] if program else [])
        self.console = console = Discreet(console, self.secrets)
        self.models = Models(self.config, console.note, settings.local_model)
        bounds = Bounds(settings.folder, settings.allow_write, [*settings.allow_read, *_folder_of(program)])
        self.files = (FilesAside if settings.dry_run else Files)(settings.folder, bounds)
        self.reading = ReadPermission(program, settings, bounds, console)
        self.versions = Versions()
        self.builtins = BUILTINS | {name: signature_of(f, EXTERNAL, name) for name, f in settings.functions.items()}
        self.usage = Usage()
        self._decoders: dict[Path, FileDecoder] = {}
        self._unstarted: list[op.Import] = []
        self.performer = LocalPerformer(settings, self.config, console, self.files, self.models, self.withheld)
        self.workers: Dispatcher | None = None  # once a run with --temporal has reached its server

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.console.idle()
        if self.workers:
            await self.workers.aclose()
        await self.performer.aclose()  # each part shields what it has to wait for
        await self.models.aclose()
        self.files.close()

    def turn_to(self, program: Path) -> None:
        """Go on with another program of the same folder. What it may read elsewhere was agreed to for it alone."""
        self._program = program
        self.files.bounds.forget_agreed()
        self.reading = ReadPermission(program, self.settings, self.files.bounds, self.console)
        add_typed_webhooks(self.secrets, [program])

    async def load(self, path: Path, text: str | None = None, earlier: Sequence[Entry] = ()) -> Loaded:
        self._decoders, self._unstarted, start = {}, [], self.settings.start_servers
        loader = Loader(
            self.builtins, self._decode, self.reading.require, self._may_connect, self._connect, start, self.glance
        )
        loaded = await loader.load(path, text, earlier)
        if locked := [entry for source in loaded.sources for entry in source.entries if entry.via == "lock"]:
            from ss.runtime.trust.shown_readings import find_unseen

            find_unseen(locked)
        return loaded

    @cached_property
    def trust(self) -> "Trust":
        from ss.runtime.trust.servers import Trust

        return Trust(self.settings, self.config, self.console, self.secrets, self.models.keyless, self.withheld)

    async def allow_running(self, program: DecodedProgram) -> None:
        """Get the user's consent to the servers that running this program may use. Raises Refused."""
        add_typed_webhooks(self.secrets, [self.settings.folder / module.file for module in program.modules[:-1]])
        if self.config.from_folder or any(module.servers for module in program.modules):
            await self.trust.allow(self.trust.used_by(program))

    def allow_inputs(self, given: Mapping[str, Value]) -> None:
        """Let the program read the paths that the user gave as inputs. A webhook's sender, or a folder, is no user."""
        self.files.bounds.allow_named(paths_in({} if self.settings.trigger else given, self.config))

    async def require_servers(self, loaded: Loaded) -> None:
        """Raise Refused if one of the program's servers was left unstarted."""
        for each in (source.module.servers[alias] for source in loaded.sources for alias in source.unstarted):
            await self.trust.require(self.trust.imported(each.source, each.alias, Path(each.base)))

    async def _may_connect(self, imports: list[op.Import], base: Path) -> bool:
        if self.settings.pins_only:
            return True  # `_connect` starts none
        servers = [each for wanted in imports for each in self.trust.imported(wanted.source, wanted.name, base)]
        if self.trust.forbids(servers):
            return False
        await self.trust.allow(servers)
        return True

    async def _connect(self, wanted: op.Import, base: Path) -> ServerImport | None:
        servers = self.trust.imported(wanted.source, wanted.name, base)
        if self.settings.pins_only or self.trust.leaves_unstarted(servers):
            self._unstarted.append(wanted)
            return None
        tools = await self.performer.list_tools(wanted.source, wanted.name, base)
        return ServerImport(wanted.name, wanted.source, str(base), tools, self.config.mcp.read_only)

    async def _decode(self, path: Path, entries: list[Entry], tools: Mapping[str, Signature]) -> None:
        if self.settings.decode == "always" or any(entry.loose for entry in entries):
            from ss.runtime.loading.decoding import FileDecoder

            if path not in self._decoders:
                self._decoders[path] = FileDecoder(path, entries, self.settings.decode, self.console, self._barred())
            if left := [each.name for each in self._unstarted if any(each in entry.opcodes for entry in entries)]:
                why = "an editor does not start" if self.settings.pins_only else "needs --trust"
                self._decoders[path].bar(f"Reading it takes the tools of the server {left[0]}, which {why}.")
            await self._decoders[path].decode(tools, self._allowed_reader, self.glance)

    def _barred(self) -> str:
        if self.config.from_folder and self.trust.forbids(servers := self.trust.decoder()):
            return f"It is left undecoded, since reading it takes {servers[0].about}, which this folder names."
        if not (self.settings.may_download or self.config.decoder.base_url):
            from ss.models.embedded.weights import place_of

            if not os.path.isfile(place_of(self.config.decoder.model)):
                return f"Reading it takes the model {self.config.decoder.model}, which is not on this computer yet."
        return ""

    async def _allowed_reader(self) -> "Reader":
        if self.config.from_folder:
            await self.trust.allow(self.trust.decoder())
        return self._reader

    @cached_property
    def _reader(self) -> "Reader":
        from ss.decoder.readers import reader_for

        model, context = self.models.decoder(), self.config.decoder.window
        return reader_for(model, [*BUILTINS.values()], self.settings.jobs, self._count_reading, context)

    def _count_reading(self, reply: Reply) -> None:
        self.usage.count(reply, self.config.decoder)

    def glance(self, call: UseTool, strictly: bool = False) -> Value:
        """Read a file now, so that the decoder, the checks and a preview can see what a table holds.

        It gives None for a pipe, which can be read only once. Unless `strictly`, it does for a forbidden place too.
        """
        place, glances = self.files.locate(call.path or ""), self.settings.glances
        if os.path.exists(place) and not (os.path.isfile(place) or os.path.isdir(place)):
            return None
        try:
            if not glances or call.tool.access.names_only or call.tool.agent_skill:
                return self.performer.peek(call)
            self.files.source(call.path or "", names_only=True)
            return glances.get(str(self._program), call, place, lambda: self.performer.peek(call))
        except OutOfBounds:
            if strictly:
                raise
            return None

    async def answer(self, effect: AskModel) -> Value:
        """Answer one infer outside any run, so with no journal."""
        from ss.models.answers.infer import ask

        asking = partial(ask, self.performer.model(effect.model), on_reply=self.usage.count)
        return await self.models.answer(effect, asking, asking)

    def aside(self) -> "Session":
        """A session like this one, for a preview: its writes are kept aside, and it asks nothing."""
        return Session(self._program, replace(self.settings, dry_run=True, looking=True), Console(), self.config)

    def hide(self, text: str) -> str:
        """A text with no key or secret address in it."""
        return mask(self.secrets.hide(text))

    def save_readings(self) -> None:
        """Write the lock files of the program that was loaded last."""
        for decoder in self._decoders.values():
            decoder.save()
