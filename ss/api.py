"""The Python interface. `ss` exports these names and no others."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

import anyio

from ss.host.console import Console
from ss.lang import limits
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Refused
from ss.lang.values import Value
from ss.models.custom_model import LocalModel
from ss.runtime.entry import Execution, Start, prepare
from ss.runtime.loading.entries import DecodeMode
from ss.runtime.settings import Settings
from ss.stdlib.memory.base import MemoryStore

T = TypeVar("T")
PathLike: TypeAlias = str | os.PathLike[str]
Tools: TypeAlias = Mapping[str, Callable[..., object]] | Iterable[Callable[..., object]]


@dataclass(frozen=True, slots=True)
class Result:
    """What a finished run printed, left in its registers and spent."""

    printed: str  # all that the program printed or output
    registers: dict[str, Value]  # its top-level registers at the end
    calls: int  # to the model
    tokens: int


class _Capture(Console):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def out(self, text: str) -> None:
        self.lines.append(text + "\n")


class Program:
    """A decoded and checked program, from `load`. It can be run any number of times."""

    def __init__(self, decoded: DecodedProgram, settings: Settings) -> None:
        self._decoded = decoded
        self._settings = settings

    def run(self, inputs: Mapping[str, Value] | None = None) -> Result:
        """Run the program to its end with these inputs. Raises `StruskyError` if it is refused or fails."""
        return _wait_for(lambda: self.run_async(inputs))

    async def run_async(self, inputs: Mapping[str, Value] | None = None) -> Result:
        """Like `run`, on the caller's event loop."""
        console = _Capture()
        plan = Start(Path(self._decoded.main.file), self._settings, inputs or {}, program=self._decoded)
        runner = await Execution(plan, console).run()
        return Result("".join(console.lines), runner.machine.registers, runner.usage.calls, runner.usage.tokens)


def load(
    path: PathLike,
    *,
    tools: Tools = (),
    config: PathLike | None = None,
    model: LocalModel | None = None,
    memory: MemoryStore | None = None,
    decode: DecodeMode = "auto",
    jobs: int | None = None,
    max_steps: int = limits.STEPS,
    allow_read: Iterable[PathLike] = (),
    allow_write: Iterable[PathLike] = (),
    allow_local: bool = False,
    allow_shell: bool = False,
    trust: bool = False,
    journal: bool = True,
    reuse: bool = False,
    max_calls: int | None = None,
    max_tokens: int | None = None,
) -> Program:
    """Decode and check a `.ss` file. Raises `Refused`, with every problem, if it cannot run."""
    _check_parts(model, memory, max_tokens)
    settings = Settings(
        config=None if config is None else Path(config),
        decode=decode,
        jobs=jobs,
        max_steps=max_steps,
        allow_read=tuple(map(Path, allow_read)),
        allow_write=tuple(map(Path, allow_write)),
        allow_local=allow_local,
        allow_shell=allow_shell,
        trust=trust,
        quiet=True,
        local_model=model,
        memory_store=memory,
        no_journal=not journal,
        reuse=reuse,
        max_calls=max_calls,
        max_tokens=max_tokens,
        functions=dict(tools) if isinstance(tools, Mapping) else {tool.__name__: tool for tool in tools},
    )
    return Program(_wait_for(lambda: prepare(Path(path), settings, Console())), settings)


def run(
    path: PathLike,
    inputs: Mapping[str, Value] | None = None,
    *,
    tools: Tools = (),
    config: PathLike | None = None,
    model: LocalModel | None = None,
    memory: MemoryStore | None = None,
) -> Result:
    """Load and run a `.ss` file. Raises `StruskyError` if it is refused or fails. `load` has the other options."""
    return load(path, tools=tools, config=config, model=model, memory=memory).run(inputs)


def _wait_for(work: Callable[[], Awaitable[T]]) -> T:
    """Run async work to its end. It gets a thread of its own if this one has an event loop, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(anyio.run, work).result()
    return anyio.run(work)


def _check_parts(model: object, memory: object, max_tokens: int | None) -> None:
    """Refuse a caller's model or memory store that lacks part of its protocol, and max_tokens with such a model."""
    for option, given, protocol in (("model", model, LocalModel), ("memory", memory, MemoryStore)):
        missing = [name for name in vars(protocol) if name[0] != "_" and not hasattr(given, name)]
        if given is not None and missing:
            title = f"{option}= takes an ss.{protocol.__name__}, but this {type(given).__name__} is not one."
            raise Refused([Diagnostic(title, f"Pass an object that has: {', '.join(missing)}.")])
    if model is not None and max_tokens is not None:
        title = "max_tokens cannot limit your own model, whose tokens are not counted."
        raise Refused([Diagnostic(title, "Use max_calls instead.")])
