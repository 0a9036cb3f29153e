"""What the user chose for one use of Strusky: a command's flags, or the arguments of `ss.load`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ss.lang import limits
from ss.lang.effects import UseTool
from ss.models.custom_model import LocalModel
from ss.runtime.glances import Glances
from ss.runtime.loading.entries import DecodeMode
from ss.runtime.loading.loader import StartServers
from ss.stdlib.memory.base import MemoryStore

# For the servers that a folder names: ask about them, use those that were agreed to earlier, or use none.
Consent = Literal["ask", "earlier", "never"]


@dataclass(frozen=True, slots=True)
class Settings:
    config: Path | None = None
    decode: DecodeMode = "auto"
    jobs: int | None = None
    max_steps: int = limits.STEPS
    allow_read: Sequence[Path] = ()
    allow_write: Sequence[Path] = ()
    allow_local: bool = False
    allow_shell: bool = False
    start_servers: StartServers = "always"
    pins_only: bool = False  # pins stand in for every tool server, even one that was agreed to
    may_download: bool = True  # the model that reads loose lines
    consent: Consent = "ask"
    trust: bool = False  # agree to whatever servers the folder names
    yes: bool = False  # go on as if nobody were there to ask
    quiet: bool = False  # the caller is a program, which need not be told of the servers that it uses
    shows_registers: bool = False  # also after a failure, as the studio does
    looking: bool = False  # no program will run
    config_from_folder: bool = False  # `config` was not named by the user, but found by the run that is resumed
    config_folder: Path = Path()  # where config.toml is looked for first
    max_calls: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    first: int | None = None  # makes it a dry run
    reuse: bool = False
    replaces: str | None = None  # a stopped run, whose person's answers and outside actions this one takes over
    act_again: bool = False  # repeat those actions instead
    dry_run: bool = False
    no_journal: bool = False
    run_name: str | None = None  # chosen beforehand, by a watcher
    trigger: str = ""  # what started the run, in words
    around_tool: Callable[[UseTool], AbstractAsyncContextManager[object]] | None = None  # a watcher's oversight
    temporal: str | None = None  # HOST:PORT of the server whose workers answer this run's infers
    queue: str | None = None  # on that server
    unfinished: str | None = None  # "repeat" or "skip"
    folder: Path = field(default_factory=Path.cwd)
    functions: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    local_model: LocalModel | None = None
    memory_store: MemoryStore | None = None
    glances: Glances | None = None  # shared by the sessions that look at a program while it is edited
    exact: bool = False  # show new readings in exact form too

    def __post_init__(self) -> None:
        if self.first:  # a trial's partial results must never take the place of whole ones
            object.__setattr__(self, "dry_run", True)
