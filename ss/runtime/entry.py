"""The one way in. The command, the studio and the Python interface describe what they want, and call this.

`Execution` runs a plan from loading to its end. The functions load a program, or a part of one, without running it.
The repl, `serve` and the studio's editor keep one Session open for many requests, and use the same steps inside it.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, assert_never

import anyio

from ss.host.config import Config, ModelConfig
from ss.host.console import Console
from ss.lang.compiler.blocks import nest
from ss.lang.compiler.program import DecodedProgram
from ss.lang.compiler.updates import lost_changes
from ss.lang.diagnostics import Diagnostic, Refused
from ss.lang.effects import AskModel
from ss.lang.masking import masked
from ss.lang.values import Value
from ss.runtime import starting
from ss.runtime.glances import Glances
from ss.runtime.inputs import ask_for_missing, refuse_unknown_inputs
from ss.runtime.journal.runs import Run
from ss.runtime.loading.loader import Loaded
from ss.runtime.readings import accept_readings, with_stand_ins
from ss.runtime.recorder import Interrupted as Interrupted
from ss.runtime.recorder import Stopped as Stopped
from ss.runtime.runner import Runner
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.runtime.starting import refuse_if_unfit as refuse_if_unfit
from ss.runtime.trust.mail_uses import mail_uses

if TYPE_CHECKING:
    from ss.runtime.cases.testing import Verdict
    from ss.runtime.inspection.audit import Audit
    from ss.runtime.preview.moments import Moment
    from ss.runtime.preview.outcomes import Preview
    from ss.runtime.preview.running import Extent


@dataclass(frozen=True, slots=True)
class Start:
    """A plan to run a program from its beginning."""

    path: Path
    settings: Settings
    inputs: Mapping[str, Value] = field(default_factory=dict)
    confirm: bool = False  # ask whether new readings are right, if the program could do harm
    attended: bool = False  # show warnings, and ask for missing inputs
    program: DecodedProgram | None = None  # from `prepare`, so that it is not loaded again


@dataclass(frozen=True, slots=True)
class Resume:
    """A plan to go on with a run that stopped."""

    run: Run
    changes: Mapping[str, object]  # to the settings that it had
    say_edits: bool = False  # tell of the files that have changed since it began
    given: Mapping[str, Value] = field(default_factory=dict)  # webhook addresses, which no journal keeps


@dataclass(frozen=True, slots=True)
class Replay:
    """A plan to run a past run again from its journal alone."""

    run: Run
    moment: "Moment | None" = None  # which is filled on the way


Plan: TypeAlias = Start | Resume | Replay


class Execution:
    """One plan being carried out. `runner` is there once the run has begun, and stays however it ends."""

    def __init__(self, plan: Plan, console: Console) -> None:
        self.plan = plan
        self.console = console
        self.runner: Runner | None = None

    async def run(self) -> Runner:
        """Carry out the plan, closing whatever it opens. Raises Refused if it cannot begin, and Problem if it fails."""
        async with _session_for(self.plan, self.console) as session:
            self.runner = await _begin(self.plan, session)
            await self.runner.run()
        return self.runner

    @property
    def can_wind_down(self) -> bool:
        return bool(self.runner and self.runner.can_wind_down)

    def wind_down(self, again: str) -> None:
        """Stop, but let the calls in flight finish: `run` raises Interrupted. `again` says how to stop at once."""
        if self.runner:
            self.runner.wind_down(again)


def _session_for(plan: Plan, console: Console) -> Session:
    match plan:
        case Start():
            return Session(plan.path, plan.settings, console)
        case Resume():
            return Session(Path(plan.run.path), starting.settings_of(plan.run, plan.changes), console)
        case Replay():  # it needs no model, so today's config cannot stop it
            return Session(None, starting.settings_of(plan.run, {}), console, Config())
        case _:
            assert_never(plan)


async def _begin(plan: Plan, session: Session) -> Runner:
    match plan:
        case Start():
            program = plan.program or await load_to_run(session, plan.path, plan.confirm, plan.attended, plan.inputs)
            await session.allow_running(program)
            await _reach_workers(session)
            given = plan.inputs
            if plan.attended:
                refuse_if_unfit(session, program)  # before anyone types an answer in vain
                given = await ask_for_missing(program, given, session.files, session.config, session.console)
            await starting.ask_to_read_inputs(session, program, given)
            expected = None
            if plan.confirm and not session.settings.dry_run and "smtp" in mail_uses(program):
                from ss.runtime.preview.counting import expected_mails

                expected = await expected_mails(session, program, given)
            runner = starting.new_run(session, program, given)
            runner.outbox.expected = expected
            return runner
        case Resume():
            if plan.say_edits and (edits := starting.changes_since(session, plan.run)):
                advice = f"To use your changes, run {plan.run.file} anew with --reuse, which keeps the answers."
                session.console.note(f"{edits}\n{advice}")
            await _reach_workers(session)
            return await starting.resumed_run(session, plan.run, plan.given)
        case Replay():
            return starting.replayed_run(session, plan.run, plan.moment)
        case _:
            assert_never(plan)


async def _reach_workers(session: Session) -> None:
    if address := session.settings.temporal:
        from ss.runtime.distributed import reach_workers

        session.workers = await reach_workers(session, address)
    elif session.settings.queue:
        raise Refused([Diagnostic("--queue names a queue on a Temporal server.", "Add --temporal HOST:PORT.")])


async def load_to_run(
    session: Session, path: Path, confirm: bool = False, warn: bool = False, given: Mapping[str, Value] | None = None
) -> DecodedProgram:
    """Load, check the pins, show and save new readings, with a preview on the `given` inputs. Raises Refused."""
    loaded = await session.load(path)
    if warn and not loaded.problems:
        from ss.lang.analysis.warnings import warnings

        for warning in warnings(loaded.program):
            session.console.warn(warning)
    elif not loaded.problems:  # this one is shown on every run, since work would be thrown away with no sign of it
        for module in loaded.program.modules:
            for warning in lost_changes(nest(module.lines)[0], module.tools(session.builtins)):
                session.console.warn(masked(warning))
    return await accept_readings(session, loaded, confirm, given or {})


async def prepare(path: Path, settings: Settings, console: Console) -> DecodedProgram:
    """Do `load_to_run` in a session of its own, for a program that is run later or not at all."""
    async with Session(path, settings, console) as session:
        return await load_to_run(session, path)


async def look_at(path: Path, settings: Settings, console: Console, text: str | None = None) -> Loaded:
    """Load a program as far as it can be understood, saving nothing. `text` stands in for what the file holds."""
    async with _looking(path, settings, console) as session:
        return await session.load(path, text)


async def preview_of(
    path: Path, settings: Settings, given: Mapping[str, Value], extent: "Extent", console: Console
) -> tuple[Loaded, "Preview", Callable[[str], str]]:
    """Preview a program on the user's files. The function hides what must not be shown."""
    from ss.runtime.preview.outcomes import preview

    settings = replace(settings, dry_run=True, start_servers="for loose lines", glances=Glances())
    async with _looking(path, settings, console) as session:
        loaded = await session.load(path)
        session.console.idle()
        if not loaded.problems:
            refuse_unknown_inputs(loaded.program, given)
        starting.protect(session, loaded.program)
        return loaded, preview(session, loaded, given, extent), session.hide


