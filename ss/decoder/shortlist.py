"""Of a program's own tools, perhaps hundreds, the few that are worth showing to the model for one line."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from math import log

from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.decoder.taught import is_new, taught_prompt
from ss.lang.effects import Signature
from ss.prompts import read_prompt

_STEM = 5  # letters: "translation" is near enough to "translate"
_NEW_NAME = re.compile(r"(?i)\b(?:call|name) (?:it|them|that) .*")


@lru_cache(maxsize=4096)
def roots(text: str) -> frozenset[str]:
    return frozenset(stem[:_STEM] for stem in stems(text) if len(stem) > 2)


def roots_of_tool(tool: Signature) -> frozenset[str]:
    return roots(" ".join([tool.name, tool.about, *(param.name for param in tool.params)]))


def has_to_do_with(line: LooseLine, tool: Signature) -> bool:
    return tool.name in line.tools or bool(stems(tool.name) & line.stems or roots_of_tool(tool) & roots(line.unquoted))


def described_as(work: str, tools: Iterable[Signature]) -> Signature | None:
    """A tool whose description has every word of this."""
    return next((tool for tool in tools if len(roots(work)) > 1 and roots(work) <= roots_of_tool(tool)), None)


def better_reader(line: LooseLine, tool: Signature, path: str) -> Signature | None:
    """Another tool that reads files, if it is described for this kind of file and the line does not ask for this."""
    readers = [each for each in line.scope.tools.values() if each.access.reads == "files" and ", ." in each.about]
    ending = re.compile(rf" \.{re.escape(path.rpartition('.')[2].lower())}\b")
    if tool not in readers or tool.name in line.tools or ending.search(tool.about):
        return None
    said = roots(" ".join(piece.text for piece in line.pieces if piece.kind == "word"))
    return next(
        (o for o in readers if ending.search(o.about) and not said & roots_of_tool(tool) - roots(o.about)), None
    )


def likely_tools(line: LooseLine, most: int, share: float) -> list[Signature]:
    """Those named with a `%`, then those that have at least `share` of the best likeness. Rare words count more."""
    own = [tool for tool in line.scope.tools.values() if not tool.is_standard]
    said = roots(" ".join(piece.text for piece in line.pieces if piece.kind == "word"))
    spread = Counter(root for tool in own for root in roots_of_tool(tool) & said)

    def likeness(tool: Signature) -> float:
        name = roots(tool.name.rpartition(".")[2]) or {tool.name}
        whole = 1 + len(name & said) / len(name)
        rare = {root: log(1 + len(own) / spread[root]) for root in roots_of_tool(tool) & said}
        return whole * sum(weight * (1 if root in name else 0.15 * (len(root) > 3)) for root, weight in rare.items())

    scores = {tool.name: likeness(tool) for tool in own}
    least = share * max([*scores.values(), 1])
    like = [tool for tool in sorted(own, key=lambda tool: -scores[tool.name]) if scores[tool.name] >= least]
    named = [tool for tool in own if tool.name in line.tools]
    return named or ([] if line.tools and share else like[:most])


def new_tools(line: LooseLine, most: int) -> list[Signature]:
    """The new standard tools that the line names with a `%`, or else is clearly about."""
    new = [tool for tool in line.scope.tools.values() if is_new(tool)]
    if line.tools or line.infers:
        return [tool for tool in new if tool.name in line.tools]
    words = " ".join(piece.text for piece in line.pieces if piece.kind == "word")
    names = (each for name, known in line.scope.registers.items() for each in (name, *dict(known.row.fields)))
    said = stems(_NEW_NAME.sub("", words)) - stems(" ".join(names))

    def is_about(tool: Signature) -> bool:
        """It says the name, and that is no everyday word, or it says a rare word of the description too."""
        name = stems(tool.name)
        return name <= said and bool((name | stems(tool.about.split(". ")[0])) & said - _everyday())

    return [*filter(is_about, new)][:most]


@cache
def _everyday() -> set[str]:
    """The words that the adapted model has met in other senses."""
    return stems(taught_prompt() + read_prompt("decoder-examples.txt"))
