"""Signals: a first Ctrl-C lets a run wind down, and SIGTERM or a closed terminal unwinds as a second one does."""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

_received: list[int] = []
_main: list[asyncio.Task[Any]] = []


def told_to_end() -> bool:
    """Whether SIGTERM or SIGHUP has arrived, so that a command that outlives Ctrl-C knows to exit."""
    return bool(_received)


def run_main(work: Callable[[], Awaitable[T]]) -> T:
    """Like asyncio.run, but in a background job too a signal cancels `work` alone, which then ends its own tasks."""

    async def main() -> T:
        _main.extend(filter(None, [asyncio.current_task()]))
        return await work()

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        _main.clear()


def _interrupt(number: int, frame: FrameType | None) -> None:
    _received.append(number)
    if callable(handler := signal.getsignal(signal.SIGINT)):  # the event loop's, which cancels the run
        handler(signal.SIGINT, frame)
        return
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        raise KeyboardInterrupt from None
    if _main and not _received[1:]:
        loop.call_soon_threadsafe(_main[0].cancel)
        return
    # A background job has no such handler. Raised here, inside some task, the interruption would be wrapped or lost.
    loop.call_soon_threadsafe(signal.default_int_handler, signal.SIGINT, None)


@contextmanager
def patient_once(worth_it: Callable[[], bool], wind_down: Callable[[], None]) -> Iterator[None]:
    """Inside the block, the first Ctrl-C calls `wind_down` on the event loop, if that is worth it."""
    before, loop = signal.getsignal(signal.SIGINT), asyncio.get_running_loop()
    if not callable(before) or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = False

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal pressed
        if pressed or told_to_end() or not worth_it():
            before(number, frame)
        else:
            loop.call_soon_threadsafe(wind_down)
        pressed = True

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def ending_tidily() -> Iterator[None]:
    """Treat SIGTERM, SIGHUP and Windows' Ctrl-Break as Ctrl-C inside the block, so that cleanup runs."""
    names = ("SIGTERM", "SIGHUP", "SIGBREAK") if threading.current_thread() is threading.main_thread() else ()
    numbers = [each for each in signal.Signals if each.name in names and signal.getsignal(each) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, _interrupt)
    try:
        yield
    finally:
        _received.clear()
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
