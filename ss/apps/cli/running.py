"""What `run` and `resume` share: the closing line, and saying how to go on after a stop."""

import sys
import time

from ss.apps.cli import DONE, FAILED, INTERRUPTED, report, unexpected
from ss.apps.cli.stopping import patient_once, run_main
from ss.host.console import Console
from ss.lang.diagnostics import Problem, StruskyError, counted
from ss.runtime.entry import Execution, Interrupted, Resume, Start
from ss.runtime.spending import Usage

_AGAIN = "Press Ctrl-C again to stop at once."
_AFTER_AN_EDIT = "If you edit the program or a file that it has read, run it anew with --reuse to keep its answers."


def run_to_the_end(plan: Start | Resume, console: Console) -> int:
    """Carry out the plan, report how it ended, and return the exit status."""
    began, execution = time.monotonic(), Execution(plan, console)

    def unused() -> str:
        count = execution.runner.unused_calls if execution.runner else 0
        return f" {counted(count, 'call')} {'was' if count == 1 else 'were'} sent ahead and not used." if count else ""

    def failed(problem: Problem) -> int:
        report(problem.diagnostics)
        if execution.runner and unused():
            console.note(f"It made {counted(execution.runner.usage.calls, 'model call')}.{unused()}")
        return stopped(FAILED)

    def stopped(status: int) -> int:
        if (runner := execution.runner) and runner.journal.resumable:
            console.note(f"To go on from here: strusky resume {runner.journal.run}")
            if status == FAILED and (isinstance(plan, Resume) or runner.usage.calls or runner.reuse.runs):
                console.note(_AFTER_AN_EDIT)
            if status == FAILED and runner.session.files.changed:
                console.note("If you run it anew instead, first take back what it wrote with `strusky undo`.")
        return status

    async def run() -> Usage:
        with patient_once(lambda: execution.can_wind_down, lambda: execution.wind_down(_AGAIN)):
            return (await execution.run()).usage

    try:
        usage = run_main(run)
    except (Interrupted, KeyboardInterrupt):
        made = execution.runner.usage.calls if execution.runner else 0
        console.note("Interrupted." + (f" It made {counted(made, 'model call')}." if made else "") + unused())
        return stopped(INTERRUPTED)
    except Problem as problem:
        return failed(problem)
    except (StruskyError, BrokenPipeError):
        raise
    except Exception as error:
        fault = unexpected(error)
        if execution.runner and not execution.runner.machine.finished:
            fault.locate(execution.runner.machine.span)
        return failed(fault)
    if sys.stderr.isatty() or unused() or usage.money:
        console.note(f"Done: {usage}, {time.monotonic() - began:.1f} s.{unused()}")
    return DONE
