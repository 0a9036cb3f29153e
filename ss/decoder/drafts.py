"""What a model writes for a line, and the protocol of whatever asks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ss.decoder.translate import prompt

Tries = Sequence[tuple[str, str]]  # earlier code, and why it was turned down


class Fork(NamedTuple):
    """Another way in which the code could have started."""

    odds: float
    start: str
    ends: bool  # the code would have stopped there


@dataclass(frozen=True, slots=True)
class Draft:
    code: str
    odds: float = 1  # of all that the model wrote after the start that it was given
    forks: tuple[Fork, ...] = ()  # the likeliest first


class Writer(Protocol):
    jobs: int
    tries: int
    room: prompt.Room

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        """Ask the model for code that begins with `start`: one of an earlier draft's forks, or nothing."""

    async def as_trigger(self, source: str, tries: Tries) -> Draft | None:
        """Ask whether a line is a trigger. None if `write` would have said so."""
