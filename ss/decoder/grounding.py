"""Hold a reading against its line, whether it came from a model or from a lock file.

A reading may hold only what the line holds, must use all of the line's texts, numbers, registers and tools, and is an
INFER exactly when the line says `infer`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from ss import opcodes as op
from ss.compiler.arguments import bind
from ss.decoder.candidates import exact_value
from ss.decoder.pieces import NUMERALS, POSITIONS, Piece, cut, says_infer
from ss.diagnostics import Problem, shorten
from ss.effects import Signature
from ss.syntax import printer
from ss.values import to_text

_FORBIDDING = re.compile(r"\b(?:please\W+)?(?:do\s*n[o'’]?t|never)\b", re.IGNORECASE)
_DENYING = re.compile(r"(?<!\bor )\b(?:no|not|nor|cannot)\b|n['’]t\b", re.IGNORECASE)  # `or not` asks


def forbids(source: str) -> bool:
    return _FORBIDDING.match(source) is not None


def objection(source: str, opcodes: Sequence[op.Opcode], tools: Mapping[str, Signature]) -> str | None:
    """Why this cannot be what the line says, or None."""
    return next(_objections(source, cut(source), opcodes, tools), None)


def _objections(
    source: str, pieces: list[Piece], opcodes: Sequence[op.Opcode], tools: Mapping[str, Signature]
) -> Iterator[str]:
    nodes = list(op.walk(tuple(opcodes)))
    held = list(_held(nodes))
    if not opcodes or forbids(source):
        yield "the line gives no order"
    if _negates(pieces, opcodes, nodes, held):
        yield "it drops a `no`, `not`, `don't` or `never`"
    infers = sum(isinstance(node, op.Inferring) for node in nodes)
    if infers > sum(says_infer([piece]) for piece in pieces):
        yield "it asks the model, but the line does not say `infer`"
    if says_infer(pieces) and not infers:
        yield "it drops the `infer`"
    for call in (node for node in nodes if isinstance(node, op.Calling)):
        try:
            bind(call, tools[call.tool])
        except KeyError:
            yield f"there is no tool called %{call.tool}"
        except Problem as problem:
            yield problem.diagnostic.title.rstrip(".")
    yield from (
        f"the line does not hold {shorten(each)}" for each in held if not _in_line(each, source, pieces, opcodes)
    )
    yield from (
        f"it drops {shorten(piece.text)}" for piece in pieces if piece.required and not _used(piece, held, nodes)
    )


def _negates(pieces: list[Piece], opcodes: Sequence[op.Opcode], nodes: list[op.Node], held: list[str]) -> bool:
    """Whether the line says not to, anywhere but in a text or a condition that the reading keeps.

    A mere `no` or `not` counts only against a call, and only before the line's last value.
    """
    if any(isinstance(node, op.Conditional) for node in nodes):
        return False
    kept = " ".join(each for each in held if each not in (piece.exact for piece in pieces))

    def drops(negation: re.Pattern[str], said: Iterable[Piece]) -> bool:
        return len(negation.findall(" ".join(piece.text for piece in said))) > len(negation.findall(kept))

    last = max((at for at, piece in enumerate(pieces) if piece.required), default=len(pieces))
    forbidden = drops(_FORBIDDING, (piece for piece in pieces if piece.kind != "quoted"))
    denied = drops(_DENYING, (piece for piece in pieces[:last] if piece.kind == "word"))
    return (forbidden and not any(isinstance(node, op.Keyword) for node in nodes)) or (
        denied and any(isinstance(opcode, op.Call) for opcode in opcodes)
    )


def _held(nodes: list[op.Node]) -> Iterator[str]:
    """Each name, text and number in a reading, as an exact line spells it."""
    for node in nodes:
        if isinstance(node, (op.Register, op.Mention, op.ForEach, op.OnError, op.Input, op.Parameter, op.Def)):
            yield from [f"${node.name}"] if node.name else []
        elif isinstance(node, (op.Template, op.Constant)):
            yield printer.value(node)
        elif isinstance(node, op.Import):
            yield from (f"${node.name}", printer.quote(node.source))
        elif isinstance(node, op.ChoiceShape):
            yield from (printer.value(op.Constant(value=option)) for option in node.options)
        elif isinstance(node, op.NumberShape):
            yield from map(to_text, node.between or ())
        elif isinstance(node, op.RecordShape):
            yield from (printer.quote(name) for name, _ in node.fields)


def _bare(text: str) -> str:
    """Text without what differs between a line and its exact form: case, escapes, braces and kinds of space."""
    return " ".join(re.sub(r"[\\{}]", "", text).lower().split())


def _within(part: str, whole: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(part)}(?!\w)", whole) is not None


def _in_line(held: str, source: str, pieces: list[Piece], opcodes: Sequence[op.Opcode]) -> bool:
    if held == '""' or any(piece.exact == held for piece in pieces):
        return True
    if held in ("true", "false", "null"):  # any word may mean these, so they may only be set or compared with
        return _within(held, _bare(source)) or not any(isinstance(opcode, op.Call) for opcode in opcodes)
    if held[0] == "$":  # in a quoted text, only a name with a $ that is not escaped is a register
        live = (re.findall(r"(?<!\\)\$\{?(\w+)", p.exact) if p.kind == "quoted" else [p.text] for p in pieces)
        return _within(_bare(held[1:]).replace("_", " "), _bare(" ".join(chain(*live))).replace("_", " "))
    if held[0] == '"':
        return bool(_bare(held[1:-1])) and _within(_bare(held[1:-1]), _bare(source))
    words = (piece.text.lower() for piece in pieces if piece.kind == "word")
    spelled = {str(number) for word in words if (number := (NUMERALS | POSITIONS).get(word)) is not None}
    counts_by_one = held == "1" and any(map(_counts_by_one, opcodes))
    return held in spelled or counts_by_one or any(f"[{held}]" in piece.text for piece in pieces)


def _counts_by_one(opcode: op.Opcode) -> bool:
    if not isinstance(opcode, op.Assign) or not isinstance(step := opcode.value, op.Binary):
        return False
    return step.left == opcode.target and step.operator in "+-" and step.right == op.Constant(value=1)


def _used(piece: Piece, held: list[str], nodes: list[op.Node]) -> bool:
    if piece.kind == "tool":
        called = [node.tool for node in nodes if isinstance(node, op.Calling)]
        defined = [node.name for node in nodes if isinstance(node, op.Def)]
        return piece.text[1:].lower() in ["infer", *(name.lower() for name in called + defined)]
    registers = [printer.value(node).lower() for node in nodes if isinstance(node, op.Register)]
    if piece.kind == "register" and (node := exact_value(piece.exact)):
        spelled = printer.value(node).lower()
        if any(re.match(rf"{re.escape(spelled)}(?!\w)", each.lower()) for each in (*registers, *held)):
            return True
    if piece.exact in held or (piece.kind == "path" and f"${piece.text.lower()}" in registers):
        return True
    inside = _bare(piece.exact[1:-1] if piece.kind == "quoted" else piece.text)
    longer = (_bare(each[1:-1]) for each in held if each[0] == '"')
    return bool(inside) and any(_within(inside, each) and (inside != each or piece.kind != "quoted") for each in longer)