async def preview_loaded(
    path: Path, settings: Settings, loaded: Loaded, given: Mapping[str, Value], extent: "Extent"
) -> tuple["Preview", Callable[[str], str]]:
    """The same for a program that is loaded already. It runs in a thread."""
    from ss.runtime.preview.outcomes import preview

    async with _looking(path, replace(settings, dry_run=True), Console()) as session:
        starting.protect(session, loaded.program)
        return await anyio.to_thread.run_sync(preview, session, loaded, given, extent), session.hide


async def answers_to(path: Path, settings: Settings, program: DecodedProgram, asked: list[AskModel]) -> list[Value]:
    """Put some of a program's infers to their models, outside any run. Raises Refused or Problem."""
    async with Session(path, settings, Console()) as session:
        await session.allow_running(program)
        return [await session.answer(each) for each in asked]


async def keep_case(run: Run, path: Path, name: str, settings: Settings) -> Path:
    """Save a finished run as a case beside its program. Raises Refused or Problem."""
    from ss.runtime.cases.testing import keep

    async with _looking(path, replace(settings, dry_run=True), Console()) as session:
        return await keep(session, run, path, name)


async def test_cases(path: Path, settings: Settings, live: bool, console: Console) -> list["Verdict"]:
    """Run a program on each of its cases. If `live`, its infers go to the model. Raises Refused."""
    from ss.runtime.cases.store import names_of
    from ss.runtime.cases.testing import test

    async with _looking(path, replace(settings, dry_run=True), console) as session:
        program = with_stand_ins(await session.load(path))
        if not (names := names_of(path)):
            hint = f"When a run of it is right, keep that with: strusky test {path} --keep NAME"
            raise Refused([Diagnostic(f"{path} has no cases yet.", hint)])
        if live:
            await session.allow_running(program)
        return [await test(session, program, path, name, session.answer if live else None) for name in names]


