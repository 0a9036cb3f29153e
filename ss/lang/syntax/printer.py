"""Opcodes back to exact lines: parse(line(opcode)) == opcode, and equal opcodes give equal text."""

import re
from typing import assert_never

from ss.lang import opcodes as op
from ss.lang.syntax.expressions import COMPARISON_LEVEL, LEVELS, NOT_LEVEL
from ss.lang.syntax.servers import default_alias, split_source
from ss.lang.values import to_text

_VALUE_LEVEL = 9
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "$": "\\$"}
_SPECIAL = re.compile(r'[\\"\n\t]|\$(?=\{|[^\W\d])')
_EXTENDS_A_REGISTER = re.compile(r"\w|\.[^\W\d]|\[-?\d")


def line(opcode: op.Opcode) -> str:
    """Print an opcode as one exact line, without indentation."""
    match opcode:
        case op.Assign():
            return f"{value(opcode.target)} = {whole(opcode.value)}"
        case op.Call() | op.Infer():
            return (f"{value(opcode.target)} = " if opcode.target else "") + whole(opcode)
        case op.Conditional():
            return f"{opcode.op.lower()} {whole(opcode.condition)}:"
        case op.ForEach():
            return f"{'update' if opcode.updates else 'for'} each ${opcode.name} in {whole(opcode.items)}:"
        case op.Keyword():
            return opcode.op.lower() + (":" if opcode.op in ("ELSE", "TRY") else "")
        case op.OnError():
            return f"on error ${opcode.name}:" if opcode.name else "on error:"
        case op.Def():
            names = (f" ${p.name}" + (f"={value(p.default)}" if p.default else "") for p in opcode.parameters)
            return f"def {opcode.name}{''.join(names)}:"
        case op.Return():
            return f"return {whole(opcode.value)}" if opcode.value else "return"
        case op.Import():
            return _import(opcode)
        case op.Input():
            kind = f" as {opcode.type}" if opcode.type else ""
            return f"input ${opcode.name}{kind}" + (f" = {value(opcode.default)}" if opcode.default else "")
        case op.Output():
            form = f" as file: {value(opcode.file)}" if opcode.file else " as json" if opcode.as_json else ""
            return f"output {value(opcode.value)}{form}"
        case op.Trigger():
            what = "" if opcode.on in ("webhook", "mail") else f" {value(op.Constant(value=opcode.what))}"
            filled = ", ".join(f"${name}" for name in (opcode.into, opcode.headers) if name)
            return f"trigger {opcode.on}{what}" + (f" -> {filled}" if filled else "")
        case _:
            assert_never(opcode)


def _import(opcode: op.Import) -> str:
    entry, source = split_source(opcode.source)
    name = opcode.name
    if entry is not None:
        name = quote(entry) + ("" if default_alias(entry) == name else f" as {name}")
    bare = re.fullmatch(r"(?=.*(?:/|\w\.[^\W\d]))(?!\w*=|.*->)[\w./][\w./:@?&=+~-]*\w", source)
    return f"import {name} from {source if bare else quote(source)}"


def whole(node: op.Expr | op.Call | op.Infer) -> str:
    """Print an expression that has the rest of the line, or a pair of brackets, to itself."""
    if isinstance(node, op.Calling):
        named = (f"{name}={value(each)}" for name, each in node.named)
        return " ".join([f"%{node.tool}", *map(value, node.args), *named])
    if isinstance(node, op.Inferring):
        tail = "".join(f" {name}={value(each)}" for name, each in node.settings.items())
        tail += " confidence=true" if node.confidence else ""
        return f"infer {value(node.prompt)}{f' as {shape(node.shape)}' if node.shape else ''}{tail and ' with'}{tail}"
    if isinstance(node, op.Where):
        return f"each ${node.name} in {value(node.items, 0)} where {value(node.condition, 0)}"
    return value(node, 0)


def value(node: op.Expr, lowest: int = _VALUE_LEVEL) -> str:
    """Print an expression, in brackets if it binds more loosely than `lowest`."""
    match node:
        case op.Constant():
            return quote(node.value) if isinstance(node.value, str) else to_text(node.value)
        case op.Register():
            return f"${node.name}{''.join(map(_step, node.path))}"
        case op.Template():
            return f'"{"".join(map(_part, node.parts, [*node.parts[1:], ""]))}"'
        case op.ListOf():
            return f"[{', '.join(value(item, 0) for item in node.items)}]"
        case op.RecordOf():
            return "{" + ", ".join(f"{value(key)}: {value(item, 0)}" for key, item in node.fields) + "}"
        case op.Not():
            level, text = NOT_LEVEL, f"not {value(node.value, COMPARISON_LEVEL + 1)}"
        case op.Binary():
            level = LEVELS[node.operator]
            left = value(node.left, level + (level == COMPARISON_LEVEL))
            text = f"{left} {node.operator} {value(node.right, level + 1)}"
        case op.CallExpr() | op.InferExpr() | op.Where():
            return f"({whole(node)})"
        case _:
            assert_never(node)
    return text if level >= lowest else f"({text})"


def shape(node: op.Shape) -> str:
    match node:
        case op.PlainShape():
            return node.shape
        case op.NumberShape():
            return "number from {} to {}".format(*map(to_text, node.between)) if node.between else "number"
        case op.ChoiceShape():
            return "one of " + ", ".join(value(op.Constant(value=option)) for option in node.options)
        case op.HeldChoiceShape():
            return f"one of {value(node.source)}"
        case op.OptionalShape():
            return f"optional {shape(node.of)}"
        case op.ListShape():
            return f"list of {shape(node.of)}" if node.of else "list"
        case op.RecordShape():
            fields = (f"{name if _is_name(name) else quote(name)}: {shape(of)}" for name, of in node.fields)
            return "{" + ", ".join(fields) + "}"
        case _:
            assert_never(node)


def quote(text: str) -> str:
    return f'"{_escape(text)}"'


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda special: _ESCAPES[special[0]], text)


def _is_name(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(op.NAME, text) is not None


def _step(key: op.Expr) -> str:
    return f".{key.value}" if isinstance(key, op.Constant) and _is_name(key.value) else f"[{value(key, 0)}]"


def _part(part: str | op.Register | op.Mention, following: object) -> str:
    if isinstance(part, str):
        return _escape(part)
    if isinstance(part, op.Mention):
        return f"${part.name}" + "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in part.trail)
    if part.path or (isinstance(following, str) and _EXTENDS_A_REGISTER.match(following)):
        return "${" + value(part)[1:] + "}"
    return f"${part.name}"
