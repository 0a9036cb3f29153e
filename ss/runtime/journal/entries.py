"""What a journal holds about one call."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Literal

from ss.lang import values
from ss.lang.diagnostics import Fatal, Problem, Span
from ss.lang.effects import AskModel, Effect
from ss.lang.spelling import SpeltNumber
from ss.lang.syntax import printer
from ss.lang.values import Value
from ss.runtime.journal.pieces import abridged, is_long, pieces
from ss.stdlib.catalog import BUILTINS
from ss.vm.addresses import Address

# started: it may or may not have acted. failed: its error ended the run, or was never reached. caught: by a `try`.
CallState = Literal["started", "done", "failed", "caught"]

STANDARD = {f"%{name}": tool.access for name, tool in BUILTINS.items()}  # by the names in a journal's `tool` column


@dataclass(slots=True)
class EffectRequest:
    """An effect at its place in a run. Equal prompts at different places stay separate samples."""

    address: Address
    effect: Effect
    span: Span
    tool: str
    text: str  # its arguments as JSON, with only the start of a long list that the journal would shorten anyway
    digest: str
    key: str

    @classmethod
    def of(cls, address: Address, effect: Effect, span: Span) -> "EffectRequest":
        if isinstance(effect, AskModel):
            shape = printer.shape(effect.shape) if effect.shape else None
            tool = "infer"
            asked: Value = {
                "prompt": effect.prompt,
                "shape": shape,
                "model": effect.model,
                "max_tokens": effect.max_tokens,
                **({"confidence": True} if effect.confidence else {}),  # the keys in older journals have none
                **({"examples": effect.examples.digest, "accuracy": effect.accuracy} if effect.examples else {}),
            }
        else:
            tool, asked = f"%{effect.tool.name}", dict(sorted(effect.arguments.items()))
            values.check_size(asked)
            if effect.tool.access.shown and isinstance(shown := effect.arguments.get("value"), SpeltNumber):
                asked = {"value": values.to_text(shown)}  # as it is printed, which JSON would not show
        if isinstance(effect, AskModel) or effect.tool.access.asks_person or not is_long(asked):
            whole: Iterable[str] = [text := json.dumps(asked)]
        else:
            whole, text = pieces(asked), json.dumps(abridged(asked))
        hashed = blake2b(f"{tool} ".encode(), digest_size=12)
        for piece in whole:
            hashed.update(piece.encode())
        digest = hashed.hexdigest()
        return cls(address, effect, span, tool, text, digest, f"{'.'.join(map(str, address))} {digest}")


@dataclass(slots=True)
class Cost:
    """What one call has spent. `tries`, `tokens` and `money` are added to what the journal has for the call already."""

    model: str = ""
    tries: int = 0
    tokens: int = 0
    money: float = 0
    started: float = field(default_factory=time.time)
    misfits: Sequence[str] = ()  # the answers that came before the try that is under way


@dataclass(frozen=True, slots=True)
class Try:
    """One request of a shaped infer, and what came of it. One that the server did not take has nothing in `sent`."""

    sent: Mapping[str, object]  # its `messages`, the first without the prompt that it starts with, and its `schema`
    reply: str
    objection: str  # why the reply was turned down; empty if it was taken


@dataclass(frozen=True, slots=True)
class Outcome:
    """A call's state and value, as the journal has them."""

    state: CallState
    value: Value  # the answer; an error's title and hint; where a started append's file ended; an infer's misfits
    model: str = ""  # that gave a reused answer

    @property
    def may_have_acted(self) -> bool:
        return not (self.state == "failed" and isinstance(self.value, dict) and self.value.get("no_effect"))

    def result(self) -> Value:
        """Return the recorded answer, or raise the recorded error."""
        if self.state == "done":
            return self.value
        assert isinstance(self.value, dict)
        raise (Fatal if self.value["fatal"] else Problem)(self.value["title"], self.value["hint"])


def failure(problem: Problem, cost: Cost) -> Value:
    """A problem as the JSON that the journal stores for a failed call."""
    found = problem.diagnostic
    kept: dict[str, Value] = {"title": found.title, "hint": found.hint, "fatal": isinstance(problem, Fatal)}
    return {**kept, "misfits": [*cost.misfits], **({"no_effect": True} if problem.had_no_effect else {})}
