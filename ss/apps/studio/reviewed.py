"""What a person said of each row in the runs that a run replaces. It is not asked again, even if other rows changed."""

import json
from contextlib import suppress
from typing import Any

import anyio

from ss.host.console import RowToReview
from ss.lang import values
from ss.lang.masking import SEAL
from ss.runtime.journal.reuse import with_replaced
from ss.runtime.journal.runs import PastCall
from ss.stdlib.system.review import review


class _NoMoreAnswers(Exception):
    """The run was stopped at this row."""


def _key(row: RowToReview) -> str:
    return json.dumps([row["cells"], row["field"], row["value"], row["choices"]])


class Reviewed:
    """Answers by their row. Equal rows get theirs in order."""

    def __init__(self) -> None:
        self._answers: dict[str, list[str]] = {}

    async def read(self, replaced: str | None) -> None:
        def calls() -> list[list[PastCall]]:
            return [[call for call in run.calls() if call.tool == "%review"] for run in with_replaced(replaced)]

        for of_one_run in await anyio.to_thread.run_sync(calls):
            found: dict[str, list[str]] = {}
            for call in of_one_run:
                for key, answer in await _answers_in(call):
                    found.setdefault(key, []).append(answer)
            for key, answers in found.items():
                newer = self._answers.setdefault(key, [])
                newer += answers[len(newer) :]

    def take(self, row: RowToReview) -> str | None:
        answers = self._answers.get(_key(row))
        return answers.pop(0) if answers and not row["again"] else None


async def _answers_in(call: PastCall) -> list[tuple[str, str]]:
    """Go through a review again with its journaled answers, to learn which row each was for."""
    asked: dict[str, Any] = call.request
    result: Any = call.result
    if "rows" not in asked or not isinstance(result, list):
        return []
    field, found = asked["field"], dict[int, tuple[str, str]]()
    if call.state == "done":  # its result is then the rows, and no longer the answers
        pairs = zip(asked["rows"], result, strict=True)
        result = ["" if old[field] == new[field] else values.to_text(new[field]) for old, new in pairs]
    said = iter(result)

    async def answer(_: str, row: RowToReview) -> str:
        found.pop(row["number"], None)  # it did not fit
        if (text := next(said, None)) is None or (row["again"] and call.state == "done"):
            raise _NoMoreAnswers
        found[row["number"]] = _key(row), text
        return str(text)

    with suppress(_NoMoreAnswers):
        await review(asked["rows"], field, asked.get("choices"), answer)
    return [(key, text) for key, text in found.values() if not SEAL.search(text)]
