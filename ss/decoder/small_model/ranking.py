"""Hints that rank the embedded model's drafts. A server gives only one, so there they choose nothing."""

import re
from math import prod

from ss.decoder.line import LooseLine
from ss.decoder.refusals import Reading
from ss.decoder.shortlist import roots, roots_of_tool
from ss.lang import opcodes as op
from ss.lang.effects import Signature

OUTDONE = 0.4  # the weight of a reading whose tool is described less like the line than another is
SHAPELESS = 0.5  # of an infer that gives one text, where the line lists facts to take from something
ASKEW = 0.2  # the weight of a reading that goes against the indentation
_FACTS = re.compile(r"(?i)infer the [\w ]+, [\w, ]+ and [\w ]+ from ")


def weight(line: LooseLine, reading: Reading) -> float:
    """How far hints that the model does not see, or overlooks, speak against a reading."""
    tools = (line.scope.tools[node.tool] for node in op.walk(reading) if isinstance(node, op.Calling))
    outdone = any(tool.is_standard and _is_outdone(line, tool) for tool in tools)
    is_shapeless = any(isinstance(node, op.Inferring) and not node.shape for node in op.walk(reading))
    hints = (
        (ASKEW, line.looks_unlike(reading)),
        (OUTDONE, outdone),
        (SHAPELESS, is_shapeless and _FACTS.search(line.source)),
    )
    return prod(factor for factor, applies in hints if applies)


def _is_outdone(line: LooseLine, tool: Signature) -> bool:
    """Whether the line's words are those of another tool that changes the same things, and not of this one."""
    if not tool.access.changes:
        return False
    said = roots(" ".join(piece.text for piece in line.pieces if piece.kind in ("word", "tool"))) - {"the"}
    others = (each for each in line.scope.tools.values() if each.access.changes == tool.access.changes)
    return any(roots_of_tool(tool) & said < roots_of_tool(each) & said for each in others)
