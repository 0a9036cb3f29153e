"""Try lines one at a time: see how each was read, run it, and look at the registers."""

import argparse
import asyncio
import re
import signal
import sys
from contextlib import suppress
from importlib import import_module

from ss.apps.cli import DONE, FAILED, options, report
from ss.apps.cli.stopping import told_to_end
from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.diagnostics import Diagnostic, Problem, Refused, StruskyError
from ss.runtime.repl import Repl
from ss.runtime.session import Session

_PART = re.compile(rf"\${op.NAME}(?:\.\w+|\[[^\]]+\])+")
_HELP = "Type a line to run it. $name shows a register, :registers shows all, :quit leaves. Ctrl-C stops a line."


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_loading(parser)
    options.add_running(parser)
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask to confirm readings of loose lines")


def execute(args: argparse.Namespace) -> int:
    if args.decode == "always":
        raise Refused([Diagnostic("The repl has no --decode always.", "Use: strusky explain FILE --decode always")])
    session = Session(None, options.settings(args), options.console())
    if sys.stdin.isatty():
        with suppress(ImportError):  # line editing, where Python has it
            import_module("readline")
        session.console.note(_HELP)
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # or the loop would not cancel a line, even at SIGTERM
        signal.signal(signal.SIGINT, signal.default_int_handler)
    # One event loop for all lines keeps the model and its connections, and lets Ctrl-C cancel just one line.
    with asyncio.Runner() as loop:
        loop.run(session.__aenter__())
        try:
            failed = _converse(Repl(session, ask=not args.yes), loop)
        finally:
            loop.run(session.__aexit__(None, None, None))
    return FAILED if failed and not sys.stdin.isatty() else DONE


def _converse(repl: Repl, loop: asyncio.Runner) -> bool:
    """Read and run lines until the user leaves, and return whether any failed."""
    failed, going = False, True
    while going:
        try:
            repl.session.console.idle()
            typed = _next_line("... " if repl.waiting else "ss> ")
            if typed is None or typed.strip() == ":quit":
                going = False
                loop.run(repl.finish())
            elif repl.waiting or not _command(typed.strip(), repl):
                looks = not repl.waiting and _PART.fullmatch(typed.strip())
                loop.run(repl.enter(f"%print {typed}" if looks else typed))
        except StruskyError as error:
            repl.session.console.idle()
            report(error.diagnostics)
            failed = True
        except KeyboardInterrupt:
            if told_to_end():
                raise
            repl.abandon()
            repl.session.console.note("\nInterrupted. To leave, type :quit")
            failed = True
    return failed


def _next_line(prompt: str) -> str | None:
    try:
        if sys.stdin.isatty() and not sys.stdout.isatty():
            print(prompt, end="", file=sys.stderr, flush=True)
        return input(prompt if sys.stdin.isatty() and sys.stdout.isatty() else "")
    except EOFError:
        return None


def _shown(value: values.Value) -> str:
    return values.to_json(value) if isinstance(value, str) else values.to_text(value)


def _command(typed: str, repl: Repl) -> bool:
    """Answer a line that is for the repl itself, and say whether it was one."""
    console = repl.session.console
    if typed == ":registers":
        for name, value in repl.registers.items():
            console.out(f"${name} = {_shown(value)}")
    elif re.fullmatch(rf"\${op.NAME}", typed):
        if typed[1:] not in repl.registers:
            raise Problem(f"{typed} has no value yet.", ":registers lists those that have one.")
        if not console.draws(value := repl.registers[typed[1:]]):
            console.out(_shown(value))
    elif typed == ":help":
        console.note(_HELP)
    elif typed.startswith(":"):
        raise Problem(f"There is no command called {typed}.", _HELP)
    else:
        return False
    return True
