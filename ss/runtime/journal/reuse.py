"""`--reuse`: the last run's answers, by request. The nth time that a request is made, it gets the nth answer.

A run that takes a stopped run's place also gets a person's answers, and the results of actions not to be doubled.
"""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ss.lang.effects import UseTool
from ss.runtime.journal.entries import STANDARD, EffectRequest, Outcome
from ss.runtime.journal.runs import PastCall, Run, past_runs, run_named

_FURTHEST_BACK = 10
_REUSED_TOOLS = ("infer", *(tool for tool, access in STANDARD.items() if access.reusable))
_NEVER_CARRIED = {"infer", *(tool for tool, each in STANDARD.items() if not each.asks_person and each.resume != "ask")}


def with_replaced(name: str | None) -> Iterator[Run]:
    """The run with this name, then the one whose place it took, and so on."""
    while name and (run := run_named(name)) and run.status != "unreadable":
        yield run
        name = run.stored()[2].get("replaces")


class Reuse:
    """A cache of earlier runs' answers, by request and model."""

    def __init__(
        self, program: str | None, among: list[str] | None = None, replaces: str | None = None, act_again: bool = False
    ) -> None:
        """Collect answers from the program's runs, latest first, back to one that ran in full.

        A run that stopped early, or was a trial, never reached some requests: those come from earlier runs.
        The run that this one `replaces` comes before them all. Its actions count as done, unless `act_again`.
        """
        self.runs: list[str] = []
        self.taken = Counter[str]()
        self._act_again = act_again
        self._answers: dict[tuple[str, str], list[PastCall]] = {}
        for run in with_replaced(replaces):
            self._collect(run, replaced=True)
        path = os.path.realpath(program or "")
        own = (run for run in past_runs() if run.path == path and (among is None or run.id in among))
        for run in islice(own, _FURTHEST_BACK if program else 0):
            if run.id not in self.runs:
                self._collect(run, replaced=False)
            if run.status == "done" and not run.stored()[2].get("first"):
                break

    def _collect(self, run: Run, replaced: bool) -> None:
        found: dict[tuple[str, str], list[PastCall]] = {}
        usable = (
            call
            for call in run.calls()
            if (call.state == "done" and call.tool in _REUSED_TOOLS) or (replaced and call.tool not in _NEVER_CARRIED)
        )
        for call in sorted(usable, key=lambda call: call.address):
            for model in {call.model, ""}:  # a run on workers names no model, and takes any's answer
                found.setdefault((call.digest, model), []).append(call)
        for request, answers in found.items():
            newer = self._answers.setdefault(request, [])
            newer += answers[len(newer) :]
        self.runs.append(run.id)

    def _past(self, request: EffectRequest, model: str, ahead: int) -> Outcome | None:
        if isinstance(request.effect, UseTool):
            access = request.effect.tool.access
            if not (access.reusable or access.asks_person or (access.resume == "ask" and not self._act_again)):
                return None
        answers = self._answers.get((request.digest, model), [])
        index = self.taken[request.digest] + ahead
        call = answers[index] if 0 <= index < len(answers) else None
        return Outcome(call.state, call.result, call.model) if call else None

    def answer(self, request: EffectRequest, model: str, ahead: int = 0) -> Outcome | None:
        """The cached answer for this occurrence of a request, if there is one.

        `ahead` is how often the scout has passed this request beyond the VM.
        """
        past = self._past(request, model, ahead)
        return past if past and past.state == "done" else None

    def unfinished(self, request: EffectRequest) -> Outcome | None:
        """How far the replaced run got with the call that the VM is making, if it began it and did not finish."""
        past = self._past(request, "", -1)
        return past if past and past.state in ("started", "failed") else None
