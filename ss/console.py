"""Where a run speaks. This console is the plain one, for pipes and Python callers; others build on it."""

import sys

from ss.diagnostics import Diagnostic, Span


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
        """The line that is being decoded or run, and how far its outermost loop has come."""

    def idle(self) -> None:
        """Nothing is being decoded or run any more."""

    async def ask(self, question: str) -> str | None:
        """The person's answer, or None if nobody is there to give one."""
        return None
