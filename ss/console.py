"""A run's output, progress and questions. This console is the plain one, for pipes and Python callers."""

import sys

from ss.diagnostics import Diagnostic, Span

_PATIENCE = 3  # seconds of decoding before a console with no spinner says that it is at work


class Console:
    """Prints to standard output and standard error, and asks nothing. Other consoles subclass it."""

    def out(self, text: str) -> None:
        """Show a line of the program's output."""
        print(text, flush=True)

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
