"""Hints that need other words in the studio, where there is no command line. Their makers write both wordings."""

from collections.abc import Callable
from typing import Self


class Hint(str):
    """The hint for the command line. As it is a `str`, its studio wording goes along into any error that wraps it."""

    studio: str
    needs_resume: bool  # the studio's wording is true only of a run that can be resumed

    def __new__(cls, text: str, studio: str = "", needs_resume: bool = False) -> Self:
        hint = super().__new__(cls, text)
        hint.studio, hint.needs_resume = studio, needs_resume
        return hint


def needs_option(text: str, option: str) -> Hint:
    """A hint to give an option, which the studio takes only when it starts."""
    return Hint(text, f"{text}\nFor that, close the studio and start it again with: strusky studio {option}")


def run_again(rest: str = ".", before: str = "", what: str = "it") -> Hint:
    """A hint to run the program again. The studio advises Resume, since a new run would pay for every answer again."""
    run, press = (f"{before} run", f"{before} press") if before else ("Run", "Press")
    return Hint(f"{run} {what} again{rest}", f"{press} Resume{rest}", needs_resume=True)


def edited(hint: str, edit: Callable[[str], str]) -> str:
    """Apply `edit` to each wording of a hint."""
    return Hint(edit(hint), edit(hint.studio), hint.needs_resume) if isinstance(hint, Hint) else edit(hint)


def for_studio(hint: str, resumable: bool = False) -> str:
    return hint.studio if isinstance(hint, Hint) and (resumable or not hint.needs_resume) else hint
