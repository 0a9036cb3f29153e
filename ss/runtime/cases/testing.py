"""Keeps a run as a case, and tests a program against one."""

from pathlib import Path
from typing import NamedTuple

import anyio

from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.lang.values import Value
from ss.runtime.cases import store
from ss.runtime.cases.differences import differences
from ss.runtime.cases.recording import recording_of
from ss.runtime.cases.running import CaseRun, Live, Unanswered, asked, hidden, needs_answer, without_secrets
from ss.runtime.inputs import declared, settle_one
from ss.runtime.journal import results
from ss.runtime.journal.runs import Run
from ss.runtime.session import Session


class Verdict(NamedTuple):
    name: str
    differences: list[str]
    stop: Diagnostic | None = None  # why it did not get to its end

    @property
    def passed(self) -> bool:
        return not (self.differences or self.stop)


async def keep(session: Session, run: Run, program: Path, name: str) -> Path:
    """Save a finished run as a case. One of the same name is replaced."""
    if run.status not in ("done", "undone") or run.error or run.stored()[2].get("first"):
        how = "was only a trial" if run.status == "done" else "did not finish"
        raise Refused([Diagnostic(f"That run of {program} {how}, so it cannot be kept.", "Run it to its end first.")])
    store.path_of(program, name)
    recording, hide = await anyio.to_thread.run_sync(recording_of, run), session.hide
    case = store.Case(inputs=hidden(recording.inputs, hide))
    for _, effect, outcome in recording.calls:
        if needs_answer(effect) or outcome.state != "done":
            case.answers.append(answer := asked(without_secrets(effect, hide)))
            if outcome.state == "done":
                answer.value = results.to_store(hidden(outcome.value, hide))
            elif isinstance(outcome.value, dict):
                answer.error = hide(outcome.value["title"]), hide(outcome.value["hint"])
    # The results are worked out as a test will, so that a hidden secret makes no difference between them.
    await (again := CaseRun(session, case)).run(recording.program, dict(case.inputs))
    return store.write_case(program, name, case.model_copy(update={"results": again.results}))


async def test(session: Session, program: DecodedProgram, path: Path, name: str, live: Live | None) -> Verdict:
    try:
        case = store.read_case(path, name)
        await (run := CaseRun(session, case, live)).run(program, _inputs(session, program, case))
    except Problem as problem:
        return Verdict(name, [], session.secrets.hidden(problem.diagnostic))
    return Verdict(name, [*differences(case.results, run.results)])


def _inputs(session: Session, program: DecodedProgram, case: store.Case) -> dict[str, Value]:
    """The case's own, and the default of any that is new."""
    inputs: dict[str, Value] = {}
    for wanted, span in declared(program):
        if wanted.name in case.inputs:
            inputs[wanted.name] = case.inputs[wanted.name]
        elif wanted.default:
            inputs |= settle_one(wanted, {}, session.files, session.config, session.withheld)
        else:
            hint = "Run the program with it, and keep that run under the same name."
            raise Unanswered(f"The case has no value for the new input {wanted.name}.", hint, span)
    return inputs
