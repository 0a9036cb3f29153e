"""Hints that rank the embedded model's drafts. A server gives only one, so there they choose nothing."""

from ss.decoder.line import LooseLine
from ss.decoder.refusals import Reading
from ss.decoder.shortlist import roots, roots_of_tool
from ss.lang import opcodes as op
from ss.lang.effects import Signature

OUTDONE = 0.4  # the weight of a reading whose tool is described less like the line than another is
ASKEW = 0.2  # the weight of a reading that goes against the indentation


def weight(line: LooseLine, reading: Reading) -> float:
    """How far hints that the model does not see, or overlooks, speak against a reading."""
    tools = (line.scope.tools[node.tool] for node in op.walk(reading) if isinstance(node, op.Calling))
    outdone = any(tool.is_standard and _is_outdone(line, tool) for tool in tools)
    return (ASKEW if line.looks_unlike(reading) else 1) * (OUTDONE if outdone else 1)


def _is_outdone(line: LooseLine, tool: Signature) -> bool:
    """Whether the line's words are those of another tool that changes the same things, and not of this one."""
    if not tool.access.changes:
        return False
    said = roots(" ".join(piece.text for piece in line.pieces if piece.kind in ("word", "tool"))) - {"the"}
    others = (each for each in line.scope.tools.values() if each.access.changes == tool.access.changes)
    return any(roots_of_tool(tool) & said < roots_of_tool(each) & said for each in others)
