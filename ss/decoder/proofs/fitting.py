"""A reading must compile in its place, and make sense for what its registers are known to hold."""

from collections.abc import Iterator
from itertools import chain, pairwise

from ss.decoder import refusals
from ss.decoder.known import Known
from ss.decoder.line import LooseLine
from ss.decoder.pieces import key, stems, words_of
from ss.decoder.refusals import Objection, Reading, Unclear
from ss.decoder.scope import RESULT, Scope
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.blocks import ARMS, OPENERS, depth_of, misplaced
from ss.lang.compiler.checks import check
from ss.lang.compiler.program import Line, Module
from ss.lang.diagnostics import Diagnostic, Problem, Span, nearest, shorten
from ss.lang.effects import Kind, Signature
from ss.lang.syntax import printer

# What a parameter of each kind cannot be given.
_UNFIT: dict[Kind, tuple[str, ...]] = {
    "list": ("number", "text", "date", "yes/no", "record"),
    "number": ("list", "record", "date", "yes/no"),
    "text": ("list", "record"),
    "path": ("list", "record", "number", "yes/no"),
    "record": ("list", "number", "text", "date", "yes/no"),
}
_IN_ORDER = ({"date", "any"}, {"date", "text"})
_BESIDES_NUMBERS = {"+": ({"list", "any"},), "<": _IN_ORDER, ">": _IN_ORDER}  # what an operator's sides may be
_NOWHERE = Span("", 0)


class _NoField(Exception):
    """Its arguments are the name, and the fields that there are."""


def check_fit(line: LooseLine, reading: Reading) -> None:
    """Raises Objection, or Unclear where the fault is the line's own and another try could only hide it."""
    lines = [Line(_NOWHERE, opcode) for opcode in reading]
    for problem in check(Module("", lines), line.scope.tools, "?", set()):
        if problem.code == "unknown-tool":
            raise Objection(_reason(problem), refusals.no_tool(""))
        if problem.code != "unknown-register":
            raise Objection(_reason(problem), Unclear(problem.title, problem.hint))
    scope = line.scope.copy()
    if line.goes_on_with(reading):
        scope.reopen_if()
    for each in lines:
        _check_names(line, scope, each.opcode)
        if not scope.unread and (wrong_place := misplaced(each, scope.blocks)):
            raise Objection(_reason(wrong_place), Unclear(wrong_place.title, wrong_place.hint))
        try:
            for reason in chain(_misfits(scope.within(each.opcode), each.opcode), _unread_files(line, each.opcode)):
                raise Objection(reason)
        except _NoField as missing:
            raise refusals.no_column(missing.args[0], missing.args[1], line) from None
        scope.advance(each)
        if scope.trial and not scope.blocks and (failure := scope.trial.failure):
            raise refusals.FailsOnRows(failure)
    _check_spelling(line, reading)
    _check_blocks(line, reading)
    _check_kept(line, reading)


def misfit(scope: Scope, opcode: op.Opcode) -> str:
    """Why an opcode cannot work on what its registers are known to hold, if it cannot."""
    try:
        return next(_misfits(scope.within(opcode), opcode), "")
    except _NoField as missing:
        return f'there is no field "{missing.args[0]}"'


def _reason(problem: Diagnostic) -> str:
    return problem.title[0].lower() + problem.title[1:].rstrip(".")


def _check_spelling(line: LooseLine, reading: Reading) -> None:
    """A `$name` that the model has mended may be a slip or a value that was never set. Only its writer knows."""
    read = {name for opcode in reading for name in op.registers_read(opcode)}
    held = {key(name or "") for name in (*read, *map(op.register_set, reading))}
    for name in (name for name in line.marked if key(name) not in held and not line.register(name)):
        if nearest(name, read - {*line.named}):
            raise refusals.unset(name, line)


def _check_names(line: LooseLine, scope: Scope, opcode: op.Opcode) -> None:
    for name in op.registers_read(opcode):
        later = isinstance(opcode, op.Output) and name in scope.top_level
        if name in scope.registers or later or (scope.unread and stems(name) <= stems(scope.unread)):
            continue
        if name == RESULT:
            raise refusals.no_it()
        if name in line.marked or set(words_of(name)) <= set(words_of(_without_paths(line))):
            raise refusals.unset(name, line)
        raise Objection(f"there is no variable {name}")


def _without_paths(line: LooseLine) -> str:
    return " ".join(piece.text for piece in line.pieces if piece.kind not in ("quoted", "path"))


def _check_blocks(line: LooseLine, reading: Reading) -> None:
    kinds, depth = [opcode.op for opcode in reading], depth_of(reading)
    if any(first in (*OPENERS, *ARMS) and then == "END" for first, then in pairwise(kinds)):
        raise Objection("its block does nothing")
    if line.goes_on_with(reading):
        if line.scope.blocks and line.scope.blocks[-1].kind == "IF":
            hint = "Write the `if` above over several lines, with an `end` of its own."
            raise Unclear("This could belong to the `if` on the line above, or to the one around it.", hint)
        return
    if depth < 0 and kinds != ["END"]:
        raise Objection("it closes a block that the order did not open")
    if line.depth is not None and depth > max(line.depth, 0):
        hint = "Add `end` after the last line that belongs to it, or say on this line what to do."
        unclosed = Unclear("This line opens a block that is never closed.", hint)
        raise Objection("it drops what the order says to do in the block", unclosed)
    if line.depth == 1 and kinds[0] in OPENERS and not depth:
        raise Objection("the order only opens the block")


