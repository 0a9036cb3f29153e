"""Hints about which standard tool a line is about."""

import re
from collections import Counter
from functools import cache

from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.decoder.shortlist import roots, roots_of_tool
from ss.decoder.small_model.actions import NEW_NAME, new_actions
from ss.decoder.taught import is_new, taught_prompt
from ss.lang.effects import Signature
from ss.prompts import read_prompt

_MOST = 3


def better_reader(line: LooseLine, tool: Signature, path: str) -> Signature | None:
    """Another tool that reads files, if it is described for this kind of file and the line does not ask for this."""
    readers = [each for each in line.scope.tools.values() if each.access.reads == "files" and ", ." in each.about]
    ending = re.compile(rf" \.{re.escape(path.rpartition('.')[2].lower())}\b")
    if tool not in readers or tool.name in line.tools or ending.search(tool.about):
        return None
    said = roots(line.words)
    return next(
        (o for o in readers if ending.search(o.about) and not said & roots_of_tool(tool) - roots(o.about)), None
    )


def new_tools(line: LooseLine) -> list[Signature]:
    """The standard tools that the adapter was not taught, and that the line names with a `%` or is clearly about."""
    new = [tool for tool in line.scope.tools.values() if is_new(tool)]
    if line.tools or line.infers:
        return [tool for tool in new if tool.name in line.tools]
    names = (each for name, known in line.scope.registers.items() for each in (name, *dict(known.row.fields)))
    said = stems(NEW_NAME.sub("", line.words)) - stems(" ".join(names))
    described = {tool.name: stems(tool.name) | stems(tool.about.split(". ")[0]) for tool in new}
    spread = Counter(stem for each in described.values() for stem in each)

    def is_about(tool: Signature) -> bool:
        """It says the name and a rare word, which may be the name, or a word that only this tool is described by."""
        rare = described[tool.name] & said - _everyday()
        return (stems(tool.name) <= said and bool(rare)) or any(spread[stem] == 1 and len(stem) > 3 for stem in rare)

    return [*new_actions(line), *(tool for tool in new if not tool.access.is_action and is_about(tool))][:_MOST]


@cache
def _everyday() -> set[str]:
    """The words that the adapted model has met in other senses."""
    return stems(taught_prompt() + read_prompt("decoder-examples.txt"))
