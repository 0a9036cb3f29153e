"""Lets a run that is winding down end its downloads, while it still waits for the answers that it has paid for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_asked: ContextVar[Callable[[], bool]] = ContextVar("stop_fetching", default=lambda: False)


@contextmanager
def stop_fetching_when(asked: Callable[[], bool]) -> Iterator[None]:
    """Applies to the tasks that start inside the block."""
    token = _asked.set(asked)
    try:
        yield
    finally:
        _asked.reset(token)


def must_stop_fetching() -> bool:
    return _asked.get()()
