"""What a pure tool has to tell the user beside its result, such as which spellings it took for one key.

The runner collects them while the VM runs. Those of the scout and of the decoder's trials go nowhere.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str, str], object] | None] = ContextVar("notices", default=None)


class Doubt(str):
    """A notice of what is likely a mistake."""


def say(subject: str, text: str) -> None:
    """Tell the user something. A run shows only the first notice on each subject, so a loop cannot flood it."""
    if listener := _listener.get():
        listener(subject, text)


@contextmanager
def passed_to(listener: Callable[[str, str], object]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def collected() -> Iterator[dict[str, str]]:
    with passed_to((found := dict[str, str]()).setdefault):
        yield found
