"""What a server's model is shown: the instructions, the program, and the line with its tables.

All of it is shown if the model's context has room. Otherwise the instructions are cut down to the tools' signatures and
the examples of our own dialect, and the rest goes to the program and to the tools and examples most like the line.
The part that is the same for every line comes first, so that a server can cache it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from math import log
from typing import NamedTuple

from ss.decoder import schemas
from ss.decoder.line import LooseLine
from ss.decoder.refusals import Unclear
from ss.decoder.shortlist import roots
from ss.decoder.taught import PYTHONS_OWN
from ss.decoder.translate import prompt
from ss.decoder.translate.prompt import Tries
from ss.lang.effects import Signature
from ss.lang.masking import mask
from ss.prompts import DECODER_PROMPT, read_prompt

_NEAR = 60  # statements on each side of a line, which are shown with it
_WIDEST = 500  # characters of each
_REPLY = 400  # tokens, for an answer or for a correction with the code that it turns down
_ALIKE, _ALIKE_TOKENS = 4, 450  # tools, and as many examples
_ROOMS = (prompt.ROOMY, prompt.ROOMY._replace(other_names=15, fields=25, tools=6, about=300), prompt.TIGHT)
# What no model can guess. The first example with each is always shown.
_DIALECT = (
    *("read_table(", 'write(f"', "for t in", "$seen", "exclusive(", "inclusive(", "else if", "\nend", "until "),
    *("exit()", "def ", "except ", "program_input(", "returns=bool", "returns=[", "\njudgement(", "no_tool("),
    *("unclear(", "\npass", "sort(trips, by=", 'write("letter.md"'),
)
_TOKEN = re.compile(r"[A-Za-z]{1,7}|[!-/:-@\[-`{-~]{1,2}|\n *|\S")


class Asked(NamedTuple):
    system: str
    question: str
    spare: int  # tokens, for earlier tries


def tokens(text: str) -> int:
    """An estimate, since a server does not share its tokenizer. On our prompts SmolLM3 counts 8% fewer."""
    return len(_TOKEN.findall(text))


class Prompts:
    def __init__(self, tools: list[Signature], context: int) -> None:
        self._context = context
        about, cases = prompt.triggers()
        triggers = [f"{line}\n{code}" for line, code in cases if code.startswith("trigger") and "\n" not in code]
        examples = [f"{line}\n{code}" for line, code in prompt.examples()]
        closing = read_prompt("decoder-server.txt")
        self._whole = "\n\n".join([prompt.instructions(tools, whole=True), *examples, about, *triggers, closing])
        tools = [tool for tool in tools if tool.name not in PYTHONS_OWN]
        functions = ", ".join(prompt.signature(tool) for tool in tools)
        own, kinds = _first_with(_DIALECT, examples), _first_with(("days=", " file ", " webhook", " mail"), triggers)
        self._brief = "\n\n".join([DECODER_PROMPT, f"Functions: {functions}", *own, about, *kinds, closing])
        self._tools = _Index({prompt.heading(tool, 400, True): f"{tool.name} {tool.about}" for tool in tools})
        others = (each for each in (*examples, *triggers) if each not in (*own, *kinds))
        self._examples = _Index({each: each.partition("> ")[2].partition("\n")[0] for each in others})
        self._sizes = tokens(self._whole), tokens(self._brief)

    def asked(self, line: LooseLine) -> Asked:
        """Raises Unclear if the line cannot fit."""
        start = max(line.place // _NEAR - 1, 0) * _NEAR  # in steps, so that neighbours share a server's cache
        program = [mask(each)[:_WIDEST] for each in line.program[start : start + 3 * _NEAR]]
        question, room = _question(line, prompt.ROOMY), self._context - 2 * _REPLY
        if (left := room - self._sizes[0] - 2 * tokens(question) - tokens("\n".join(program))) >= 0:
            return Asked(_with_program(self._whole, program), question, left + _REPLY + tokens(question))
        room -= self._sizes[1]
        questions = (_question(line, each._replace(text=prompt.ROOMY.text)) for each in _ROOMS)
        if not (question := next((each for each in questions if 2 * tokens(each) <= room), "")):
            title = f"This line, with the instructions, is too long for a context of {self._context:,} tokens."
            raise Unclear(title, "Split the line. Or, if the server's model takes more, set context in config.toml.")
        room -= 2 * tokens(question)  # a correction repeats it
        ranked = zip(self._tools.like(line.unquoted), self._examples.like(line.unquoted), strict=True)
        alike = [*_fitting((each for pair in ranked for each in pair if each), min(room // 2, _ALIKE_TOKENS))]
        near = _around(program, line.place - start, room - sum(map(tokens, alike)))
        system = "\n\n".join([_with_program(self._brief, near), *["These may help:"] * bool(alike), *alike])
        return Asked(system, question, self._context - _REPLY - tokens(system) - tokens(question))


def latest(tries: Tries, asked: Asked) -> Tries:
    """As many of the last tries as there is room for. Of one that is too long, the start is kept."""
    sizes = [tokens(f"{code} {reason} {asked.question}") + 30 for code, reason in tries]
    kept = next((at for at in range(len(tries)) if sum(sizes[at:]) <= asked.spare), None)
    return tries[kept:] if kept is not None else tuple((code[:300], reason[:300]) for code, reason in tries[-1:])


def _question(line: LooseLine, room: prompt.Room) -> str:
    tables = (f"Table: {schemas.described(line, name, private=True)}" for name in schemas.tables_meant(line))
    return "\n".join([*tables, prompt.question(line, room)])


def _with_program(instructions: str, program: list[str]) -> str:
    return "\n".join([instructions, "", "The line is from this script:", *program])


def _first_with(marks: Iterable[str], examples: list[str]) -> list[str]:
    return [*dict.fromkeys(next(each for each in examples if mark in each) for mark in marks)]


def _fitting(texts: Iterable[str], room: int) -> Iterator[str]:
    for text in texts:
        if tokens(text) + 1 <= room:
            room -= tokens(text) + 1
            yield text


def _around(program: list[str], place: int, room: int) -> list[str]:
    """The statements nearest to one, as far as they fit."""
    kept = []
    for at in sorted(range(len(program)), key=lambda at: abs(at - place)):
        if (room := room - tokens(program[at]) - 1) < 0:
            break
        kept.append(at)
    return [program[at] for at in sorted(kept)]


class _Index:
    """Texts, found by the words that go with each. Rare words count more."""

    def __init__(self, words: dict[str, str]) -> None:
        self._roots = {text: roots(each) for text, each in words.items()}
        self._spread = Counter(root for each in self._roots.values() for root in each)

    def like(self, words: str) -> list[str]:
        """The best few, filled up with empty texts."""
        said, count = roots(words), len(self._roots)
        scores = {text: sum(log(count / self._spread[r]) for r in own & said) for text, own in self._roots.items()}
        best = sorted((text for text in scores if scores[text] > 2), key=lambda text: -scores[text])
        return [*best, *[""] * _ALIKE][:_ALIKE]
