"""What every model takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ss.lang.diagnostics import Problem

YES_NO = ("yes", "no")


@dataclass(frozen=True, slots=True)
class Choice:
    """A question whose answer is one of a fixed set."""

    question: str
    options: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ChatRequest:
    messages: list[dict[str, str]]
    schema: dict[str, Any] | None = None  # a request, not a promise: check the answer whatever the server enforced
    max_tokens: int | None = None
    temperature: float | None = None
    choice: Choice | None = None  # the same request as a plain choice, for a model that does better that way
    wants_odds: bool = False
    label: str = ""  # which call and try of its run this is; a resumed run gives an unfinished one the same
    on_retry: Callable[[str], None] | None = field(default=None, compare=False)  # is told why it is sent again


class Token(NamedTuple):
    """One token of an answer, with the odds that the model gave it and its likeliest rivals."""

    text: str
    odds: float
    others: tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tokens: tuple[Token, ...] = ()
    confidence: float | None = None  # from a model that weighed the choices itself
    sent: ChatRequest | None = None  # if the request had to be reworded for this server


class Unusable(Problem):
    """The model answered, but with nothing to keep. `reply` has no text; it says what the call cost."""

    def __init__(self, title: str, hint: str, reply: Reply) -> None:
        super().__init__(title, hint)
        self.reply = reply


class Model(Protocol):
    """The interface of every language model: remote, embedded or the caller's own."""

    name: str
    jobs: int  # calls worth having in flight

    async def complete(self, request: ChatRequest) -> Reply: ...

    async def aclose(self) -> None: ...
