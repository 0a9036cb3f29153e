"""The locks and checks before watching begins, so that a mistake is found while someone is there to see it."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ss.apps.watch.patterns import Pattern
from ss.apps.watch.store import reporting, store_path
from ss.host.config.mail import Account, account
from ss.host.console import Console
from ss.host.secrets import Secrets
from ss.lang import opcodes as op
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused, Span
from ss.runtime.entry import load_to_run, refuse_if_unfit
from ss.runtime.inputs import Missing, declared, settle_one
from ss.runtime.journal import database
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.runtime.workers import connection

_ADD_ONE = """Add one of these lines, or run it once with `strusky {file}`:
trigger every "0 8 * * 1-5"
trigger file "./inbox/*.csv" -> $file
trigger webhook -> $event
trigger mail -> $mail"""
_TRIES = 5  # a watcher that has just been killed may take a moment to let go


def triggers_of(program: DecodedProgram) -> list[op.Trigger]:
    """Those of an imported file do not count."""
    return [line.opcode for line in program.main.lines if isinstance(line.opcode, op.Trigger)]


def lock_store(path: Path, store: Path | None = None) -> sqlite3.Connection:
    """The lock of a program's one watcher, held until it is closed. Raises Refused if another has it."""
    with reporting(store := store or store_path(path)):
        for folder in (store.parent.parent, store.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for _ in range(_TRIES):
            if lock := database.claim(store):
                return lock
    hint = "That one takes every event. To watch it from here instead, stop the other `strusky watch` first."
    raise Refused([Diagnostic(f"{path} is being watched already.", hint)])


@contextmanager
def lock_program(path: Path) -> Iterator[None]:
    """Hold a lock beside the program, for other users and computers, whose stores are elsewhere. Raises Refused."""
    real = Path(os.path.realpath(path))
    sign = real.with_name(f".{real.name}.watching")
    with ExitStack() as stack:
        try:
            with suppress(FileExistsError):
                sign.touch(exist_ok=False)
                sign.chmod(0o666)  # after a kill, another user must be able to lock it
            lock = stack.enter_context(closing(sqlite3.connect(sign, isolation_level=None, timeout=1)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:  # a folder that is read-only, or has no locks, can still be watched
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                title = f"{path} is being watched already, by another user or computer."
                raise Refused([Diagnostic(title, "Both would take every file. Stop that watcher first.")]) from None
        try:
            yield
        finally:
            with suppress(OSError):
                sign.unlink()


async def workers_problem(settings: Settings) -> Diagnostic | None:
    """Why no run could send its calls to the workers just now, if that is so."""
    if not settings.temporal:
        title = "--queue names a queue on a Temporal server."
        return Diagnostic(title, "Add --temporal HOST:PORT.") if settings.queue else None
    try:
        await connection.connect(settings.temporal, Secrets())
    except Problem as problem:
        return problem.diagnostic
    return None


async def checked(path: Path, settings: Settings, inputs: Mapping[str, str], console: Console) -> DecodedProgram:
    """Load a program, have its readings and servers agreed to, and see that every trigger could start it."""
    async with Session(path, settings, console) as session:
        program = await load_to_run(session, path, confirm=not settings.yes, warn=True)
        for module in program.modules[:-1]:
            for line in (line for line in module.lines if isinstance(line.opcode, op.Trigger)):
                title = "This trigger is ignored, since its file is only imported."
                hint = f"To use it, watch that file too: strusky watch {path} {module.file}"
                session.console.warn(Diagnostic(title, hint, line.span, severity="warning"))
        if not triggers_of(program):
            title = "This program has no trigger, so there is nothing to watch for."
            raise Refused([Diagnostic(title, _ADD_ONE.format(file=path), Span(program.main.file, 0))])
        await _require_folders(program, session)
        await session.allow_running(program)
        session.allow_inputs(inputs)
        refuse_if_unfit(session, program)
        if problems := [*_unfilled(program, inputs, session)]:
            raise Refused(problems)
        return program


async def edited(path: Path, settings: Settings, console: Console) -> DecodedProgram:
    """Load a watched program again, saving nothing. Raises Refused."""
    async with Session(path, replace(settings, looking=True), console) as session:
        await _require_folders(program := (await session.load(path)).runnable(), session)
        return program


async def mail_account(path: Path, settings: Settings, console: Console) -> Account:
    """The account whose inbox is watched. Raises Refused or Problem."""
    async with Session(path, settings, console) as session:
        await session.trust.allow(session.trust.mail("imap"))
        return account(session.config.mail, "imap")


async def _require_folders(program: DecodedProgram, session: Session) -> None:
    """A trigger is the program's own text, so it may watch only where the program may read."""
    for line in program.main.lines:
        if isinstance(line.opcode, op.Trigger) and line.opcode.on == "file":
            try:
                await session.reading.require(str(Pattern(line.opcode.what).base))
            except Problem as problem:
                raise Refused([problem.diagnostic.at(line.span)]) from None


def _unfilled(program: DecodedProgram, given: Mapping[str, str], session: Session) -> Iterator[Diagnostic]:
    for wanted, span in declared(program):
        if any(wanted.name not in (trigger.into, trigger.headers) for trigger in triggers_of(program)):
            try:
                settle_one(wanted, given, session.files, session.config, session.withheld)
            except Problem as problem:
                found = problem.diagnostic
                if isinstance(problem, Missing):
                    hint = f"Give it a default, or run: strusky watch {program.main.file} {wanted.name}=..."
                    found = replace(found, title="Not every trigger fills it, and it has no default.", hint=hint)
                yield Diagnostic(f"The input ${wanted.name} needs a value. {found.title}", found.hint, span)
