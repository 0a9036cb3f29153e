"""Of a program's own tools, perhaps hundreds, the few that are worth showing to the model for one line."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import log

from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.lang.effects import Signature

_STEM = 5  # letters: "translation" is near enough to "translate"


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


def likely_tools(line: LooseLine, most: int, share: float) -> list[Signature]:
    """Those named with a `%`, then those that have at least `share` of the best likeness. Rare words count more."""
    own = [tool for tool in line.scope.tools.values() if not tool.is_standard]
    said = roots(line.words)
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
