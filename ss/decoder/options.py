"""Every reading that a line could have, of every kind of statement, as the code that the model chooses among."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ss.compiler.blocks import LOOPS, OPENERS
from ss.decoder import formulas, headers
from ss.decoder.calls import call_readings, is_standard
from ss.decoder.candidates import ODD, LooseLine, Reading
from ss.decoder.infers import infer_readings
from ss.decoder.pieces import says_infer
from ss.decoder.questions import NO_ORDER
from ss.decoder.scope import Known
from ss.decoder.shortlist import everyday_tools
from ss.effects import Signature

MOST_OF_A_KIND = 20_000
_KEYWORDS = {"else": "else:", "end": "end", "try": "try:", "break": "break", "continue": "continue", "halt": "halt"}
_HEADERS = ("if", "for", "def", "else", "try", "except")
_NEEDS = {
    "else": ("IF",),
    "except": ("TRY",),
    "return": ("DEF",),
    "break": LOOPS,
    "continue": LOOPS,
    "end": (*OPENERS,),
}
_JOINTS = (",", ";", ":", "and", "then", "&", "&&")
_BEYOND = (
    (re.compile(r"(\w+)\.append(\(.+\))"), r"\1.remove\2"),
    (re.compile(r"(\w+ = \w+) \* (\w+)"), r"\1 ** \2"),
)


class Option(NamedTuple):
    kind: str
    exact: tuple[str, ...]  # empty: a reason to refuse
    weight: float = 1
    rest: str = ""  # the second action on the line, still to be read


class TooMany(Exception):
    pass


def options(line: LooseLine, tools: list[Signature]) -> dict[str, Option]:
    plainly_code = line.stated_target or line.pieces[0].kind in ("tool", "register")
    found = {NO_ORDER: Option("comment", (), ODD if plainly_code else 1)}
    if not line.tools and not says_infer(line.pieces):
        targets = [f"{target.shown} = " for target in line.targets() if line.pieces[-1].text != ":"]
        weight = ODD if any(tool.name.lower() in line.said and not is_standard(tool) for tool in tools) else 1
        found |= {_code(f"{target}think()"): Option("think", (), weight) for target in ("", *targets)}
        if line.required and not any(map(line.unset, line.pieces)):
            found["if think():"] = Option("think", ())
    for code, option in _whole(line, tools):
        found.setdefault(code, option)
    found |= dict(pair for code in found for pair in _lookalikes(code, found, line))
    for first, rest in _splits(line):
        half = LooseLine(first, line.scope)
        named = [tool for tool in tools if not half.tools or tool.name in dict(half.tools).values()]
        for code, option in _whole(half, named if half.tools or not line.tools else []):
            if option.exact and option.kind not in ("def", "return", "end", "import", "input", "output"):
                found.setdefault(code + (" ..." if code.endswith(":") else "; ..."), option._replace(rest=rest))
    return found


def _lookalikes(code: str, found: dict[str, Option], line: LooseLine) -> Iterator[tuple[str, Option]]:
    """Code that starts like this reading but does something else. With no such answer, the model would settle."""
    for pattern, other in _BEYOND:
        if pattern.fullmatch(code):
            yield pattern.sub(other, code), Option("beyond", ())
    if (call := re.fullmatch(r"(\w+) = (sum|length|count)\((\w+)\)", code)) is None or not found[code].exact:
        return
    target, tool, value = call.groups()
    known = line.scope.registers.get(value, Known("number"))
    if tool == "sum" and (mean := found.get(f"{target} = average({value})")):
        yield f"{code} / len({value})", mean
    elif tool == "count" and not line.tools and (length := found.get(f"{target} = length({value})")):
        yield f"{target} = Counter({value})", found[code]
        if not line.said & {"each", "every"}:
            yield code, length  # which is what the model then means by this name
    elif tool == "length" and known.kind in ("text", "any") and is_standard(line.scope.tools["split"]):
        of_words = found[code].exact[0].replace("=(", "=(%split ")
        yield f"{target} = length({value}.split())", found[code]._replace(exact=(of_words,))


def _code(shown: str) -> str:
    return re.sub(r'("[^"]*")|\$', lambda found: found[1] or "", shown)


def _whole(line: LooseLine, tools: list[Signature]) -> Iterator[tuple[str, Option]]:
    for kind in _kinds(line, tools):
        found = list(islice(_readings(line, kind, tools), MOST_OF_A_KIND + 1))
        if len(found) > MOST_OF_A_KIND:
            raise TooMany
        for reading in found:
            needs = _NEEDS.get("else" if reading.shown.startswith(("elif ", "else if ")) else kind, ())
            in_place = not needs or any(block in needs for block in line.scope.blocks)
            in_place = in_place and not (kind == "try" and line.scope.blocks[-1:] == ["TRY"])
            yield _code(reading.shown), Option(kind, reading.exact, reading.weight * (1 if in_place else ODD))


def _kinds(line: LooseLine, tools: list[Signature]) -> list[str]:
    if says_infer(line.pieces):
        return ["infer"]
    calls = [f"%{tool.name}" for tool in dict.fromkeys(tools if line.tools else [*tools, *everyday_tools(line.scope)])]
    others = [] if line.tools else ["set", "except", "import", "input", "output", *_KEYWORDS]
    kinds = [*calls, *others, "if", "for", "return", "def"]
    if line.pieces[-1].text == ":":
        return [kind for kind in kinds if kind in _HEADERS]
    return [kind for kind in kinds if kind in (*calls, "set")] if line.stated_target else kinds


def _readings(line: LooseLine, kind: str, tools: list[Signature]) -> Iterator[Reading]:
    own = [tool for tool in tools if line.tools or tool not in everyday_tools(line.scope)]
    match kind:
        case "infer":
            return infer_readings(line)
        case "set":
            return formulas.set_readings(line)
        case "return":
            return formulas.return_readings(line, own)
        case "if":
            return formulas.condition_readings(line, own)
        case "for":
            sources = [] if line.tools else [line.scope.tools[name] for name in ("list_files", "lines", "range")]
            return headers.for_readings(line, own + sources)
        case "def":
            return headers.def_readings(line)
        case "except":
            return headers.error_readings(line)
        case "import":
            return headers.import_readings(line)
        case "input":
            return headers.input_readings(line)
        case "output":
            return headers.output_readings(line)
    if kind in _KEYWORDS:
        return iter([] if line.required else [Reading(_KEYWORDS[kind], (_KEYWORDS[kind],))])
    return call_readings(line, line.scope.tools[kind[1:]])


def _splits(line: LooseLine) -> Iterator[tuple[str, str]]:
    """Where a line could be two statements. `and save to $x` only finishes the first."""
    pieces = line.pieces
    if pieces[-1].text == ":":  # the second would open a block
        return
    for first, piece in enumerate(pieces):
        if first < 2 or piece.text.lower() not in _JOINTS or pieces[first - 1].text.lower() in _JOINTS:
            continue
        after = next((at for at in range(first, len(pieces)) if pieces[at].text.lower() not in _JOINTS), len(pieces))
        held = [each for each in pieces[after:] if each.required]
        only_a_target = len(held) == 1 and line.unset(held[0]) and held[0].text not in line.between(0, first - 1)
        worded = any(
            each.kind == "tool" or each.text == "=" or not (each.required or each.joining) for each in pieces[after:]
        )
        if (
            (worded or (len(held) > 1 and pieces[after].kind == "register"))
            and line.required & (1 << first) - 1
            and not only_a_target
        ):
            yield line.source[: pieces[first - 1].end], line.source[pieces[after].start :]
