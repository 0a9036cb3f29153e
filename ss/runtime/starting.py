"""Builds the Runner for a new run, a resumed one or a replay."""

import dataclasses
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ss.host.config.mail import account
from ss.lang import opcodes as op
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused, listed
from ss.lang.values import Value, to_text
from ss.runtime.dry import DryPerformer
from ss.runtime.inputs import input_files, settle
from ss.runtime.journal import copies, journal, resumable
from ss.runtime.journal.changes import changed_files, fingerprints, refuse_if_out_of_place
from ss.runtime.journal.reuse import Reuse
from ss.runtime.journal.runs import Run
from ss.runtime.journal.stored import load_program
from ss.runtime.journal.undo import changes_of
from ss.runtime.journal.undo_log import JournalKeeper
from ss.runtime.loading.loader import imported_file
from ss.runtime.performer import Performer, shell_is_off
from ss.runtime.runner import Replayer, Runner
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.runtime.trust.given_webhooks import add_from_inputs, find_again
from ss.runtime.trust.mail_uses import mail_uses
from ss.stdlib.catalog import BUILTINS
from ss.stdlib.files.overlay import FilesAside
from ss.stdlib.files.versions import ABSENT

if TYPE_CHECKING:
    from ss.runtime.preview.moments import Moment


def refuse_if_unfit(session: Session, program: DecodedProgram) -> None:
    """Raise Refused if the program needs a model or mail that is not set up, or %shell without --allow-shell."""
    if problems := [
        *unknown_models(program, session),
        *_forbidden_commands(program, session),
        *_no_mail(program, session),
    ]:
        raise Refused(problems)


def new_run(session: Session, program: DecodedProgram, given: Mapping[str, Value], journaled: bool = True) -> Runner:
    """Build the runner for a new run, and begin its journal. Raises Refused if an input or the set-up is wrong."""
    refuse_if_unfit(session, program)
    settings, files = session.settings, session.files
    session.allow_inputs(given)
    protect(session, program)
    with files.following(session.versions):
        inputs = settle(program, given, files, session.config, session.withheld)
    add_from_inputs(session.secrets, program, inputs, bool(settings.trigger))
    reuse = Reuse(program.main.file if settings.reuse else None, None, settings.replaces, settings.act_again)
    if settings.reuse and not reuse.runs:
        session.console.note(f"There is no earlier run of {program.main.file}, so there are no answers to reuse.")
    if settings.first:
        stops = f"each outermost `for each` stops after {settings.first:,} of its items"
        session.console.note(f"TRIAL RUN: {stops}, and no file is changed.")
    if not journaled or settings.no_journal:
        return Runner(session, _performer(session, None), program, inputs, reuse=reuse)
    sources = [
        *(module.file for module in program.modules),
        *program.skill_files(),
        *input_files(program, given, session.config, session.withheld),
    ]
    kept: dict[str, Value] = {
        "config": os.path.abspath(session.config.path) if session.config.path else None,
        "config_from_folder": session.config.from_folder,
        "allow_read": [str(each) for each in (*settings.allow_read, *filter(os.path.exists, files.bounds.named))],
        "allow_write": [str(folder) for folder in settings.allow_write],
        "reused": reuse.runs,
        "given": [*given],
        "files": fingerprints(sources, session.files),
        "from_python": settings.local_model is not None or settings.memory_store is not None,
        "undoable": True,
        "dry_run": settings.dry_run,
        "trigger": settings.trigger,
        **{name: getattr(settings, name) for name in _KEPT},
    }
    begun = journal.begin(program, inputs, settings.folder, kept, session.secrets, settings.run_name)
    begun.resumable = resumable.will_be_resumable(kept, settings.functions)
    copies.expire()
    if not settings.dry_run:
        _keep_files(session, begun)
    return Runner(session, _performer(session, begun.run), program, inputs, begun, reuse)


async def ask_to_read_inputs(session: Session, program: DecodedProgram, given: Mapping[str, Value]) -> None:
    """Ask about each `file` input whose default lies in another place. `new_run` reports those that are refused."""
    session.allow_inputs(given)
    with suppress(Problem):
        for name in input_files(program, given, session.config, session.withheld):
            await session.reading.require(name)


def protect(session: Session, program: DecodedProgram) -> None:
    """Keep a program from writing over its own files or its settings."""
    modules = program.modules
    lists = (imported_file(each.source, Path(each.base)) for module in modules for each in module.servers.values())
    sources = (f"{module.file}{ending}" for module in modules for ending in ("", ".lock"))
    session.files.bounds.protect(filter(None, (session.config.path, *lists, *sources, *program.skill_files())))


def _keep_files(session: Session, opened: journal.JournalReader) -> None:
    session.files.keeper = keeper = JournalKeeper(opened, session.console.warn)
    keeper.keep_versions(session.versions)


