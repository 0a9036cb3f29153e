"""Hints that a draft of Python holds a name, a value or an action that its line's English does not."""

import re
from collections.abc import Iterator

from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, key, size, stems, within, words_of
from ss.decoder.proofs.uses import Use, Uses
from ss.decoder.scope import RESULT
from ss.decoder.shortlist import has_to_do_with
from ss.decoder.small_model.actions import new_actions
from ss.decoder.small_model.numerals import numerals_in
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.diagnostics import shorten
from ss.lang.effects import Signature
from ss.lang.syntax import printer
from ss.lang.values import to_json, to_text

_EMPTY = frozenset(("empty", "clear", "blank", "nothing", "wipe", "erase", "truncate"))  # may stand for an empty value
_TRUTHS = frozenset(("true", "false", "null", "none", "yes", "no", "on", "off"))
_EITHER = frozenset(("y", "bool", "boolean", "whether", "if", "unless", "not", "is", "does"))  # may ask for one of two
_ENDINGS = {"word": ".docx", "excel": ".xlsx", "workbook": ".xlsx", "csv": ".csv"}


def unheld_names(line: LooseLine, uses: Uses) -> Iterator[str]:
    yield from (f"the line does not hold ${name}" for name in uses.names if not _holds_name(line, uses, name))


def unheld_values(line: LooseLine, uses: Uses) -> Iterator[str]:
    for use in uses.constants:
        if not _holds_value(line, use):
            yield f"the line does not hold {shorten(printer.value(op.Constant(value=use.value)))}"


def ending_said(line: LooseLine) -> str:
    """The ending for the kind of file that the line asks for in words."""
    return next((_ENDINGS[word] for word in words_of(line.unquoted) if word in _ENDINGS), "")


def _holds_name(line: LooseLine, uses: Uses, name: str) -> bool:
    if name in (*line.named, *line.hinted) or key(name) in map(key, line.marked) or stems(name) <= line.stems:
        return True
    if within(bare(name).replace("_", " "), bare(line.unquoted).replace("_", " ")):
        return True
    if name not in line.scope.registers:  # a loop's item, a step of the work, or a result with no name
        return name == RESULT or name in uses.items or (name in uses.read and name in uses.set)
    in_hand = (line.scope.last, *(op.register_set(block.header.opcode) for block in line.scope.blocks))
    alone = uses.read & line.scope.registers.keys() == {name} and not line.named
    return name == RESULT or (name in in_hand and name in uses.read and (line.points_back or alone))


def _holds_value(line: LooseLine, use: Use) -> bool:
    value = use.value
    if isinstance(value, str):
        return _holds_text(line, use, value)
    if value is None or isinstance(value, bool):  # any word may mean these, so they may not be an action's whole point
        return use.role != "argument" or use.optional or use.kind == "yes/no" or bool(_TRUTHS & line.stems)
    said = {each for numeral in numerals_in(line.source) for each in numeral.values}
    return bool(use.sizes & said) or size(value) in use.free


def _holds_text(line: LooseLine, use: Use, text: str) -> bool:
    if within(bare(text), line.wording) or printer.quote(text) in (piece.exact for piece in line.pieces):
        return True
    said = stems(line.source)
    if use.kind == "path" or use.role == "source":  # the proofs have seen to all but its ending
        ending = "".join(re.findall(r"\.\w+$", text))
        return ending in ("", ending_said(line) or (".txt" if use.in_template else "")) or ending in line.wording
    if use.role == "prompt":  # it may be reworded, but no number or address may come from nowhere
        return all(within(bare(each), line.wording) or _is_said(line, each) for each in _FACT.findall(text))
    if use.role == "field":  # `newest first` may mean a date; whether there is such a field is for fitting to say
        return True
    if use.optional or (use.tool and not use.tool.is_standard):  # a setting may be one that the tool itself offers
        assert use.tool
        said |= stems(to_json(use.tool.listed.get("inputSchema")) + use.tool.about)
    if use.tool and use.tool.name == "format":
        return True
    listed = (re.findall(r"(\w+)[,}]", tool.about.partition("{")[2]) for tool in new_actions(line))
    if any(text in each for each in listed):
        return True  # a field that the tool's description lists
    return stems(text) <= said or bool(use.optional and re.fullmatch(r"\*\.\w+", text))


_FACT = re.compile(r"\d+(?:\.\d+)?|\S+://\S+|\S+@\S+|\w\w+\.[a-z]{2,4}\b")


def _is_said(line: LooseLine, digits: str) -> bool:
    return any(digits == to_text(int(value)) for numeral in numerals_in(line.source) for value in numeral.values)


def unasked_actions(line: LooseLine, uses: Uses) -> Iterator[str]:
    """The writes and outside actions of a reading that its line does not ask for."""
    for call in uses.calls:
        tool = line.scope.tools[call.tool]
        if tool.access.changes == "files":
            yield from _unasked_write(line, uses, tool, bind(call, tool))
        elif tool.access.changes and not has_to_do_with(line, tool):
            yield f"the line does not ask for %{tool.name}"


def unasked_details(line: LooseLine, uses: Uses) -> Iterator[str]:
    """The fields, prompts and yes/no shapes of a draft that its line does not suggest."""
    for use in uses.constants:
        if use.role == "field" and not use.settled and not stems(str(use.value)) & stems(line.source):
            yield f"the line does not name a field {use.value}"
    for prompt in (node.prompt for node in uses.nodes if isinstance(node, op.Inferring)):
        words = {word[:4] for use in Uses.within(prompt) for word in words_of(use) if len(word) > 2}
        if words and not words & {word[:4] for word in words_of(line.source)}:
            yield "its prompt is not in the line's words"
    kept = (each for each in uses.reading if isinstance(each, op.Infer) and each.shape == op.PlainShape(shape="yes/no"))
    if any(kept) and not (_TRUTHS - {"on", "off"} | _EITHER) & set(words_of(line.source)):
        yield "the line does not ask for a yes or a no"


def _unasked_write(line: LooseLine, uses: Uses, tool: Signature, given: dict[str, op.Expr]) -> Iterator[str]:
    path, data = given.get(tool.access.through), given.get(tool.access.content or tool.access.source)
    if isinstance(path, op.Register) and line.tools and tool.name not in line.tools:
        words = stems(line.words)
        if not words & (stems(tool.name.partition("_")[0]) | stems(tool.about.split(" ")[0]) | {"file"}):
            yield f"the line does not ask for %{tool.name}"
    if data is None:
        return
    names = set(op.registers_read(data))
    asked = line.points_back or bool((stems(tool.name) | stems(tool.about.split(" ")[0])) & line.stems)
    if (names and not names & {*line.named, *line.hinted, *uses.set} and not asked) or (not names and data == path):
        yield "the line does not say what to write"
    elif not names and not any(isinstance(node, op.Calling) for node in op.walk(data)):
        said = any(bare(each) for each in Uses.within(data)) or '""' in (piece.exact for piece in line.pieces)
        if not said and not _EMPTY & set(words_of(line.unquoted)):
            yield "the line does not say to empty that file"
