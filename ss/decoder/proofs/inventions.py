"""A reading's paths, addresses and outside actions must come from its line, and so must `infer`."""

import re
from collections.abc import Iterator

from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, key, stems, within
from ss.decoder.proofs.uses import Use, Uses
from ss.decoder.scope import RESULT
from ss.decoder.shortlist import has_to_do_with
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.diagnostics import Problem, shorten
from ss.lang.effects import Signature
from ss.lang.syntax import printer
from ss.lang.values import to_text

_ENDING = re.compile(r"\.\w{1,5}$")
_ADDRESS = re.compile(r"\w://\S|\w@\w[\w-]*\.\w")
_CONSENT = re.compile(r"replac|overwrit", re.IGNORECASE)  # like `infer`, a word that must be typed


def inventions(line: LooseLine, uses: Uses) -> Iterator[str]:
    """What the reading holds and the line does not."""
    if not line.infers and any(isinstance(node, op.Inferring) for node in uses.nodes):
        yield "it asks the model, but the line does not say `infer`"
    for call in uses.calls:
        try:
            bind(call, line.scope.tools[call.tool])
        except KeyError:
            yield f"there is no tool called %{call.tool}"
        except Problem as problem:
            yield problem.diagnostic.title.rstrip(".")
    places = _places(line, uses)
    for use in (use for use in uses.constants if isinstance(use.value, str) and use.role != "field"):
        if not _is_grounded(line, use, str(use.value), use.value in places):
            yield f"the line does not hold {shorten(printer.quote(str(use.value)))}"


def _places(line: LooseLine, uses: Uses) -> set[str]:
    """The texts from which a path, an address or a command is made, also by way of a register."""
    nodes: list[op.Node] = []
    for call in (call for call in uses.calls if call.tool in line.scope.tools):
        tool = line.scope.tools[call.tool]
        names = {param.name for param in tool.params if param.kind in ("path", "url")}
        names |= {"command"} if tool.access.runs_command else set()
        try:
            nodes += (value for name, value in bind(call, tool).items() if name in names)
        except Problem:
            continue
    nodes += (node.file for node in uses.nodes if isinstance(node, op.Output) and node.file)
    for opcode in reversed(uses.reading):
        if any(op.register_set(opcode) in op.registers_read(node) for node in nodes):
            nodes.append(opcode)
    return {text for node in nodes for text in Uses.within(node)}


def _is_grounded(line: LooseLine, use: Use, text: str, is_place: bool) -> bool:
    if within(bare(text), line.wording) or printer.quote(text) in (piece.exact for piece in line.pieces):
        return True
    if any(not within(bare(word).strip(".,;()<>*"), line.wording) for word in text.split() if _ADDRESS.search(word)):
        return False
    if use.role == "source" or (is_place and not (use.tool and use.tool.is_pure and use.optional)):
        is_rooted = text.startswith("/") and use.first
        return not is_rooted and all(_holds_step(line, use, step) for step in re.split(r"[/\\]", text))
    paths = (word for word in text.split() if re.match(r"[~.]*[/\\][\w./\\]*\.\w", word))
    return not use.first or all(within(bare(path), line.wording) for path in paths)


def _holds_step(line: LooseLine, use: Use, step: str) -> bool:
    """One folder or file name of a path. The line may say its kind in words, so any ending will do."""
    if step in ("", ".") or within(bare(step), line.wording):
        return True
    stem = _ENDING.sub("", step).strip("*")
    if ".." in stem or "~" in stem:
        return False
    if use.in_template or "*" in step:
        return stems(stem) <= stems(line.source)
    times = len(re.findall(rf"(?<!\w){re.escape(bare(stem))}(?!\w)", bare(line.source)))
    return times > bool(line.register(stem) and not line.points_back)  # one mention may be only the register's


def unasked_actions(line: LooseLine, uses: Uses) -> Iterator[str]:
    """The writes and outside actions of a reading that nothing in its line stands for."""
    for call in uses.calls:
        tool = line.scope.tools[call.tool]
        if not tool.access.changes:
            continue
        given = bind(call, tool)
        if tool.access.changes == "files":
            yield from _unasked_write(line, uses, tool, given)
        elif not has_to_do_with(line, tool) and not any(_is_from(line, each) for each in given.values()):
            yield f"the line does not ask for %{tool.name}"
        sent = {name for each in given.values() for name in op.registers_read(each)} - uses.set
        yield from (f"the line does not hold ${name}" for name in sorted(sent) if not is_in_view(line, name))


def _is_from(line: LooseLine, value: op.Expr) -> bool:
    texts = (bare(text) for text in Uses.within(value))
    return any(text and within(text, line.wording) for text in texts) or bool(
        {*op.registers_read(value)} & {*line.named}
    )


def is_in_view(line: LooseLine, name: str) -> bool:
    """Whether the line names a register, hints at it, or has it in hand."""
    scope = line.scope
    in_hand = (scope.last, scope.in_hand, *(op.register_set(block.header.opcode) for block in scope.blocks))
    is_said = (len(name) > 2 and key(name) in key(line.source)) or stems(name) <= line.stems
    return is_said or name in (*line.named, *line.hinted, *in_hand, RESULT) or bool(scope.unread)


def _unasked_write(line: LooseLine, uses: Uses, tool: Signature, given: dict[str, op.Expr]) -> Iterator[str]:
    path = given.get(tool.access.through)
    if tool.access.overwrites and "replace" in given and not _CONSENT.search(line.unquoted):
        yield "the line does not say that what the file holds may be lost"
    if isinstance(path, op.Constant):
        written = bare(to_text(path.value))
        times = sum(bare(piece.exact)[1:-1] in written for piece in line.pieces if piece.kind in ("path", "quoted"))
        is_name = "." in written or tool.access.source  # a file can be moved to a folder
        if not (times := times or bool(is_name)):
            yield f"the line does not name a file {printer.value(path)} to write to"
        elif sum(use.value == path.value for use in uses.constants) > times and not line.points_back:
            yield f"the line does not say to write to {printer.value(path)}"
