"""Rewords hints that were written for the command line, where the page has its own way."""

import re
from dataclasses import replace

from ss.lang.diagnostics import Diagnostic
from ss.runtime.recorder import UNFINISHED_HINT
from ss.runtime.runner import TRIAL_HINT

_INSTEAD = {
    TRIAL_HINT: 'Its results are incomplete. For all items, press Run; ticking "Reuse answers" keeps these answers.',
    UNFINISHED_HINT: "Find out. Then press Resume, which asks again.",
    "To make this call, leave out --dry-run.": "A trial changes nothing. To make this call, press Run.",
}
_AGAIN = re.compile(r"\b([Rr])un (?:it|the program) again\b(?! from| with)")
_OPTION = re.compile(r"--(?:allow-local|allow-shell|allow-write|max-steps)\b")


def for_the_page(found: Diagnostic, resumable: bool = False) -> Diagnostic:
    """A diagnostic with its hint reworded for the studio."""
    if resumable:  # a new run would pay for every answer again
        hint = _AGAIN.sub(lambda said: "Press Resume" if said[1] == "R" else "press Resume", found.hint)
        found = replace(found, hint=hint)
    if option := _OPTION.search(found.hint):
        value = {"--allow-write": " FOLDER", "--max-steps": " NUMBER"}.get(option[0], "")
        again = f"For that, close the studio and start it again with: strusky studio {option[0]}{value}"
        return replace(found, hint=f"{found.hint}\n{again}")
    return replace(found, hint=_INSTEAD.get(found.hint, found.hint))
