"""Past runs and their calls as JSON, for whatever shows them."""

import json
from collections import Counter
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from ss.host.secrets import with_texts
from ss.lang.diagnostics import Problem, shorten
from ss.lang.masking import mask
from ss.lang.values import to_text
from ss.runtime.journal.entries import STANDARD
from ss.runtime.journal.resumable import is_resumable
from ss.runtime.journal.runs import PastCall, Run


def run_view(run: Run) -> dict[str, Any]:
    calls, tokens, cost, dry, trigger, never_began, resumable = None, None, 0.0, False, None, False, False
    if run.status != "unreadable":
        try:
            (calls, tokens), cost, dry = run.usage(), run.cost(), run.is_dry
            trigger, never_began = run.origin()
            resumable = is_resumable(run)
        except Problem as problem:  # one damaged journal must not hide the others
            run = replace(run, status="unreadable", error=problem.diagnostic.title)
    times = {"started": _moment(run.started), "ended": _moment(run.ended) if run.ended else None}
    return (
        {name: value for name, value in asdict(run).items() if name != "stranded"}
        | times
        | {"error": mask(run.error), "resumable": resumable, "dry_run": dry, "model_calls": calls, "tokens": tokens}
        | {"trigger": trigger and mask(trigger), "never_began": never_began, "cost": cost or None}
    )


def input_views(run: Run) -> dict[str, str]:
    """The start of each input's value."""
    return {name: shorten(mask(to_text(value)[:2_000]), 300) for name, value in run.stored()[1].items()}


def call_views(run: Run) -> list[dict[str, Any]]:
    """A run's calls as JSON, in the program's order, so that they read the same for every `--jobs`."""
    return [call_view(call) for call in sorted(run.calls(), key=lambda call: call.address)]


def timeline(run: Run) -> list[list[Any]]:
    """Just enough of each call to draw it, in the order that they started. What was printed is left out."""
    query = "SELECT key, line, tool, state, started, seconds, request, file, tries FROM calls ORDER BY started"
    again = Counter(key for [key] in run.rows("SELECT key FROM tries JOIN sent ON digest = sent WHERE json = '{}'"))
    return [
        [
            key,
            line,
            tool,
            state,
            round(at - run.started, 4),
            round(seconds, 4),
            _gist(tool, asked),
            file,
            n + again[key],
        ]
        for key, line, tool, state, at, seconds, asked, file, n in run.rows(query)
        if not (tool in STANDARD and STANDARD[tool].shown)
    ]


def _gist(tool: str, stored: str) -> str:
    request = json.loads(stored)
    asked = request.get(STANDARD[tool].through if tool in STANDARD else "") or next(iter(request.values()), "")
    return shorten(mask(asked[:400]), 80) if isinstance(asked, str) else ""


def try_views(run: Run, call: PastCall) -> list[dict[str, Any]]:
    """Each request of a shaped infer, as it was sent, and each that had to be sent again, with only its `objection`.

    There are none for a reused answer, or in an older journal.
    """
    query = (
        "SELECT json, reply, objection FROM tries JOIN sent ON digest = tries.sent WHERE key = ? ORDER BY tries.rowid"
    )
    views = []
    for row in run.rows(query, call.key):
        sent, reply, objection = map(json.loads, row)
        if sent:
            sent["messages"][0]["content"] = call.request["prompt"] + sent["messages"][0]["content"]
        views.append(with_texts(sent | {"reply": reply, "objection": objection}, mask))
    return views


def call_view(call: PastCall) -> dict[str, Any]:
    failed = call.state in ("failed", "caught") and isinstance(call.result, dict)
    view = {
        "file": call.file,
        "line": call.line,
        "tool": call.tool,
        "prompt": call.request["prompt"] if call.tool == "infer" else None,
        "request": call.request,
        "state": call.state,
        "answer": call.result if call.state == "done" else None,
        "error": call.result["title"] if failed and isinstance(call.result, dict) else None,
        "model": call.model or None,
        "tries": call.tries,
        "tokens": call.tokens,
        "started": _moment(call.started),
        "seconds": round(call.seconds, 3),
    }
    return dict(with_texts(view, mask))


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
