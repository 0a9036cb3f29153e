"""What `run` and `resume` share: the closing line, and saying how to go on after a stop."""

import sys
import time

import anyio

from ss.cli import DONE, FAILED, INTERRUPTED, report, unexpected
from ss.console import Console
from ss.diagnostics import Problem, StruskyError, counted
from ss.runtime.entry import Execution, Resume, Start

_AFTER_AN_EDIT = "If you edit the program or a file that it has read, run it anew with --reuse to keep its answers."


def run_to_the_end(plan: Start | Resume, console: Console) -> int:
    """Carry out the plan, report how it ended, and return the exit status."""
    began, execution = time.monotonic(), Execution(plan, console)

    def stopped(status: int) -> int:
        if (runner := execution.runner) and runner.journal.run:
            console.note(f"To go on from here: strusky resume {runner.journal.run}")
            if status == FAILED and (isinstance(plan, Resume) or runner.usage.calls or runner.reuse.runs):
                console.note(_AFTER_AN_EDIT)
        return status

    try:
        usage = anyio.run(execution.run).usage
    except Problem as problem:
        report(problem.diagnostics)
        unjournaled = isinstance(plan, Start) and plan.settings.no_journal
        if unjournaled and "resume" in problem.diagnostic.hint:  # a tool does not know of the flag
            console.note("With --no-journal there is nothing to resume, so run it again from the start.")
        return stopped(FAILED)
    except KeyboardInterrupt:
        console.note("Interrupted.")
        return stopped(INTERRUPTED)
    except (StruskyError, BrokenPipeError):
        raise
    except Exception as error:
        fault = unexpected(error)
        if execution.runner and not execution.runner.machine.finished:
            fault.locate(execution.runner.machine.span)
        report(fault.diagnostics)
        return stopped(FAILED)
    if sys.stderr.isatty():
        spent = f"{counted(usage.calls, 'model call')}, {counted(usage.tokens, 'token')}"
        console.note(f"Done: {spent}, {time.monotonic() - began:.1f} s.")
    return DONE
