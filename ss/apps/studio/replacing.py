"""Running a stopped run's program again with the user's changes, in that run's place."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ss.host.console import Console
from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.diagnostics import Problem, listed
from ss.lang.values import Value
from ss.runtime.entry import load_to_run, refuse_if_unfit
from ss.runtime.inputs import declared, settle_one
from ss.runtime.journal import held_addresses
from ss.runtime.journal.entries import STANDARD
from ss.runtime.journal.reuse import with_replaced
from ss.runtime.journal.runs import Run
from ss.runtime.journal.stored import load_program
from ss.runtime.journal.undo import changes_of, undo
from ss.runtime.journal.undo_log import is_special
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.stdlib.catalog import BUILTINS
from ss.stdlib.files.versions import ABSENT, digest, hashed

_BY_HAND = "Resume it as it was. Or make your files as they should be before a run, and press Run."


def _session(run: Run) -> Session:
    config = run.stored()[2]["config"]
    session = Session(Path(run.path), Settings(config=Path(config) if config else None), Console())
    held_addresses.restore(run.id, session.secrets.found)
    return session


def _given(run: Run) -> list[op.Input]:
    """The inputs that did not come from a default or the config."""
    program, inputs, kept = run.stored()
    settled = [wanted for wanted, _ in declared(load_program(program, BUILTINS)) if wanted.name in inputs]
    if "given" in kept:
        return [wanted for wanted in settled if wanted.name in kept["given"]]
    return [  # an older journal does not say
        each
        for each in settled
        if not (isinstance(each.default, op.Constant) and each.default.value == inputs[each.name])
    ]


def _input_files(run: Run) -> dict[str, str]:
    """The file that each `as file` input named. A journal lists them in order, each once, after the sources."""
    stored, inputs, kept = run.stored()
    program = load_program(stored, BUILTINS)
    names = [wanted.name for wanted, _ in declared(program) if wanted.type == "file" and wanted.name in inputs]
    sources = {*(module.file for module in program.modules), *program.skill_files()}
    files = [file for file in kept.get("files", {}) if file not in sources]
    files = files * len(names) if len(files) == 1 else files
    return dict(zip(names, files, strict=True)) if len(names) == len(files) else {}


async def same_inputs(run: Run, names: list[str]) -> dict[str, Value]:
    """What the run was given for these inputs, as a new run takes it."""
    inputs, files, same = run.stored()[1], _input_files(run), dict[str, Value]()
    async with _session(run) as session:
        for wanted in (each for each in _given(run) if each.name in names):
            if wanted.type == "file" and wanted.name not in files:
                title = f"The run's journal does not say which file the input {wanted.name} was."
                raise Problem(title, 'Give it under "Before you run", and press Resume again.')
            value = files[wanted.name] if wanted.type == "file" else session.secrets.unseal(inputs[wanted.name])
            same[wanted.name] = values.to_json(value) if wanted.type == "json" else value
    return same


async def changed_inputs(run: Run, edited: Mapping[str, str]) -> str:
    """Which inputs the user has changed since the run began, in words. An empty text in `edited` is the default."""
    program, inputs, _ = run.stored()
    untouched, files = {each.name for each in _given(run)} - edited.keys(), _input_files(run)
    typed, names = {name: value for name, value in edited.items() if value}, []
    async with _session(run) as session:
        with suppress(Problem):  # a secret has changed, which resuming reports
            [inputs] = session.secrets.unseal([inputs])
        for wanted, _span in declared(load_program(program, BUILTINS)):
            name = wanted.name
            try:
                if name in files:  # an edit of the file itself is told among the changed files
                    now = settle_one(wanted.but(type="text"), typed, session.files, session.config, session.withheld)
                    same = now.get(name) == files[name]
                else:
                    same = settle_one(wanted, typed, session.files, session.config, session.withheld).get(
                        name
                    ) == inputs.get(name)
            except Problem:
                same = name not in edited
            if not same and name not in untouched:
                names.append(name)
    different = f"A resumed run keeps the inputs that it began with. These are now different: {listed(names)}."
    return different if names else ""


def actions_of(run: Run) -> list[str]:
    """The tools that may have acted outside the folder, in this run or one whose place it took."""
    query = "SELECT DISTINCT tool FROM calls WHERE tool != 'infer'"
    tools = {tool for each in with_replaced(run.id) for [tool] in each.rows(query)}
    return sorted(tool for tool in tools if tool not in STANDARD or STANDARD[tool].resume == "ask")


async def refuse_if_broken(path: Path, settings: Settings) -> None:
    """Raise Refused if the program cannot begin, so that no run is given up for it."""
    async with Session(path, replace(settings, consent="earlier"), Console()) as session:
        refuse_if_unfit(session, await load_to_run(session, path))


def take_back(run: Run) -> None:
    """Undo a run's writes, which the new run would add to. If a file has changed since, nothing is touched."""
    if not run.stored()[2].get("undoable") and run.written():
        raise Problem("An older Strusky began this run, so what it wrote cannot be taken back.", _BY_HAND)
    for change in (each for each in changes_of(run) if each.kind != "folder"):
        now = None if is_special(change.file) else digest(hashed(change.file))
        left = (change.latest, change.previous) if run.ended is None else (change.latest,)
        if now not in (ABSENT, change.original) and (change.mixed or now not in left):
            title = f"{change.file.name} has changed since this run wrote to it, so nothing ran."
            raise Problem(f"{title} Starting again could double its rows or replace that change.", _BY_HAND)
    if stuck := [each for each in [*undo(run)] if not each.restored and each.file.exists()]:
        said = " ".join(each.said.replace("{}", each.file.name, 1) for each in stuck)
        hint = 'Make those files as they should be before a run, tick "Reuse answers", and press Run.'
        raise Problem(f"Not all that the run wrote could be taken back, so nothing ran. {said}", hint)
