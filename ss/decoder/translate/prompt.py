"""What the model is shown: a fixed part that can be cached, then the line in its context."""

import keyword
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.decoder.scope import RESULT, UNNAMED
from ss.decoder.shortlist import likely_tools
from ss.decoder.taught import PYTHONS_OWN
from ss.lang.compiler.json_schema import choices, fields, merged
from ss.lang.diagnostics import shorten
from ss.lang.effects import Signature
from ss.lang.values import to_json
from ss.prompts import DECODER_PROMPT, read_prompt

Tries = tuple[tuple[str, str], ...]  # earlier code, and why it was turned down

_PLACES = {
    "IF": "after an if", "FOR_EACH": "inside a loop", "WHILE": "inside a loop", "TRY": "inside a try",
    "DEF": "inside a function",
}  # fmt: skip


class Room(NamedTuple):
    """How much context a model is given. On the embedded one, each word of it costs time."""

    other_names: int  # beyond those that the line may speak of
    fields: int
    tools: int
    likeness: float  # the share of the best likeness that a tool needs
    about: int  # characters of a tool's description
    text: int  # characters of a quoted text


ROOMY = Room(other_names=40, fields=60, tools=24, likeness=0, about=2000, text=100_000)
TIGHT = Room(other_names=0, fields=8, tools=3, likeness=0.5, about=100, text=70)


def parse_examples(text: str) -> list[tuple[str, str]]:
    """Each example's question and code."""
    return re.findall(r"(?m)^((?:\w+: .*\n)*> .*)\n(.+(?:\n.+)*)", text)


@cache
def examples() -> list[tuple[str, str]]:
    return parse_examples(read_prompt("decoder-examples.txt"))


@cache
def triggers() -> tuple[str, list[tuple[str, str]]]:
    """What a trigger is, and examples. Any action that a line adds to its trigger follows on a second line."""
    text = read_prompt("decoder-triggers.txt")
    return text.partition("\n")[0], parse_examples(text)


@cache
def tables() -> tuple[str, list[tuple[str, str]]]:
    """How a line about a table is written, and examples. One with no table is about the last that had one."""
    text = read_prompt("decoder-tables.txt")
    return text.partition("\n")[0], parse_examples(text)


def instructions(tools: Iterable[Signature], whole: bool = False) -> str:
    """The fixed part of the prompt, with the standard tools' `whole` descriptions, or their first sentences."""
    listed = (
        heading(tool, 400 if whole else 200, whole)
        for tool in tools
        if tool.is_standard and tool.name not in PYTHONS_OWN
    )
    return "\n".join([DECODER_PROMPT, "", "Functions:", *listed])


def question(line: LooseLine, room: Room, more: Sequence[Signature] = ()) -> str:
    """`more` are standard tools that the fixed part lacks."""
    rows = [f"Tool: {heading(tool, room.about)}" for tool in (*likely_tools(line, room.tools, room.likeness), *more)]
    others = [*line.scope.registers][-room.other_names :] if room.other_names else []
    it = line.it if line.it not in line.named else None
    if it and not (line.points_back or others or line.kind_of(it) in ("list", "table", "text")):
        it = None  # it is seldom meant, and a small model uses what it is shown
    names = dict.fromkeys([*line.named, *line.hinted[-4:], *filter(None, [it]), *others])
    blocks = [str(block.kind) for block in line.scope.blocks] + (["IF"] if line.follows_if else [])
    inside = [
        _PLACES[kind] for kind in blocks if kind != "DEF" or others
    ]  # told of a function, a small model defines one
    known = [
        ", ".join(described(line, name, room.fields) for name in names),
        f"it is {_register(line, it)}" if it else "",
        ", ".join(dict.fromkeys(reversed(inside))),
    ]
    if any(known):
        rows.append("Known: " + "; ".join(filter(None, known)))
    source = line.source
    for short, piece in line.shortened(room.text).items():
        source = source.replace(piece.text, f'"{short}"')
    return "\n".join([*rows, f"> {' '.join(source.splitlines())}"])


def correction(reason: str) -> str:
    return f"That is wrong: {reason}. Try again."


def _register(line: LooseLine, name: str) -> str:
    """A register's name for the model, which takes `it` for a pronoun."""
    is_table = name == RESULT and line.scope.registers[name].is_table and UNNAMED not in line.scope.registers
    return UNNAMED if is_table else _spelled(name)


def _spelled(name: str) -> str:
    """A name that Python takes."""
    name = re.sub(r"[^\w.]", "_", name)
    return f"{name}_" if keyword.iskeyword(name) else name


def described(line: LooseLine, name: str, most: int) -> str:
    fields = [field for field, _ in line.scope.registers[name].row.fields if field not in line.scope.from_cells]
    shown = set(sorted(fields, key=lambda field: not stems(field) & line.stems)[:most])
    listed = ", ".join(_spelled(shorten(field, 40)) for field in fields if field in shown)
    kind = {"any": "value", "yes/no": "bool"}.get(line.kind_of(name), line.kind_of(name))
    return f"{kind} {_register(line, name)}" + (f"({listed})" if listed else "")


def signature(tool: Signature, width: int = 100) -> str:
    schema = merged(tool.listed.get("inputSchema") or {})
    params = []
    for param in tool.params:
        allowed = [v for each in choices(fields(schema).get(param.name), schema) for v in each.get("enum") or []]
        among = shorten(": " + "|".join(map(to_json, allowed)), width) if allowed else ""
        params.append(_spelled(param.name) + among + ("" if param.required else "="))
    return f"{_spelled(tool.name)}({', '.join(params)})"


def heading(tool: Signature, width: int, whole: bool = False) -> str:
    about = " ".join(tool.about.split())
    about = shorten(about.split(". ")[0].rstrip(".") if tool.is_standard and not whole else about, width)
    return signature(tool, width) + (f": {about}" if about else "")
