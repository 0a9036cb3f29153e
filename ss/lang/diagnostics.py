"""One shape for every problem: what went wrong, where, and how to fix it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

OUT_OF_MEMORY = (
    "This computer ran out of memory.",
    "Close other programs, or work on less at a time, such as one file or one part of a table.",
)


@dataclass(frozen=True, slots=True)
class Span:
    """A statement's place: its file, its first line and its text."""

    file: str
    line: int
    source: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error or warning: `title` says what is wrong, and `hint` how to fix it."""

    title: str
    hint: str = ""
    span: Span | None = None
    code: str = ""
    severity: Literal["error", "warning"] = "error"

    def at(self, span: Span) -> "Diagnostic":
        """This diagnostic with a span, unless it has one already."""
        return self if self.span else replace(self, span=span)

    def coded(self, code: str) -> "Diagnostic":
        """This diagnostic with a code, unless it has one already."""
        return self if self.code else replace(self, code=code)

    def __str__(self) -> str:
        code = f" [{self.code}]" if self.code and self.severity == "warning" else ""
        lines = [f"{f'{self.span}: ' if self.span else ''}{self.severity}{code}: {self.title}"]
        if self.span and self.span.source:
            lines.append(f"  {self.span.line:>4} | {shorten(self.span.source.splitlines()[0], 200)}")
        if self.hint:
            lines.append("  Fix: " + self.hint.replace("\n", "\n       "))
        return "\n".join(lines)


class StruskyError(Exception):
    """Anything that stops a program. Its text is written for the program's author."""

    diagnostics: list[Diagnostic]

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Problem(StruskyError):
    """One call or value went wrong; `try` can catch it. Whoever knows the line adds it."""

    had_no_effect = False  # the call surely did not act, so a resumed run may make it again unasked

    def __init__(self, title: str, hint: str = "", span: Span | None = None) -> None:
        super().__init__(title, hint, span)
        self.diagnostics = [Diagnostic(title, hint, span)]

    @property
    def diagnostic(self) -> Diagnostic:
        return self.diagnostics[0]

    def locate(self, span: Span) -> None:
        """Attach a span, unless it has one already."""
        self.diagnostics = [self.diagnostic.at(span)]


class Throttled(Problem):
    """The other side is too busy to take a call. The runtime waits, and makes it again."""

    had_no_effect = True
    seconds: float | None = None  # the wait that it asked for


class Fatal(Problem):
    """A problem that would fail every row alike (a refused key, a passed limit), so `try` lets it through."""


class Refused(StruskyError):
    """Everything that is wrong with a program, found before any of it ran."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known spelling that was most likely meant."""
    from difflib import get_close_matches

    by_lower = {each.lower(): each for each in known}
    matches = get_close_matches(name.lower()[:100], by_lower, n=1)
    return by_lower[matches[0]] if matches else None


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 call" or "1,200 calls"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str], most: int = 5) -> str:
    """Some names, as in "a, b and 7 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def harmless(text: str) -> str:
    """Escape control characters, since an answer or a file could use them to drive the terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)


def reinstall_hint() -> str:
    """The fix for a part of the base install that is missing or damaged."""
    return "Install Strusky again, with the same command and --reinstall added (with pip, --force-reinstall)."


def needs_extra(extra: str, what: str) -> Fatal:
    """The error for a part of Strusky that is installed only on request."""
    hint = (
        f'In the folder that Strusky was installed from, run: uv tool install ".[{extra}]"\n'
        "Add any extras that you have already inside the brackets, with commas, or uv removes them.\n"
        f'If you installed Strusky with pip, run instead: pip install ".[{extra}]"'
    )
    return Fatal(f"{what[:1].upper()}{what[1:]} needs a part of Strusky that is not installed.", hint)
