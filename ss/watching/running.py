"""Takes one event to the end of its one run, from wherever a kill left it."""

import json
import os
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio

from ss import limits
from ss.compiler.program import DecodedProgram
from ss.console import Console
from ss.diagnostics import Diagnostic, Problem, Refused, StruskyError, harmless
from ss.journal import holds, journal
from ss.journal.pruning import clear_half_made
from ss.journal.runs import Run, run_named
from ss.masking import mask
from ss.runtime.entry import Execution, Interrupted, Plan, Resume, Start, prepare
from ss.runtime.inputs import declared
from ss.runtime.settings import Settings
from ss.values import Value
from ss.watching import unstarted
from ss.watching.store import Event, Store


class EventRunner:
    """Runs one program's events. `flags` are the settings that the command line gave."""

    def __init__(self, path: Path, store: Store, flags: Mapping[str, Any], inputs: Mapping[str, str]) -> None:
        self._path, self._store, self._flags, self._inputs = path, store, flags, inputs
        self._console = Console()  # which asks nothing: one question would hold up every later event
        self.execution: Execution | None = None

    async def see_through(self, event: Event) -> str:
        """Start or resume the event's run, and give its name once it needs no more. Raises Interrupted."""
        if (name := event.run) is None:
            holds.hold(name := journal.new_name())
            self._store.claim(event, name)
        while (run := run_named(name)) and run.status == "running":  # noqa: ASYNC110 (resumed by another process)
            await anyio.sleep(0.5)
        if run is None and holds.was_deleted(name):
            self._say(name, "was deleted, so it does not go on.")
        elif run is None:
            await self._start(event._replace(run=name), name)
        elif run.status == "killed" and event.kills >= limits.WATCH_KILLS:
            self._say(name, f"has been killed over {event.kills} times, and is left. To go on: strusky resume {name}")
        elif run.status == "killed" or (run.status == "stopped" and not run.error):
            if run.status == "killed":
                self._store.count_kill(event)
            self._say(name, f"was cut short, and goes on ({event.words}).")
            self._report(name, await self._carry_out(Resume(run, self._flags, say_edits=True)))
        else:
            self._report(name, run.error)
        return name

    async def _start(self, event: Event, name: str) -> None:
        clear_half_made(name)
        self._say(name, f"starts ({event.words}).")
        settings = replace(Settings(**self._flags), run_name=name, trigger=event.words)
        try:
            program = await prepare(self._path, settings, self._console)
            plan = Start(self._path, settings, self._inputs_for(program, event), program=program)
        except Exception as fault:
            error = _in_words(fault)
        else:
            error = await self._carry_out(plan)
        if error and run_named(name) is None and not holds.was_deleted(name):
            clear_half_made(name)
            error = unstarted.record(self._path, event, settings, error)
        self._report(name, error)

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
        if event.input is None:
            return inputs
        value = json.loads(event.value)
        if event.kind == "file" and event.folder != os.getcwdb():
            value = os.path.join(os.fsdecode(event.folder), value)
        elif event.kind == "webhook" and (event.input, "file") in kinds:  # in an import, or since an edit
            title = f"The input ${event.input} is `as file`, and what a webhook is sent may not name a file."
            raise Refused([Diagnostic(title, f"Write: input ${event.input} as json")])
        elif event.kind == "webhook" and dict(kinds).get(event.input) == "json":
            value = event.value  # such an input parses a text, so a body that is one must still have its quotes
        return inputs | {event.input: value}

    def _report(self, name: str, error: str) -> None:
        if error:
            self._console.note(harmless(mask(error)))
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
