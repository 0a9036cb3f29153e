"""Keeps each program's schedules, folders and runs going until the process is stopped."""

import asyncio
import logging
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, aclosing, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio

from ss.apps.watch import identity, schedules, setup
from ss.apps.watch.inbox import Inbox
from ss.apps.watch.new_mail import NewMail
from ss.apps.watch.patterns import Pattern
from ss.apps.watch.running import EventRunner
from ss.apps.watch.store import Store
from ss.apps.watch.tool_guard import ToolGuard
from ss.host.config.mail import Account
from ss.host.console import Console
from ss.lang.analysis.english import occasion
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Fatal, Problem, Refused, StruskyError, harmless, nearest
from ss.runtime.entry import Interrupted
from ss.runtime.inputs import declared
from ss.runtime.journal import reservations
from ss.runtime.settings import Settings

SETTLE_SECONDS = 2.0
_TICK = 1  # the clock is read again this often, since it may be set, and a sleeping computer's timers stand still
_RESCAN = 5  # a network drive gives no notice of a new file
_SOON = 0.2
_RECONNECT = 2
_MAIL, _MAIL_OUTAGE = 3, 300  # between looks at a mailbox, and at most while its server is away
_SAVING = 3  # an editor may take the file away for a moment as it saves


@dataclass(frozen=True, slots=True)
class Watch:
    """What to watch, and how."""

    paths: Sequence[Path]
    flags: Mapping[str, Any] = field(default_factory=dict)  # fields of Settings
    inputs: Mapping[str, str] = field(default_factory=dict)
    host: str = "127.0.0.1"
    port: int | None = None  # None is the one that it had last time, or a free one
    new_token: bool = False
    settle: float = SETTLE_SECONDS


