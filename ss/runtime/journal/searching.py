"""Finds a run's calls by their text: what was asked, the answer, the error, or a reply that was turned down."""

import json
import unicodedata
from collections.abc import Iterator
from functools import partial

from ss.lang import values
from ss.lang.masking import mask
from ss.lang.values import Value
from ss.runtime.journal import database, output, results
from ss.runtime.journal.runs import Run


def calls_with(run: Run, text: str) -> list[str]:
    """The keys of the calls that hold this text, in any case. What is masked when it is shown is not found."""
    holds = partial(_holds, _folded(text))
    with database.reporting(database.journal_path(run.id)):
        turned_down = run.rows("SELECT key, reply, objection FROM tries WHERE objection != ?", json.dumps(""))
        found = {key for key, *said in turned_down if holds([*map(json.loads, said)])}
        long = {digest: holds(results.loads(result)) for digest, result in run.rows("SELECT digest, json FROM results")}
        for key, request, state, result in run.rows("SELECT key, request, state, result FROM calls"):
            outcome = None if result.startswith("@") else results.loads(result)
            if state != "done":
                outcome = outcome.get("title") if isinstance(outcome, dict) else None
            if long.get(result) or holds(outcome) or holds([*json.loads(request).values()]):
                found.add(key)
    return sorted(found)


def run_has(run: Run, text: str) -> bool:
    """Whether a run's program has this in its name, or its inputs or its output hold it."""
    wanted = _folded(text)
    printed = (line for _, line in output.last_lines(run, -1))
    return _holds(wanted, [run.file, run.stored()[1]]) or any(_holds(wanted, line) for line in printed)


def _holds(wanted: str, value: Value) -> bool:
    # Masking is the slow part, so it is done only for a text that matches without.
    return any(wanted in _folded(each) and wanted in _folded(mask(each)) for each in _texts(value))


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = [*value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield values.to_text(value)
