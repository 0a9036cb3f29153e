"""What `run` and `resume` share: the closing line, and saying how to go on after a stop."""

import sys
import time
from collections.abc import Awaitable, Callable

import anyio

from ss.cli import DONE, FAILED, INTERRUPTED, report
from ss.console import Console
from ss.diagnostics import Problem, counted
from ss.runtime.runner import Runner
from ss.runtime.session import Session


def run_to_the_end(session: Session, start: Callable[[], Awaitable[Runner]]) -> int:
    began, runners = time.monotonic(), list[Runner]()

    async def run() -> None:
        async with session:
            runners.append(await start())
            await runners[0].run()

    try:
        anyio.run(run)
    except Problem as problem:
        report(problem.diagnostics)
        return _stopped(session.console, runners, FAILED)
    except KeyboardInterrupt:
        session.console.note("Interrupted.")
        return _stopped(session.console, runners, INTERRUPTED)
    if sys.stderr.isatty():
        spent = f"{counted(session.usage.calls, 'model call')}, {counted(session.usage.tokens, 'token')}"
        session.console.note(f"Done: {spent}, {time.monotonic() - began:.1f} s.")
    return DONE


def _stopped(console: Console, runners: list[Runner], status: int) -> int:
    if runners and runners[0].journal.run:
        console.note(f"To go on from here: strusky resume {runners[0].journal.run}")
        if status == FAILED and runners[0].usage.calls:
            console.note("If you edit the program, run it with --reuse to keep the answers so far.")
    return status
