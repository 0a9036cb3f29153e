"""Show a run's calls: each one's line, prompt, answer, tokens and time."""

import argparse
import json
from typing import Any

from ss.apps.cli import DONE, options
from ss.host.secrets import with_texts
from ss.lang.diagnostics import counted, harmless
from ss.lang.masking import mask
from ss.lang.values import to_text
from ss.runtime.journal.runs import find_run
from ss.runtime.journal.views import call_views, run_view
from ss.runtime.spending import in_words


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_run_name(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def execute(args: argparse.Namespace) -> int:
    run = find_run(args.run)
    calls, about = call_views(run), run_view(run)
    if about["never_began"]:
        about["event"] = with_texts(run.stored()[1]["event"], mask)
    if args.json:
        print(json.dumps(about | {"calls": calls}, indent=2))
        return DONE
    spent = in_words(about["model_calls"], about["tokens"], about["cost"] or 0)
    print(harmless(f"{run.id}  {run.file}  {run.status}  {spent}"))
    if about["trigger"]:
        print(harmless(f"Started by its trigger ({about['trigger']})"))
    if about.get("event") is not None:
        print(harmless(f"It could not begin. It was given: {to_text(about['event'])}"))
    for call in calls:
        print(harmless(_described(call)))
    if run.error:
        print(harmless(f"\n{about['error']}"))
    return DONE


def _described(call: dict[str, Any]) -> str:
    facts = [f"{call['file']}:{call['line']}", call["tool"]]
    if call["prompt"] is None:
        parts = {"given": call["request"]}
    else:
        reused = call["state"] == "done" and not call["tries"]
        facts += [
            call["model"] or "",
            ("from the examples" if "examples" in call["request"] else "reused")
            if reused
            else counted(call["tokens"], "token"),
        ]
        parts = {"prompt": call["prompt"]}
    if call["state"] == "started":
        parts["state"] = "It did not finish."
    elif call["error"] is not None:
        parts["caught" if call["state"] == "caught" else "error"] = call["error"]
    elif call["answer"] is not None or call["prompt"] is not None:
        parts["answer"] = call["answer"]
    lines = [f"  {name + ':':<8}" + to_text(value).replace("\n", "\n" + " " * 10) for name, value in parts.items()]
    return "\n".join(["", "  ".join([*facts, f"{call['seconds']:.2f} s"]), *lines])
