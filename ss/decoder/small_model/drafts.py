"""What the embedded model writes for a line."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple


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


Write = Callable[[str], Awaitable[Draft]]  # gives code with this start: one of an earlier draft's forks, or nothing
