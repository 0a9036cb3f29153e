"""Takes one event to the end of its one run, from wherever a kill left it."""

import json
import os
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from ss.apps.watch import unstarted
from ss.apps.watch.inbox import MOST_ECHOES
from ss.apps.watch.store import Event, Store
from ss.apps.watch.tool_guard import ToolGuard, was_replaced
from ss.host.config import Config
from ss.host.console import Console
from ss.lang import limits
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused, StruskyError, harmless
from ss.lang.masking import mask
from ss.lang.values import Value
from ss.runtime.entry import Execution, Interrupted, Plan, Resume, Start, prepare
from ss.runtime.inputs import declared, paths_in
from ss.runtime.journal import journal, reservations
from ss.runtime.journal.pruning import clear_half_made
from ss.runtime.journal.runs import Run, run_named
from ss.runtime.settings import Settings
from ss.stdlib.files.bounds import Bounds

_ECHO = (
    "{file} is not taken, since this program seems to be starting itself: "
    "one run after another, a watched file has changed just while its command or tool was at work.",
    "If the program made this file, have the command save its files outside the watched folder.\n"
    "If the file is yours, move it out of the folder and back in, and it is taken.",
)


class EventRunner:
    """Runs one program's events. `flags` are the settings that the command line gave."""

    def __init__(
        self, path: Path, store: Store, flags: Mapping[str, Any], inputs: Mapping[str, str], guard: ToolGuard
    ) -> None:
        self._guard = guard
        self._path, self._store, self._flags, self._inputs = path, store, flags, inputs
        self._console = Console()  # which asks nothing: one question would hold up every later event
        self.execution: Execution | None = None

    async def run_to_end(self, event: Event) -> str:
        """Start or resume the event's run, and give its name once it needs no more. Raises Interrupted."""
        if (name := event.run) is None:
            reservations.hold(name := journal.new_name())
            self._store.claim(event, name)
        event = event._replace(run=name)
        flags = {**self._flags, "around_tool": partial(self._guard.around, event)}
        flags["allow_read"] = [*flags.get("allow_read", ()), *self._given_places(event)]
        while (run := run_named(name)) and run.status == "running":  # noqa: ASYNC110 (resumed by another process)
            await anyio.sleep(0.5)
        if run is None and reservations.was_deleted(name):
            self._say(name, "was deleted, so it does not go on.")
        elif run is None:
            await self._start(event, name, flags)
        elif run.status == "killed" and event.kills >= limits.WATCH_KILLS:
            self._say(name, f"has been killed over {event.kills} times, and is left. To go on: strusky resume {name}")
        elif run.status == "killed" or (run.status == "stopped" and not run.error):
            if run.status == "killed":
                self._store.count_kill(event)
            self._say(name, f"was cut short, and goes on ({event.words}).")
            await self._report(event, name, await self._carry_out(Resume(run, flags, say_edits=True)))
        else:
            await self._report(event, name, run.error)
        return name

    def _given_places(self, event: Event) -> list[Path]:
        """The paths among the command line's inputs, and the folder that was watched from when a file came."""
        bounds = Bounds(Path.cwd())
        bounds.allow_named(paths_in(self._inputs, Config()))
        return [
            *filter(os.path.exists, bounds.named),
            *([Path(os.fsdecode(event.folder))] if event.kind == "file" else []),
        ]

    async def _start(self, event: Event, name: str, flags: Mapping[str, Any]) -> None:
        clear_half_made(name)
        self._say(name, f"starts ({event.words}).")
        settings = replace(Settings(**flags), run_name=name, trigger=event.words)
        try:
            if event.echo > MOST_ECHOES:
                raise Refused([Diagnostic(_ECHO[0].format(file=json.loads(event.value)), _ECHO[1])])
            program = await prepare(self._path, settings, self._console)
            plan = Start(self._path, settings, self._inputs_for(program, event), program=program)
        except Exception as fault:
            error = _in_words(fault)
        else:
            error = await self._carry_out(plan)
        if error and run_named(name) is None and not reservations.was_deleted(name):
            clear_half_made(name)
            error = unstarted.record(self._path, event, settings, error)
        await self._report(event, name, error)

    async def _carry_out(self, plan: Plan) -> str:
        """Gives the error that ended it, if one did."""
        self.execution = Execution(plan, self._console)
        try:
            await self.execution.run()
        except Interrupted:
            raise
        except Exception as fault:
            return _in_words(fault)
        finally:
            self.execution = None
        return ""

    def _inputs_for(self, program: DecodedProgram, event: Event) -> dict[str, Value]:
        kinds = [(wanted.name, wanted.type) for wanted, _ in declared(program)]
        inputs: dict[str, Value] = {name: self._inputs[name] for name, _ in kinds if name in self._inputs}
        brought = {event.input: json.loads(event.value)} if event.input else {}
        for name, value in (brought | json.loads(event.extras)).items():
            if event.kind == "file" and event.folder != os.getcwdb():
                value = os.path.join(os.fsdecode(event.folder), value)
            elif event.kind != "file" and (name, "file") in kinds:  # in an import, or since an edit
                title = f"The input ${name} is `as file`, and what a {event.kind} brings may not name a file."
                raise Refused([Diagnostic(title, f"Write: input ${name} as json")])
            elif event.kind != "file" and dict(kinds).get(name) == "json":
                value = json.dumps(value)  # such an input parses a text, so a body that is one needs its quotes
            inputs[name] = value
        return inputs

    async def _report(self, event: Event, name: str, error: str) -> None:
        if error:
            self._console.note(harmless(mask(error)))
        replaced = await anyio.to_thread.run_sync(was_replaced, event) if error else False
        if replaced:
            self._say(name, "did not finish, and its file has changed. Do not resume it: the new file is taken anew.")
        else:
            self._say(name, _ending(run_named(name), error))

    def _say(self, run: str, what: str) -> None:
        self._console.note(harmless(mask(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {self._path}: run {run} {what}")))


def _ending(run: Run | None, error: str) -> str:
    if run is None or run.status in ("undone", "unreadable"):
        return f"is {run.status if run else 'deleted'}."
    if not error:
        return "is done." if run.status == "done" else f"has {run.status}."
    if run.origin()[1]:
        return f"could not begin. To see why, and what it was given: strusky show {run.id}"
    how = "failed" if run.status == "failed" else "stopped"
    return f"has {how}, and is left for you. To go on from there: strusky resume {run.id}"


def _in_words(fault: Exception) -> str:
    if isinstance(fault, StruskyError):
        return str(fault)
    reason = fault.strerror if isinstance(fault, OSError) else None  # other messages may quote a key
    hint = "This is not a mistake in your program. Run it by hand with STRUSKY_DEBUG=1 and report what that prints."
    return str(Problem(f"Strusky could not go on: {reason or type(fault).__name__}.", hint))
