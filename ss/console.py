"""Where a run speaks. This console is the plain one, for pipes and Python callers; others build on it."""

import sys

from ss.diagnostics import Diagnostic, Span

_PATIENCE = 3  # seconds of decoding before a console with no spinner says that it is at work


class Console:
    def out(self, text: str) -> None:
        """A line of what the program prints or outputs."""
        print(text, flush=True)

    def note(self, text: str) -> None:
        """A line for the person watching."""
        print(text, file=sys.stderr, flush=True)

    def warn(self, warning: Diagnostic) -> None:
        self.note(str(warning))

    def working(self, span: Span, turn: int = 0, turns: int = 0) -> None:
        """The line that is being run, and how far its outermost loop has come."""

    def decoding(self, span: Span, turn: int, turns: int, seconds: float) -> None:
        """The loose line that the model is about to read, and how long those before it took."""
        self.working(span, turn, turns)
        if seconds > _PATIENCE:
            self.note(f"Reading loose line {turn} of {turns}: {span}")

    def idle(self) -> None:
        """Nothing is being decoded or run any more."""

    async def ask(self, question: str) -> str | None:
        """The person's answer, or None if nobody is there to give one."""
        return None
