"""Wraps a run's tool calls: it stops one that would touch a replaced file, and notes the files that commands change."""

import os
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

import anyio

from ss.apps.watch.inbox import Inbox
from ss.apps.watch.store import Event
from ss.lang import opcodes as op
from ss.lang.effects import UseTool
from ss.lang.values import Value, to_text
from ss.runtime.entry import Stopped
from ss.runtime.journal.runs import run_named
from ss.runtime.journal.undo import changes_of
from ss.stdlib.files.versions import ABSENT, digest, hashed

_REPLACED = (
    "The new {name} is left where it is, and the watcher gives it a run of its own.\n"
    "If a command in this program changed it, make that command save its result in another folder."
)


class ToolGuard:
    """Guards the runs of one program. `triggers` gives them as they are now."""

    def __init__(self, inbox: Inbox, triggers: Callable[[], Sequence[op.Trigger]]) -> None:
        self._inbox, self._triggers = inbox, triggers
        self._echoed: list[bool] = []  # for each command of this run
        self._may_release = False  # once for each event from outside, or the releases could make a loop of their own

    @asynccontextmanager
    async def around_run(self, event: Event, has_servers: bool) -> AsyncIterator[None]:
        """The run is made inside this. A server may write at any time, as when it starts, so all of the run counts."""
        self._echoed = []
        self._may_release |= not event.echo
        async with self._noting_changes(event, lambda _: False) if has_servers else nullcontext():
            yield
        if self._may_release and self._echoed and not any(self._echoed):
            self._may_release = False
            await anyio.to_thread.run_sync(self._inbox.release_echoes)

    @asynccontextmanager
    async def around(self, event: Event, call: UseTool) -> AsyncIterator[None]:
        """The call is made inside this. Raises Stopped if it may change a file that is no longer the event's."""
        if (file := event.file) and _may_change(call, file) and await anyio.to_thread.run_sync(was_replaced, event):
            title = f"{file.name} has changed since this run began, so the run stops before it touches that file."
            raise Stopped(title, _REPLACED.format(name=file.name))
        async with self._noting_changes(event, partial(_has_path, call)) if _is_command(call) else nullcontext():
            yield

    @asynccontextmanager
    async def _noting_changes(self, event: Event, named: Callable[[Path], bool]) -> AsyncIterator[None]:
        triggers = self._triggers()
        before = await anyio.to_thread.run_sync(self._inbox.before_command, triggers)
        try:
            yield
        finally:
            with anyio.CancelScope(shield=True):
                echoed = await anyio.to_thread.run_sync(self._inbox.after_command, triggers, before, event, named)
                self._echoed.append(echoed)


def was_replaced(event: Event) -> bool:
    """Whether the event's file now holds something that it was not taken with, and that its run did not put there."""
    if (file := event.file) and event.digest:
        with suppress(OSError):  # whatever uses it will say why it cannot be read
            if (now := digest(hashed(file))) not in (event.digest, ABSENT):
                changes = changes_of(run) if event.run and (run := run_named(event.run)) else []
                real = os.fsencode(os.path.realpath(file))
                return not any(each.path == real and now in (each.previous, each.latest) for each in changes)
    return False


def _is_command(call: UseTool) -> bool:
    """Whether it may change files without the journal's knowing which."""
    return call.tool.access.acts_elsewhere and bool(call.tool.access.runs_command or call.tool.server)


def _may_change(call: UseTool, file: Path) -> bool:
    if _is_command(call):
        return _holds(dict(call.arguments), rf"(?<![\w.-]){re.escape(file.name)}(?![\w.-])")
    paths = (os.path.expanduser(to_text(call.arguments[name])) for name in call.tool.access.changed)
    return any("\0" not in path and os.path.realpath(path) == os.path.realpath(file) for path in paths)


def _has_path(call: UseTool, file: Path) -> bool:
    """Whether the call is given this very file, and not just one of the same name."""
    paths = "|".join(re.escape(each.as_posix()) for each in (file, file.absolute()))
    return _holds(dict(call.arguments), rf"(?<![\w./-])(\./)?({paths})(?![\w./-])")


def _holds(value: Value, pattern: str) -> bool:
    if isinstance(value, list | dict):
        return any(_holds(each, pattern) for each in (value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(re.search(pattern, value))
