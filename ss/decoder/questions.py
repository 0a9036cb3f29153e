"""The decoder only ever asks the model to choose among the possible readings of one line."""

from dataclasses import dataclass
from typing import Protocol

from ss.decoder.examples import Example

NO_ORDER = "pass"


@dataclass(frozen=True, slots=True)
class Question:
    line: str
    tools: str  # the signatures that the model needs to be told
    options: tuple[str, ...]  # written as Python-like code, which small models know best
    meanings: tuple[object, ...]  # one for each option; equal where two are spellings of one reading
    weights: tuple[float, ...]  # one for each option: what its odds will be multiplied by, or 0 for a refusal
    examples: tuple[Example, ...]  # in the order to show them


class Chooser(Protocol):
    jobs: int
    shortlist: int  # how many tools it can be shown
    looks: tuple[int, ...]  # how many examples to add for each look at a line; it looks again only while in doubt

    async def choose(self, question: Question) -> dict[str, float]:
        """How likely each option is. What the total lacks of 1 is the chance that none of them is right."""
        ...