def _check_kept(line: LooseLine, reading: Reading) -> None:
    """A value under a new name is lost if its skill ends there. The line most likely gives the skill's result."""
    match reading, line.scope.blocks:
        case [op.Assign(target=op.Register(name=name))], [*_, block] if line.is_last and block.kind == "DEF":
            if name not in (*line.scope.registers, *line.marked):
                title = f"This would set ${name}, which is lost when the skill ends on the next line."
                raise Objection("the function must return this", Unclear(title, "To give it back, say `return`."))


def _misfits(scope: Scope, opcode: op.Opcode) -> Iterator[str]:
    if isinstance(opcode, op.Assign) and opcode.target == opcode.value:
        yield "it changes nothing"
    if isinstance(opcode, op.ForEach):
        yield from _unfit(scope, opcode.items, "list")
    for node in op.walk(opcode):
        if isinstance(node, op.Register):
            yield from _missing_parts(scope, node, node is op.target_of(opcode))
        elif isinstance(node, (op.Where, op.HeldChoiceShape)):
            yield from _unfit(scope, node.items if isinstance(node, op.Where) else node.source, "list")
        elif isinstance(node, op.Binary):
            yield from _unfit_sides(scope, node, isinstance(opcode, op.Conditional))
        elif isinstance(node, op.Calling) and (tool := scope.tools.get(node.tool)) and not tool.server:
            yield from _unfit_arguments(scope, tool, bind(node, tool))


def _unread_files(line: LooseLine, opcode: op.Opcode) -> Iterator[str]:
    """The lines of notes.txt are those of the file, not of its name."""
    files = {piece.exact for piece in line.pieces if piece.kind == "path"}
    for node in op.walk(opcode):
        if isinstance(node, op.Calling) and (tool := line.scope.tools.get(node.tool)) and tool.is_pure:
            text = bind(node, tool).get("text")
            if text and printer.value(text) in files and tool.returns != "text":
                yield f"{_shown(text)} is a file, and must be read first"


def _shown(node: op.Expr) -> str:
    return shorten(printer.value(node))


def _unfit(scope: Scope, node: op.Expr, wanted: Kind) -> Iterator[str]:
    known = scope.known(node)
    if known.kind in _UNFIT.get(wanted, ()) or (wanted == "number" and known.kind == "text" and known.text):
        yield f"{_shown(node)} is a {known.kind}, not a {wanted}"


def _check_field(row: Known, name: op.Expr) -> None:
    if isinstance(name, op.Constant) and row.fields and not row.has(name.value):
        raise _NoField(str(name.value), [*dict(row.fields)])


def _missing_parts(scope: Scope, node: op.Register, is_set: bool) -> Iterator[str]:
    for at, step in enumerate(node.path):
        known = scope.known(whole := op.Register(name=node.name, path=node.path[:at]))
        if known.kind not in ("any", "list", "record") or (known.kind == "list" and scope.known(step).kind == "text"):
            yield f"{_shown(whole)} is a {known.kind}, and has no part {_shown(step)}"
        if not (is_set and at == len(node.path) - 1):
            _check_field(known, step)


def _unfit_sides(scope: Scope, node: op.Binary, in_condition: bool) -> Iterator[str]:
    sides = node.left, node.right
    kinds = {scope.known(side).kind for side in sides}
    if node.operator in ("and", "or"):
        if in_condition and any(isinstance(side, op.Constant) for side in sides):
            yield f"each side of `{node.operator}` needs a comparison of its own"
    elif node.operator in ("in", "not in"):
        if scope.known(node.right).kind in ("number", "yes/no"):
            yield f"{_shown(node.right)} has nothing in it"
        elif (
            scope.known(node.left).kind in ("text", "number", "date")
            and (row := scope.known(node.right).item)
            and row.fields
        ):
            yield f"{_shown(node.right)} is a table, so look in one of {shorten(', '.join(dict(row.fields)), 200)}"
    elif node.operator in ("like", "not like"):
        for side in sides:
            yield from _unfit(scope, side, "text")
    elif node.operator in ("==", "!="):
        if len(kinds - {"any"}) == 2 and kinds & {"list", "record"}:
            yield f"a {' and a '.join(sorted(kinds))} are never equal"
    elif not any(kinds <= allowed for allowed in _BESIDES_NUMBERS.get(node.operator[0], ())):
        for side in sides:
            yield from _unfit(scope, side, "number")


def _unfit_arguments(scope: Scope, tool: Signature, given: dict[str, op.Expr]) -> Iterator[str]:
    for param in tool.params:
        if param.name in given:
            yield from _unfit(scope, given[param.name], param.kind)
    match [*given.values()]:
        case [op.Constant(value=int(whole))] if (
            whole >= 0 and tool.is_pure and tool.returns == tool.params[0].kind == "number"
        ):
            yield f"{tool.name} changes nothing in a whole number"
    for param in (param for param in tool.params if param.field_of):
        row = scope.known(rows := given[param.field_of]).row
        if param.name in given:
            for name in op.items_of(given[param.name]):
                _check_field(row, name)
            if row.kind in _UNFIT["record"][1:]:
                yield f"the items of {_shown(rows)} have no fields"
        elif row.fields and param.name == "by":
            try:
                scope.try_out(tool, given)
            except Problem:
                yield f"{tool.name} needs by= and one of the fields"