async def audit_of(path: Path, settings: Settings, console: Console) -> "Audit":
    """Audit a program, with no server or command that its folder names."""
    from ss.runtime.inspection.audit import audit

    async with _looking(path, replace(settings, start_servers="never", consent="never"), console) as session:
        return audit(await session.load(path), session.config)


def _looking(path: Path, settings: Settings, console: Console) -> Session:
    return Session(path, replace(settings, looking=True), console)


async def check_set_up(path: Path, settings: Settings, console: Console) -> tuple[Loaded, list[Diagnostic]]:
    """Load a program, and list the problems with its pins and named models. New readings are saved, unconfirmed."""
    from ss.runtime.loading.pins import pin_problems

    async with _looking(path, settings, console) as session:
        loaded = await session.load(path)
        pins = pin_problems(loaded)
        if all(each.severity != "error" for each in pins):  # else a new reading would hide what the old one meant
            session.save_readings()
        return loaded, [*pins, *starting.unknown_models(loaded.program, session)]


async def pin_anew(path: Path, settings: Settings, console: Console) -> tuple[Loaded, list[str]]:
    """Pin a program's MCP tools as they are now, and say what that changed."""
    from ss.runtime.loading.pins import accept_contracts

    async with _looking(path, settings, console) as session:
        loaded = await session.load(path)
        await session.require_servers(loaded)
        said = accept_contracts(loaded, console)
        session.save_readings()
        return loaded, said


async def list_servers(
    source: str, names: list[str], settings: Settings, console: Console
) -> dict[str, list[dict[str, Any]]]:
    """The tools of these servers, as wire JSON. An address that the user typed needs no further consent."""
    async with Session(None, replace(settings, looking=True), console) as session:
        if "://" not in source:
            trust = session.trust
            await trust.require(each for name in names for each in trust.imported(source, name, Path.cwd()))
        return {name: await session.performer.list_tools(source, name, Path.cwd()) for name in names}


async def edits_since(run: Run) -> str:
    """What resuming this run would ignore, in words. Empty if nothing has changed."""
    async with _session_for(Resume(run, {}), Console()) as session:
        return await anyio.to_thread.run_sync(starting.changes_since, session, run)


async def keyless_models(config: Config, settings: Settings, console: Console) -> set[ModelConfig]:
    """Get consent to all of a config's servers, and return the models whose key is withheld. Raises Refused."""
    async with Session(None, settings, console, config) as session:
        await session.trust.allow(session.trust.configured())
        return session.models.keyless


def agree_to_config(path: Path, console: Console) -> None:
    """Count the servers of a config that the user has just set up as agreed to."""
    with suppress(Refused):  # its variable is not set yet, so the question comes later
        session = Session(None, Settings(config=path, config_from_folder=True), console)
        session.trust.agree(session.trust.configured())
