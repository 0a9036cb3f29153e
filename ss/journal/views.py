"""Past runs and their calls as JSON, for whatever shows them."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from ss.diagnostics import Problem, shorten
from ss.journal.entries import STANDARD
from ss.journal.runs import PastCall, Run
from ss.masking import mask
from ss.secrets import with_texts


def run_view(run: Run) -> dict[str, Any]:
    calls, tokens, dry, trigger, never_began = None, None, False, None, False
    if run.status != "unreadable":
        try:
            (calls, tokens), dry = run.usage(), run.is_dry
            trigger, never_began = run.origin()
        except Problem as problem:  # one damaged journal must not hide the others
            run = replace(run, status="unreadable", error=problem.diagnostic.title)
    times = {"started": _moment(run.started), "ended": _moment(run.ended) if run.ended else None}
    resumable = run.status in ("failed", "stopped", "killed") and not dry and not never_began
    return (
        asdict(run)
        | times
        | {"error": mask(run.error), "resumable": resumable, "dry_run": dry, "model_calls": calls, "tokens": tokens}
        | {"trigger": trigger and mask(trigger), "never_began": never_began}
    )


def call_views(run: Run) -> list[dict[str, Any]]:
    """A run's calls as JSON, in the program's order, so that they read the same for every `--jobs`."""
    return [call_view(call) for call in sorted(run.calls(), key=lambda call: call.address)]


def timeline(run: Run) -> list[list[Any]]:
    """Just enough of each call to draw it, in the order that they started. What was printed is left out."""
    calls = (call for call in run.calls() if not (call.tool in STANDARD and STANDARD[call.tool].shown))
    return [
        [c.key, c.line, c.tool, c.state, round(c.started - run.started, 4), round(c.seconds, 4), _gist(c)]
        for c in calls
    ]


def _gist(call: PastCall) -> str:
    through = STANDARD[call.tool].through if call.tool in STANDARD else ""
    asked = call.request.get(through) or next(iter(call.request.values()), "")
    return shorten(mask(asked[:400]), 80) if isinstance(asked, str) else ""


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
