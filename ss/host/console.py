"""A run's output, progress and questions. This console is the plain one, for pipes and Python callers."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypedDict

from ss.host.secrets import Secrets, with_texts
from ss.lang.diagnostics import Diagnostic, Span
from ss.lang.values import Value

_PATIENCE = 3  # seconds of decoding before a console with no spinner says that it is at work


class RowToReview(TypedDict):
    """One question of a %review, for a console that can show more than its text."""

    number: int
    total: int
    cells: list[list[str]]  # the name and the text of each other field
    field: str
    value: str
    choices: list[str]
    numbered: bool  # whether a choice's number stands for it
    again: bool  # the last answer did not fit


class Console:
    """Prints to standard output and standard error, and asks nothing. Other consoles subclass it."""

    is_watched = False  # by a person, who wants plain words, and not by a log

    def out(self, text: str) -> None:
        """Show a line of the program's output."""
        print(text, flush=True)

    def draws(self, value: Value, hide: Callable[[str], str] = str) -> bool:
        """Show a value as a table, if it is one and this console can, and say whether it did."""
        return False

    def note(self, text: str) -> None:
        """Show a message to the person watching, apart from the program's output."""
        print(text, file=sys.stderr, flush=True)

    def warn(self, warning: Diagnostic) -> None:
        self.note(str(warning))

    def working(self, span: Span, turn: int = 0, turns: int = 0) -> None:
        """Report progress: the line that is running, and how far its outermost loop has come."""

    def decoding(self, span: Span, turn: int, turns: int, seconds: float) -> None:
        """Report progress: the loose line that the model is about to read, and how long those before it took."""
        self.working(span, turn, turns)
        if seconds > _PATIENCE:
            self.note(f"Reading loose line {turn} of {turns}: {span}")

    def idle(self) -> None:
        """Clear the progress display, as nothing is being decoded or run any more."""

    async def ask(self, question: str) -> str | None:
        """Ask a question, and return the answer, or None if nobody is there to give one."""
        return None

    async def choose(self, question: str, options: list[str]) -> int | None:
        """Have the person pick one of a few options, and return its place, or None if none is picked."""
        return None

    async def review(self, question: str, row: RowToReview) -> str | None:
        """Like `ask`, for a question that puts this row into words."""
        return await self.ask(question)


class Discreet(Console):
    """Passes everything on to another console, with the secrets hidden."""

    def __init__(self, console: Console, secrets: Secrets) -> None:
        self._console, self._secrets, self.is_watched = console, secrets, console.is_watched
        self._earlier: Iterator[str] = iter(())
        self._keep: Callable[[str], None] | None = None

    @contextmanager
    def going_on(self, earlier: list[str], keep: Callable[[str], None]) -> Iterator[None]:
        """Inside the block, the first questions get the `earlier` answers, and each new answer is passed to `keep`."""
        self._earlier, self._keep = iter([*earlier]), keep
        try:
            yield
        finally:
            self._earlier, self._keep = iter(()), None

    def out(self, text: str) -> None:
        self._console.out(self._secrets.hide(text))

    def draws(self, value: Value, hide: Callable[[str], str] = str) -> bool:
        return self._console.draws(value, lambda text: self._secrets.hide(hide(text)))

    def note(self, text: str) -> None:
        self._console.note(self._secrets.hide(text))

    def warn(self, warning: Diagnostic) -> None:
        self._console.warn(self._secrets.hidden(warning))

    def working(self, span: Span, turn: int = 0, turns: int = 0) -> None:
        self._console.working(span, turn, turns)

    def decoding(self, span: Span, turn: int, turns: int, seconds: float) -> None:
        self._console.decoding(span, turn, turns, seconds)

    def idle(self) -> None:
        self._console.idle()

    async def ask(self, question: str) -> str | None:
        return await self._earlier_or(lambda: self._console.ask(self._secrets.hide(question)))

    async def choose(self, question: str, options: list[str]) -> int | None:
        return await self._console.choose(self._secrets.hide(question), [*map(self._secrets.hide, options)])

    async def review(self, question: str, row: RowToReview) -> str | None:
        hide = self._secrets.hide
        return await self._earlier_or(lambda: self._console.review(hide(question), with_texts(row, hide)))

    async def _earlier_or(self, ask: Callable[[], Awaitable[str | None]]) -> str | None:
        if (answer := next(self._earlier, None)) is None:
            answer = await ask()
            if answer is not None and self._keep:
                self._keep(answer)
        return answer
