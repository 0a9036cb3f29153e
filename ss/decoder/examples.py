"""The prompt's examples. A few are always shown; of the rest, those most like the line."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ss.decoder.pieces import JOINING, cut
from ss.prompts import read_prompt


class Example(NamedTuple):
    line: str
    code: str
    tools: str = ""


def pose(line: str, tools: str) -> str:
    return "".join(f"def {tool}: ...\n" for tool in tools.split("; ") if tool) + f"# {line}"


@cache
def examples() -> tuple[list[Example], list[Example]]:
    """The file's first paragraph, and the others. Each line is `[tools] line => code`."""

    def read(text: str) -> Example:
        asked, _, code = text.rpartition(" => ")
        tools, _, line = asked[1:].partition("] ") if asked.startswith("[") else ("", "", asked)
        return Example(line, code, tools)

    always, _, others = read_prompt("decoder-examples.txt").partition("\n\n")
    return [*map(read, always.splitlines())], [*map(read, filter(None, others.splitlines()))]


def _features(line: str, tools: str, registers: Iterable[str]) -> Counter[str]:
    """Its words and their pairs, with names and values reduced to what kind of thing they are."""
    terms = ["^"]
    for piece in cut(line):
        own_tool = piece.kind in ("tool", "word") and f"{piece.text.lstrip('%')}(" in tools
        if own_tool and piece.kind == "tool":
            terms.append("<tool>")
        elif piece.kind == "word" and piece.text.lower() in registers:
            terms.append("<register>")
        else:
            terms.append(piece.text.lower() if piece.kind in ("word", "sign", "tool") else f"<{piece.kind}>")
    stems = [f"{term.lstrip('%')[:4]}~" for term in terms if term[-1].isalpha()]
    arities = [f"arity {tool.count(',')}" for tool in tools.split("; ") if tool]
    brevity = [f"{len(terms) - 1} long"] if len(terms) < 4 else []  # such a line may share no word with any example
    return Counter({*terms[1:], *stems, *arities, *brevity, *map(" ".join, pairwise([*terms, "$"]))})


def form_of(code: str, tools: str) -> str:
    """What sort of statement some code is, whatever its names."""
    if code.endswith("..."):
        return "..."
    code = code.replace("else if ", "elif ")
    if keyword := re.match(r"(?:if|elif|unless|while|until|for|def|return|import|input|output|except)\b(?! =)", code):
        return keyword[0]
    if call := re.search(r"(\w+)\(", re.sub(r'"[^"]*"', "", code)):
        return "(" if f"{call[1]}(" in tools else call[1]
    return "=" if "=" in code else code.rstrip(":")


@cache
def _index() -> tuple[dict[str, float], list[tuple[Example, str, dict[str, float]]]]:
    pool = examples()[1]
    features = [_features(each.line, each.tools, _bare_registers(each)) for each in pool]
    seen = Counter(feature for each in features for feature in each)
    rarity = {feature: math.log(1 + len(pool) / count) for feature, count in seen.items()}
    vectors = []
    for example, found in zip(pool, features, strict=True):
        size = math.hypot(*(rarity[feature] for feature in found))
        vectors.append((example, form_of(example.code, example.tools), {f: rarity[f] / size for f in found}))
    return rarity, vectors


def _bare_registers(example: Example) -> list[str]:
    """The registers that an example's line names without a `$`."""
    if "$" in example.line or example.code.startswith(("def ", "import ")):
        return []
    return re.findall(r"(?<=[ (=])\w+(?=[,):]| [<>=!+*/-]|$)", example.code)


@cache
def _filler() -> dict[str, set[str]]:
    """For each form of code, the words that its examples do without. "" has those of many forms, "*" all."""
    found: dict[str, set[str]] = {}
    for each in examples()[1]:
        found.setdefault(form_of(each.code, each.tools), set()).update(_words(each.line) - _words(each.code))
    spread = Counter(word for words in found.values() for word in words)
    return found | {"": {word for word, forms in spread.items() if forms >= 4} | JOINING, "*": set(spread)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def dropped(line: str, code: str, form: str) -> int:
    """How many of the line's words the code leaves out, besides those that the examples leave out too.

    The opening words most often say what kind of statement it is. So only they are held against examples of its own
    form. One counts again if it belongs to another form, and again if it is the very first. A line that is a lone
    keyword has nothing but such words.
    """
    if code.rstrip(":") == form:
        return len(_words(line) - _words(code) - JOINING - _filler().get(form, set()))
    left_out = _words(line) - _words(code) - _filler()[""]
    opening = left_out & _words(" ".join(line.split()[:3])) - _filler().get(form, set())
    telling = opening & _filler()["*"]
    return len(opening | left_out - _filler()["*"]) + len(telling) + len(opening & _words(line.split()[0]))


def most_like(line: str, tools: str, registers: Iterable[str], forms: set[str], count: int) -> list[Example]:
    """The likest first, among the examples whose code has a form that this line could have."""
    rarity, vectors = _index()
    wanted = [feature for feature in _features(line, tools, registers) if feature in rarity]
    scored = (
        (sum(rarity[f] * vector.get(f, 0) for f in sorted(wanted)), each)
        for each, form, vector in vectors
        if form in forms
    )
    return [example for _, example in sorted(scored, key=lambda each: -each[0])[:count]]