class Watched:
    """One program under watch."""

    def __init__(self, path: Path, program: DecodedProgram, store: Store, watch: Watch) -> None:
        self.path, self.triggers, self.store = path, setup.triggers_of(program), store
        self._has_servers = _has_servers(program)
        self.stopping = False
        self._settings, self._console = Settings(**watch.flags), Console()
        self._inbox = Inbox(path, store, watch.settle, self._console)
        self._guard = ToolGuard(self._inbox, lambda: self.triggers)
        self.runner = EventRunner(path, store, watch.flags, watch.inputs, self._guard)
        self._postbox = NewMail(store, self._console)
        self._account: Account | None = None
        self._has_listener = self.has("webhook")
        self._loop, self._work, self._rescan = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()
        self._source, self._place = _stamp(path), _place(path)

    def has(self, kind: str) -> bool:
        return any(trigger.on == kind for trigger in self.triggers)

    def wake(self) -> None:
        """Say, from any thread, that an event may have been stored."""
        self._loop.call_soon_threadsafe(self._work.set)

    def announce(self) -> None:
        for trigger in self.triggers:
            said = f"Watching {self.path}: it runs {occasion(trigger)}."
            if trigger.on == "file" and not os.path.isdir(base := Pattern(trigger.what).base):
                said += f" There is no folder {base} yet."
            if trigger.on == "webhook" and not self._has_listener:
                said = f"{self.path} has a webhook now. Start `strusky watch` again to get its address."
            self._console.note(harmless(said))

    def _stop_if_moved(self) -> None:
        """Files and runs are known by their full paths, so after a move even its own writes would seem new."""
        if _place(self.path) != self._place:
            title = f"The folder of {self.path}, or the one that it is watched from, has been moved or deleted."
            hint = "Watch it again from its new place. It goes on where it left off."
            raise Fatal(title, hint)

    async def _stop_if_renamed(self) -> None:
        """Stop if the program's file is gone, or every event would be used up on a run that cannot begin."""
        with anyio.move_on_after(_SAVING):
            while _stamp(self.path) is None:
                self._stop_if_moved()
                await anyio.sleep(_SOON)
        if _stamp(self.path) is None:
            hint = "Watch it again under its new name. It goes on where it left off."
            raise Fatal(f"{self.path} has been renamed, moved or deleted.", hint)

    async def _wait_for_server(self) -> None:
        """Wait for the Temporal server, or a short outage would fail every event that is waiting."""
        if problem := await setup.workers_problem(self._settings):
            self._console.note(harmless(f"{problem.title} The events of {self.path} wait for it."))
            while await setup.workers_problem(self._settings):  # noqa: ASYNC110 (another computer)
                await anyio.sleep(_RECONNECT)

    async def run_events(self) -> None:
        while not self.stopping:
            self._work.clear()
            if (event := self.store.oldest()) is None:
                await self._work.wait()
                continue
            await self._wait_for_server()
            await self._stop_if_renamed()
            self._stop_if_moved()
            if await anyio.to_thread.run_sync(self._inbox.is_stale, event):
                self._rescan.set()
                continue
            if self.stopping:
                return
            try:
                async with self._guard.around_run(event, self._has_servers):
                    run = await self.runner.run_to_end(event)
            except Interrupted:
                return
            if self.has("file"):
                with anyio.CancelScope(shield=True):  # later, its folder may have been moved
                    await anyio.to_thread.run_sync(self._inbox.learn_from, run)
            self.store.finish(event)
            reservations.release(run)
            await anyio.lowlevel.checkpoint()

    def serve_schedules(self) -> None:
        if self.has("every") or schedules.marks(self.store):
            zone = schedules.local_zone()
            if schedules.serve_due(self.store, self.triggers, time.time(), zone):
                self.wake()

    async def keep_time(self) -> None:
        while True:
            await anyio.sleep(_TICK)
            self._stop_if_moved()
            self.serve_schedules()

    async def follow_edits(self) -> None:
        while True:
            await anyio.sleep(_TICK)
            await self._stop_if_renamed()
            if self._source != (now := _stamp(self.path)):
                self._source = now
                self._stop_if_moved()
                identity.record(self.path, self.store)
                await self._read_triggers()

    async def _read_triggers(self) -> None:
        try:
            program = await setup.edited(self.path, self._settings, self._console)
        except StruskyError as error:
            after = f"{self.path} has changed, and its runs will fail until that is fixed. Its triggers are as before."
            self._console.note(harmless(f"{error}\n{after}"))
            return
        self._has_servers = _has_servers(program)
        if (triggers := setup.triggers_of(program)) != self.triggers:
            self.triggers = triggers
            left = "" if triggers else " It has none now."
            self._console.note(f"The triggers of {self.path} have changed.{left}")
            self.announce()
            self._rescan.set()

    async def take_files(self) -> None:
        while True:
            self._rescan.clear()
            began = time.monotonic()
            if self.has("file"):
                self._stop_if_moved()
                await anyio.to_thread.run_sync(self._inbox.look, self.triggers, began, abandon_on_cancel=True)
                self.wake()
            rest = min(2 * (time.monotonic() - began), _RESCAN)  # a large folder is looked at less
            await anyio.sleep(max(_SOON, rest))
            if not self._inbox.is_waiting:
                with anyio.move_on_after(_RESCAN):
                    await self._rescan.wait()

    async def open_mailbox(self, console: Console) -> None:
        """Connect once before watching begins, so that a wrong password is found while someone is there."""
        if self.has("mail"):
            try:
                await self._look_for_mail(console)
            except Problem as problem:
                raise Refused(problem.diagnostics) from None

    async def take_mail(self) -> None:
        """An outage is told once. No mail is missed in it, since the store knows the last that was taken."""
        pause = _MAIL
        with closing(self._postbox):
            while True:
                await anyio.sleep(pause)
                try:
                    await self._look_for_mail(self._console)
                    pause = _MAIL
                except StruskyError as error:
                    if pause == _MAIL:
                        self._console.note(harmless(f"{error}\n{self.path} keeps trying, and will miss no mail."))
                    pause = min(2 * pause, _MAIL_OUTAGE)

    async def _look_for_mail(self, console: Console) -> None:
        if trigger := next((each for each in self.triggers if each.on == "mail"), None):
            self._account = self._account or await setup.mail_account(self.path, self._settings, console)
            await anyio.to_thread.run_sync(self._postbox.look, self._account, trigger, abandon_on_cancel=True)
            self.wake()

    async def listen_for_changes(self) -> None:
        """Have the system's file notifications bring the next scan forward."""
        while True:
            if folders := self._folders():
                from watchfiles import awatch

                logging.getLogger("watchfiles").setLevel(logging.ERROR)
                self._rescan.set()
                deep = any(folders.values())
                notices = awatch(*folders, watch_filter=None, recursive=deep, rust_timeout=300, yield_on_timeout=True)
                try:
                    async with aclosing(notices):
                        async for changes in notices:
                            if changes:
                                self._rescan.set()
                            if folders != self._folders():
                                break
                except (OSError, RuntimeError):  # no notices can be had here, so the regular looks must do
                    await anyio.sleep(12 * _RESCAN)
            await anyio.sleep(_SOON if self.has("file") else _TICK)

    def _folders(self) -> dict[Path, bool]:
        """The watched folders that exist, and whether those inside each count too."""
        patterns = sorted((Pattern(each.what) for each in self.triggers if each.on == "file"), key=lambda p: p.is_deep)
        return {each.base: each.is_deep for each in patterns if os.path.isdir(each.base)}


