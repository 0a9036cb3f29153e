"""The decoder only ever asks the model to choose. A question is a topic, a line and the answers that are possible."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

from ss.prompts import read_prompt

TOPICS = ("kind", "call", "infer", "set", "condition", "loop", "declare")


@dataclass(frozen=True, slots=True)
class Question:
    topic: str
    line: str
    options: tuple[str, ...]
    tools: str = ""


class Lesson(NamedTuple):
    """A topic's file in prompts/decoder: an instruction, a blank line, then `[tools] line => answer` examples."""

    instruction: str
    examples: list[tuple[str, str]]


class Chooser(Protocol):
    jobs: int
    shortlist: int  # how many tools it can be shown

    async def choose(self, question: Question) -> dict[str, float]:
        """How likely each answer is. What the total lacks of 1 is the chance that none of them is right."""
        ...


def pose(line: str, tools: str) -> str:
    return (f"Tools: {tools}\n" if tools else "") + f"Line: {line}"


@cache
def lesson(topic: str) -> Lesson:
    instruction, _, rest = read_prompt(f"decoder/{topic}.txt").partition("\n\n")
    examples = []
    for example in rest.splitlines():
        asked, _, answer = example.rpartition(" => ")
        tools, _, line = asked[1:].partition("] ") if asked.startswith("[") else ("", "", asked)
        examples.append((pose(line, tools), answer))
    return Lesson(instruction, examples)
