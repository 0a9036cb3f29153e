"""`--reuse`: the last run's answers, by request. The nth time that a request is made, it gets the nth answer."""

import os
from collections import Counter

from ss.journal.entries import STANDARD, EffectRequest, Outcome
from ss.journal.runs import PastCall, past_runs

_FURTHEST_BACK = 10
_REUSED_TOOLS = ("infer", *(tool for tool, access in STANDARD.items() if access.reusable))


class Reuse:
    """A cache of earlier runs' answers, by request and model."""

    def __init__(self, program: str | None, among: list[str] | None = None) -> None:
        """Collect answers from the program's runs, latest first, back to one that ran in full.

        A run that stopped early, or was a trial, never reached some requests: those come from earlier runs.
        """
        self.runs: list[str] = []
        self.taken = Counter[str]()
        self._answers: dict[tuple[str, str], list[PastCall]] = {}
        path = os.path.realpath(program or "")
        for run in (
            (run for run in past_runs() if run.path == path and (among is None or run.id in among)) if program else ()
        ):
            found: dict[tuple[str, str], list[PastCall]] = {}
            usable = (call for call in run.calls() if call.state == "done" and call.tool in _REUSED_TOOLS)
            for call in sorted(usable, key=lambda call: call.address):
                for model in {call.model, ""}:  # a run on workers names no model, and takes any's answer
                    found.setdefault((call.digest, model), []).append(call)
            for request, answers in found.items():
                newer = self._answers.setdefault(request, [])
                newer += answers[len(newer) :]
            self.runs.append(run.id)
            if (run.status == "done" and not run.stored()[2].get("first")) or len(self.runs) == _FURTHEST_BACK:
                break

    def answer(self, request: EffectRequest, model: str, ahead: int = 0) -> Outcome | None:
        """The cached answer for this occurrence of a request, if there is one.

        `ahead` is how often the scout has passed this request beyond the VM.
        """
        answers = self._answers.get((request.digest, model), [])
        index = self.taken[request.digest] + ahead
        return Outcome("done", answers[index].result, answers[index].model) if index < len(answers) else None
