"""What `run` and `resume` share: the closing line, and saying how to go on after a stop."""

import sys
import time
from collections.abc import Awaitable, Callable

import anyio

from ss.cli import DONE, FAILED, INTERRUPTED, report, unexpected
from ss.diagnostics import Problem, StruskyError, counted
from ss.runtime.runner import Runner
from ss.runtime.session import Session

_AFTER_AN_EDIT = "If you edit the program or a file that it has read, run it anew with --reuse to keep its answers."


def run_to_the_end(session: Session, start: Callable[[], Awaitable[Runner]], resumed: bool = False) -> int:
    began, runners = time.monotonic(), list[Runner]()

    async def run() -> None:
        async with session:
            runners.append(await start())
            await runners[0].run()

    def stopped(status: int) -> int:
        if runners and runners[0].journal.run:
            session.console.note(f"To go on from here: strusky resume {runners[0].journal.run}")
            if status == FAILED and (resumed or session.usage.calls or runners[0].reuse.runs):
                session.console.note(_AFTER_AN_EDIT)
        return status

    try:
        anyio.run(run)
    except Problem as problem:
        report(problem.diagnostics)
        if session.settings.no_journal and "resume" in problem.diagnostic.hint:  # a tool does not know of the flag
            session.console.note("With --no-journal there is nothing to resume, so run it again from the start.")
        return stopped(FAILED)
    except KeyboardInterrupt:
        session.console.note("Interrupted.")
        return stopped(INTERRUPTED)
    except (StruskyError, BrokenPipeError):
        raise
    except Exception as error:
        fault = unexpected(error)
        if runners and not runners[0].machine.finished:
            fault.locate(runners[0].machine.span)
        report(fault.diagnostics)
        return stopped(FAILED)
    if sys.stderr.isatty():
        spent = f"{counted(session.usage.calls, 'model call')}, {counted(session.usage.tokens, 'token')}"
        session.console.note(f"Done: {spent}, {time.monotonic() - began:.1f} s.")
    return DONE
