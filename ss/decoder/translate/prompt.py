"""What the model is shown: a fixed part that can be cached, then the line in its context."""

import keyword
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.decoder.shortlist import likely_tools, new_tools
from ss.decoder.taught import PYTHONS_OWN
from ss.lang.compiler.json_schema import choices, fields, merged
from ss.lang.diagnostics import shorten
from ss.lang.effects import Signature
from ss.lang.values import to_json
from ss.prompts import DECODER_PROMPT, read_prompt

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
    lists_all: bool = True  # whether its fixed prompt has every standard tool


ROOMY = Room(other_names=40, fields=60, tools=24, likeness=0, about=400, text=100_000)
TIGHT = Room(other_names=0, fields=8, tools=3, likeness=0.5, about=100, text=70)
ADAPTED = TIGHT._replace(lists_all=False)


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


def instructions(tools: Iterable[Signature]) -> str:
    """The fixed part of the prompt, which lists the standard tools."""
    listed = (_heading(tool, 200) for tool in tools if tool.is_standard and tool.name not in PYTHONS_OWN)
    return "\n".join([DECODER_PROMPT, "", "Functions:", *listed])


def question(line: LooseLine, room: Room) -> str:
    offered = likely_tools(line, room.tools, room.likeness) + ([] if room.lists_all else new_tools(line, room.tools))
    rows = [f"Tool: {_heading(tool, room.about)}" for tool in offered]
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
        ", ".join(_described(line, name, room.fields) for name in names),
        f"it is {_spelled(it)}" if it else "",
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


def _spelled(name: str) -> str:
    """A name that Python takes."""
    name = re.sub(r"[^\w.]", "_", name)
    return f"{name}_" if keyword.iskeyword(name) else name


def _described(line: LooseLine, name: str, most: int) -> str:
    fields = [field for field, _ in line.scope.registers[name].row.fields]
    shown = set(sorted(fields, key=lambda field: not stems(field) & line.stems)[:most])
    listed = ", ".join(_spelled(shorten(field, 40)) for field in fields if field in shown)
    kind = {"any": "value", "yes/no": "bool"}.get(line.kind_of(name), line.kind_of(name))
    return f"{kind} {_spelled(name)}" + (f"({listed})" if listed else "")


def _heading(tool: Signature, width: int) -> str:
    schema = merged(tool.listed.get("inputSchema") or {})
    params = []
    for param in tool.params:
        allowed = [v for each in choices(fields(schema).get(param.name), schema) for v in each.get("enum") or []]
        among = shorten(": " + "|".join(map(to_json, allowed)), width) if allowed else ""
        params.append(_spelled(param.name) + among + ("" if param.required else "="))
    about = " ".join(tool.about.split())
    about = shorten(about.split(". ")[0].rstrip(".") if tool.is_standard else about, width)
    return f"{_spelled(tool.name)}({', '.join(params)})" + (f": {about}" if about else "")
