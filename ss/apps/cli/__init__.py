"""The `strusky` command. Each subcommand is a module with `configure` and `execute`, imported only when used."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from importlib import import_module

from ss.host.version import VERSION
from ss.lang.diagnostics import OUT_OF_MEMORY, Diagnostic, Problem, Refused, StruskyError, nearest

COMMANDS = {
    "run": "run a program (`strusky FILE` does the same)",
    "studio": "write, understand and watch programs in the browser",
    "watch": "run programs whenever their triggers say so",
    "worker": "answer model calls for runs on other computers, through Temporal",
    "resume": "go on with a run that stopped",
    "replay": "run a past run again from its journal alone",
    "undo": "put back the files that a run changed",
    "runs": "list or delete past runs",
    "show": "show a run's calls: line, prompt, answer, tokens and time",
    "preview": "show what each line does to your data, writing and sending nothing",
    "explain": "show each line beside what it will do",
    "check": "find errors and likely mistakes, without running it",
    "test": "keep a run that was right, and see what differs from it after an edit",
    "diff": "compare two runs' answers, row by row",
    "audit": "list what it can do, and what depends on a model's answer",
    "fmt": "rewrite it in exact form",
    "repl": "try lines one at a time",
    "lock": "read its loose lines and save the readings, without running it",
    "tools": "list what it can call, with signatures",
    "serve": "offer its skills to other programs, as an MCP server",
    "export": "write it as an Agent Skills folder, for a coding agent to run",
    "lsp": "be a language server, for an editor",
    "login": "sign in to a remote MCP server",
    "logout": "sign out of one",
    "contracts": "dump or compare the contracts of tools",
    "init": "write a config.toml and a starter program",
    "doctor": "try the set-up and say what to fix",
    "help": "show a part of the manual",
}
DONE, FAILED, REFUSED, INTERRUPTED = 0, 1, 2, 130
_MOST_SHOWN = 50


def main(argv: list[str] | None = None) -> int:
    """Run the command, print any error, and return the exit status."""
    if argv is None:  # the process is ours
        _tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        if sys.stdout:
            sys.stdout.flush()  # here, since Python reports a failure at exit in its own words
        return status
    except StruskyError as error:
        report(error.diagnostics)
        return REFUSED if isinstance(error, Refused) else FAILED
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # whoever read our output has had enough, as `head` does
        _drop_output()
        return FAILED
    except Exception as error:
        report(unexpected(error).diagnostics)
        return FAILED


def unexpected(error: Exception) -> Problem:
    """Turn an unexpected exception into a Problem, or with STRUSKY_DEBUG raise it again.

    Code that writes files reports its own errors, so a full disk here is standard output's.
    """
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        hint = "Free some space, or send the output somewhere else."
        try:
            sys.stdout.flush()
        except OSError:
            _drop_output()
        return Problem(f"Cannot write {error.filename or 'the output'}: the disk is full.", hint)
    if isinstance(error, MemoryError):
        return Problem(*OUT_OF_MEMORY)
    if os.environ.get("STRUSKY_DEBUG"):
        raise error
    hint = "This is not a mistake in your program. Run it again with STRUSKY_DEBUG=1 and report what that prints."
    reason = error.strerror if isinstance(error, OSError) else None  # other messages may quote a key
    return Problem(f"Strusky could not go on: {reason or type(error).__name__}.", hint)


def _drop_output() -> None:
    """Point standard output at the null device, or Python would try to flush the rest as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _tune_process() -> None:
    """Cut back garbage collection and pydantic's plugin search, which take a quarter of a short run's time."""
    gc.set_threshold(100_000)  # imports make many objects and almost no garbage
    atexit.register(gc.freeze)  # so that Python does not search them for cycles as it exits
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # finding them reads every installed package's metadata


def report(diagnostics: list[Diagnostic]) -> None:
    """Print diagnostics on standard error, in colour on a terminal."""
    from ss.lang.masking import masked

    text = "\n\n".join(str(masked(each)) for each in diagnostics[:_MOST_SHOWN])
    if len(diagnostics) > _MOST_SHOWN:
        text += f"\n\nThere are {len(diagnostics) - _MOST_SHOWN:,} more. Fix these first."
    if sys.stderr.isatty():
        from ss.apps.cli.terminal import show_problems

        show_problems(text)
    else:
        print(text, file=sys.stderr)


def _dispatch(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        listing = "\n".join(f"  {name:<10} {about}" for name, about in COMMANDS.items())
        print("usage: strusky FILE [NAME=VALUE ...]\n       strusky COMMAND ...\n       strusky --version\n")
        print(f"Run programs written in loose English, with a model in the loop.\n\ncommands:\n{listing}\n")
        print("`strusky COMMAND --help` lists a command's options, and `strusky FILE --help` a program's inputs.")
        return DONE if words else REFUSED
    if words[0] == "--version":
        print(f"strusky {VERSION}")
        return DONE
    name, rest = (words[0], words[1:]) if words[0] in COMMANDS else ("run", words)
    if rest is words and words[0].isalpha() and not os.path.exists(words[0]):
        meant = f"{words[0]}.ss" if os.path.exists(f"{words[0]}.ss") else nearest(words[0], COMMANDS)
        hint = f"Did you mean `strusky {meant}`?" if meant else "`strusky --help` lists the commands."
        raise Refused([Diagnostic(f"There is no command or file called {words[0]}.", hint)])
    command = import_module(f"ss.apps.cli.{name}")
    parser = argparse.ArgumentParser(
        prog=f"strusky {name}", description=command.__doc__, allow_abbrev=False, add_help=name != "run"
    )
    command.configure(parser)
    from ss.apps.cli.stopping import ending_tidily  # not at the top: --help and --version need no asyncio

    with ending_tidily():
        status: int = command.execute(parser.parse_intermixed_args(rest))
    return status
