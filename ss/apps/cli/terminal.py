"""A run as a person at a terminal sees it: the current line, a bar for long loops, and colour."""

import sys
import time
from collections.abc import Callable
from typing import Any

import rich.console
from rich.constrain import Constrain
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from ss.formats.tables.outgoing import is_records
from ss.host.console import Console
from ss.lang.diagnostics import Span
from ss.lang.masking import mask

_QUIET_SECONDS = 0.3  # quicker than this, and nothing is drawn


def show_problems(text: str) -> None:
    styled = Text(text)
    styled.highlight_regex(r"(?m)^(?:\S.*?: )?error\b.*?:", "bold red")
    styled.highlight_regex(r"(?m)^(?:\S.*?: )?warning\b.*?:", "bold yellow")
    styled.highlight_regex(r"(?m)^  Fix:", "bold green")
    rich.console.Console(stderr=True).print(styled, soft_wrap=True)


class Terminal(Console):
    """The console for an interactive terminal. It shows progress and can ask questions."""

    is_watched = True

    def __init__(self) -> None:
        self._screen = rich.console.Console(stderr=True)
        self._spinner = Spinner("dots")
        self._live: Live | None = None
        self._now = (Span("", 0), 0, 0)
        self._since = 0.0

    def out(self, text: str) -> None:
        if sys.stdout.isatty():
            self.idle()
        super().out(text)

    def draws(self, value: Any, hide: Callable[[str], str] = str) -> bool:
        if not (sys.stdout.isatty() and is_records(value) and any(value)):
            return False
        from ss.apps.cli.tables import draw

        self.idle()
        draw(value, hide)
        return True

    def note(self, text: str) -> None:
        self.idle()
        super().note(text)

    def working(self, span: Span, turn: int = 0, turns: int = 0) -> None:
        self._now = span, turn, turns
        if self._live is None:
            self._since = time.monotonic()
            self._live = Live(
                console=self._screen,
                get_renderable=self._status,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()

    def decoding(self, span: Span, turn: int, turns: int, seconds: float) -> None:
        self.working(span, turn, turns)

    def idle(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None

    def _status(self) -> rich.console.RenderableType:
        span, turn, turns = self._now
        if time.monotonic() - self._since < _QUIET_SECONDS:
            return ""
        progress: list[rich.console.RenderableType] = []
        if turns > 1:
            progress = [ProgressBar(turns, turn - 1, width=20), Text(f"{turn:,}/{turns:,}")]
        line = Text(f"{span}  {mask(span.source).partition(chr(10))[0]}", "dim", no_wrap=True, overflow="ellipsis")
        row = Table.grid(padding=(0, 1), expand=True)
        for _ in range(1 + len(progress)):
            row.add_column(no_wrap=True)
        row.add_column(ratio=1)
        row.add_row(self._spinner, *progress, line)
        return Constrain(row, self._screen.width - 4)  # an echoed ^C must not wrap, or the line is never erased

    async def ask(self, question: str) -> str | None:
        if not sys.stdin.isatty():
            return None
        self.idle()
        print(question, end=" ", file=sys.stderr, flush=True)
        import anyio

        if sys.platform != "win32":  # wait without blocking, so that Ctrl-C is heard
            await anyio.wait_readable(sys.stdin.fileno())
        return line.rstrip("\n") if (line := sys.stdin.readline()) else None

    async def choose(self, question: str, options: list[str]) -> int | None:
        if not sys.stdin.isatty():
            return None
        from ss.apps.cli.keys import key_pressed

        keys = [str(number) for number in range(1, len(options) + 1)]
        self.note("\n".join([question, *(f"  {key}. {option}" for key, option in zip(keys, options, strict=True))]))
        pressed = await key_pressed(f"Press {' or '.join(keys)} if that is what you mean, or any other key if not: ")
        return keys.index(pressed) if pressed in keys else None
