"""What a pure tool has to tell the user beside its result, such as which spellings it took for one key.

The runner collects them while the VM runs. Those of the scout and of the decoder's trials go nowhere.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[dict[str, str] | None] = ContextVar("notices", default=None)


def say(subject: str, text: str) -> None:
    """Tell the user something. A run shows only the first notice on each subject, so a loop cannot flood it."""
    if (found := _collected.get()) is not None:
        found.setdefault(subject, text)


@contextmanager
def collected() -> Iterator[dict[str, str]]:
    token = _collected.set(found := dict[str, str]())
    try:
        yield found
    finally:
        _collected.reset(token)