class Watcher:
    def __init__(self, watch: Watch, console: Console) -> None:
        self._watch, self._console = watch, console
        self._programs: list[Watched] = []
        self._winding: set[Watched] = set()

    @property
    def can_wind_down(self) -> bool:
        return any(each.runner.execution and each.runner.execution.can_wind_down for each in self._programs)

    def wind_down(self, again: str) -> None:
        """Start no new run, and end `serve` once the calls in flight are journaled."""
        for each in self._programs:
            each.stopping = True
            if (execution := each.runner.execution) and execution.can_wind_down:
                self._winding.add(each)
                execution.wind_down(again)
        if not self._winding:
            self._tasks.cancel_scope.cancel()

    async def serve(self) -> None:
        """Watch until cancelled or wound down. Raises Refused if it cannot begin, and Fatal if its store fails."""
        with ExitStack() as stack:
            await self._open(stack)
            for each in self._programs:
                each.serve_schedules()
                await each.open_mailbox(self._console)
            self._listen(stack)
            for each in self._programs:
                each.announce()
            try:
                async with anyio.create_task_group() as self._tasks:
                    for each in self._programs:
                        self._tasks.start_soon(self._run_events, each)
                        for job in (each.keep_time, each.follow_edits, each.take_files, each.listen_for_changes):
                            self._tasks.start_soon(job)
                        self._tasks.start_soon(each.take_mail)
            except ExceptionGroup as group:
                raise group.exceptions[0] from None

    async def _run_events(self, watched: Watched) -> None:
        await watched.run_events()
        self._winding.discard(watched)
        if not self._winding:
            self._tasks.cancel_scope.cancel()

    async def _open(self, stack: ExitStack) -> None:
        watch, names = self._watch, list[str]()
        for path in {os.path.realpath(path): path for path in watch.paths}.values():
            if os.path.isfile(path):  # else loading says what is wrong
                stack.enter_context(closing(setup.lock_store(path)))
                stack.enter_context(setup.lock_program(path))
            program = await setup.checked(path, Settings(**watch.flags), watch.inputs, self._console)
            names += [wanted.name for wanted, _ in declared(program)]
            identity.adopt_store(path)
            store = stack.enter_context(closing(Store(path)))
            if earlier := identity.record(path, store):
                self._console.note(harmless(f"{path} was watched as {earlier}, and goes on where that left off."))
            self._programs.append(Watched(path, program, store, watch))
        for name in (name for name in watch.inputs if name not in names):
            hint = f"Did you mean {meant}?" if (meant := nearest(name, names)) else f"Add the line: input ${name}"
            raise Refused([Diagnostic(f"No watched program has an input called {name}.", hint)])
        if problem := await setup.workers_problem(Settings(**watch.flags)):
            raise Refused([problem])

    def _listen(self, stack: ExitStack) -> None:
        if called := [each for each in self._programs if each.has("webhook")]:
            from ss.apps.watch.webhook import Hook, Listener

            hooks = [Hook(each, self._watch.new_token) for each in called]
            listener = Listener(hooks, self._watch.host, self._watch.port, self._console)
            stack.enter_context(listener.serving())
            listener.print_addresses()


def _has_servers(program: DecodedProgram) -> bool:
    return any(module.servers for module in program.modules)


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (about := path.stat()).st_size, about.st_mtime_ns
    return None


def _place(path: Path) -> tuple[str, str] | None:
    with suppress(OSError):
        return os.getcwd(), os.path.realpath(path.parent)
    return None