def _performer(session: Session, run: str | None) -> Performer:
    performer: Performer = session.performer
    if session.workers:
        from ss.runtime.distributed import WorkersPerformer

        performer = WorkersPerformer(performer, session.workers, run, session.settings.jobs)
    return DryPerformer(performer, session.files) if isinstance(session.files, FilesAside) else performer


_KEPT = ("jobs", "max_steps", "allow_local", "allow_shell", "first", "temporal", "queue", "replaces", "act_again")


def settings_of(run: Run, changes: Mapping[str, object]) -> Settings:
    """A past run's settings, with `changes` applied. Its spending limits are not carried over."""
    kept = run.stored()[2]
    settings = Settings(
        config=Path(kept["config"]) if kept["config"] else None,
        config_from_folder=kept.get("config_from_folder", False) and "config" not in changes,
        allow_read=[*map(Path, kept.get("allow_read", []))],
        allow_write=[*map(Path, kept["allow_write"])],
        folder=Path(run.folder),
        **{name: kept[name] for name in _KEPT if name in kept},
    )
    changed = dataclasses.replace(settings, **changes)  # type: ignore[arg-type]
    reads, writes = [*settings.allow_read, *changed.allow_read], [*settings.allow_write, *changed.allow_write]
    return dataclasses.replace(changed, allow_read=reads, allow_write=writes)


async def resumed_run(session: Session, run: Run, given: Mapping[str, Value]) -> Runner:
    """Build the runner that goes on with a past run. Raises Refused if it cannot be resumed."""
    program, inputs, kept = run.stored()
    resumable.refuse_if_obstacle(run)
    refuse_if_out_of_place(run)
    await session.allow_running(load_program(program, BUILTINS))  # first, as it brings the servers' secrets
    await find_again(session.secrets, run, given, session.performer.peek, session.console)
    try:
        program, inputs = session.secrets.unseal([program, inputs])
    except Problem as problem:
        raise Refused(problem.diagnostics) from None
    settings = session.settings
    reuse = Reuse(run.path if kept["reused"] else None, kept["reused"], settings.replaces, settings.act_again)
    loaded, reopened = load_program(program, BUILTINS), journal.reopen(run.id, session.secrets)
    reopened.resumable = True
    protect(session, loaded)
    _keep_files(session, reopened)
    if "allow_read" not in kept:  # a journal from before version 5 shows only by its results which files were edited
        edited = map(session.files.bounds.resolve, changed_files(run, BUILTINS, session.performer.peek))
        session.versions.known |= dict.fromkeys(edited, (ABSENT, ABSENT))
    session.files.changed |= {each.file: each.kind != "made" for each in changes_of(run) if each.kind != "folder"}
    return Runner(session, _performer(session, run.id), loaded, inputs, reopened, reuse)


def changes_since(session: Session, run: Run) -> str:
    """A message naming the files that changed since the run began, which resuming ignores. Empty if none did."""
    if not (names := changed_files(run, BUILTINS, session.performer.peek)):
        return ""
    has, was = ("have", "them as they were") if names[1:] else ("has", "it as it was")
    return f"{listed(names)} {has} changed since this run began, but a resumed run goes on with {was}."


def replayed_run(session: Session, run: Run, moment: "Moment | None" = None) -> Runner:
    program, inputs, _ = run.stored()
    reopened = journal.reopen(run.id, None)
    reopened.resumable = not resumable.has_obstacle(run)
    loaded = load_program(program, BUILTINS)
    runner = Replayer(session, session.performer, moment.watched(loaded) if moment else loaded, inputs, reopened)
    if moment:
        moment.machine, runner.machine.steps.joins_loops = runner.machine, False
    return runner


def _forbidden_commands(program: DecodedProgram, session: Session) -> Iterator[Diagnostic]:
    for module in () if session.settings.allow_shell else program.modules:
        tools = module.tools(program.builtins)
        for line in module.lines:
            called = (node.tool for node in op.walk(line.opcode) if isinstance(node, op.Calling))
            if command := next((name for name in called if tools[name].access.runs_command), None):
                yield Diagnostic(*shell_is_off(command), line.span)


def _no_mail(program: DecodedProgram, session: Session) -> Iterator[Diagnostic]:
    for protocol, span in mail_uses(program, session.settings.dry_run).items():
        try:
            account(session.config.mail, protocol)
        except Problem as problem:
            yield problem.diagnostic.at(span)


def unknown_models(program: DecodedProgram, session: Session) -> list[Diagnostic]:
    """An error for each infer that names, as a constant, a model that is not configured."""
    problems = []
    for line in () if session.settings.temporal else program.lines():  # the workers' configs decide
        for node in op.walk(line.opcode):
            if isinstance(node, op.Inferring) and isinstance(node.model, op.Constant) and node.model.value is not None:
                try:
                    session.models.inference(to_text(node.model.value))
                except Problem as problem:
                    problems.append(problem.diagnostic.at(line.span).coded("unknown-model"))
    return problems
