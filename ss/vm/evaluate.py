"""Expressions become closures over the registers, so that a loop does no tree walking."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias, assert_never

from ss import limits, values
from ss import opcodes as op
from ss.diagnostics import Problem
from ss.effects import Kind, Signature
from ss.syntax import printer
from ss.values import Value
from ss.vm.amounts import in_row
from ss.vm.pure import PURE
from ss.vm.registers import Registers

Evaluate: TypeAlias = Callable[[Registers], Value]

_LEAST, _MOST = -(2**62), 2**62
_ARITHMETIC: dict[str, tuple[Callable[[Any, Any], Any], Callable[[Value, Value], Value]]] = {
    "+": (operator.add, values.add),
    "-": (operator.sub, values.subtract),
    "*": (operator.mul, values.multiply),
}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OTHERS: dict[str, Callable[[Value, Value], Value]] = {
    "/": values.divide,
    "==": values.equal,
    "!=": lambda left, right: not values.equal(left, right),
    "in": lambda item, whole: values.contains(whole, item),
    "not in": lambda item, whole: not values.contains(whole, item),
}


def _to_path(value: Value) -> str:
    if value == "" or not isinstance(value, (str, int)) or isinstance(value, bool):
        raise Problem(f"A file or folder name is needed here, but this is {values.describe(value)}.")
    if isinstance(value, str) and ("\n" in value or "\t" in value):
        hint = (
            "Between folders write /, since \\n and \\t in quotes mean a line break and a tab. "
            "If the name was read or inferred, %trim it. If this is the data, put the file's name before it."
        )
        raise Problem(f"A name cannot hold a line break or a tab, but this is {values.describe(value)}.", hint)
    return values.to_text(value)


def _to_record(value: Value) -> Value:
    if not isinstance(value, dict):
        raise Problem(f"A record is needed here, but this is {values.describe(value)}.")
    return value


_CONVERT: dict[Kind, Callable[[Value], Value]] = {
    "text": values.to_text,
    "path": _to_path,
    "number": values.to_number,
    "record": _to_record,
    "yes/no": lambda value: values.as_input(value, "yes/no"),
}


def spelling(node: op.Expr | None) -> str:
    """How an error's fix should name this value."""
    return printer.value(node) if isinstance(node, op.Register) and not node.name.startswith("#") else "$result"


def _converter(kind: Kind, node: op.Expr) -> Callable[[Value], Value] | None:
    return partial(values.to_list, name=spelling(node)) if kind == "list" else _CONVERT.get(kind)


class Evaluator:
    """Compiles expressions to closures."""

    def value(self, node: op.Expr) -> Evaluate:
        match node:
            case op.Constant(value=constant):
                return lambda _: constant
            case op.Register():
                return self._register(node)
            case op.Template():
                return self._template(node)
            case op.ListOf():
                items = [self.value(item) for item in node.items]
                return lambda registers: [item(registers) for item in items]
            case op.RecordOf():
                fields = [(self.value(key), self.value(item)) for key, item in node.fields]
                return lambda registers: {values.to_text(key(registers)): item(registers) for key, item in fields}
            case op.Not():
                inner = self.value(node.value)
                return lambda registers: not inner(registers)
            case op.Binary():
                return self._binary(node)
            case op.Where():
                return self._where(node)
            case op.CallExpr():
                return self._pure_call(node)
            case op.InferExpr():
                raise AssertionError("the linker gives every infer an instruction of its own")
            case _:
                assert_never(node)

    def _pure_call(self, node: op.CallExpr) -> Evaluate:
        tool, function = PURE[node.tool]
        arguments = self.arguments(tool, dict(node.named))
        if tool.access.costly:

            def costly(registers: Registers) -> Value:
                registers.afford(*(given := arguments(registers)).values())
                return function(given)

            return costly
        if tool.returns != "list":
            return lambda registers: function(arguments(registers))

        def listing(registers: Registers) -> Value:
            if isinstance(items := function(arguments(registers)), list) and len(items) > limits.LIST_LENGTH:
                raise values.too_long()
            return items

        return listing

    def arguments(self, tool: Signature, given: Mapping[str, op.Expr]) -> Callable[[Registers], dict[str, Value]]:
        """Compile a call's arguments to a closure that evaluates each and converts it to its parameter's kind."""
        kinds = {param.name: param.kind for param in tool.params}
        plan = [(name, self.value(node), _converter(kinds[name], node)) for name, node in given.items()]

        def evaluate(registers: Registers) -> dict[str, Value]:
            arguments = {}
            for name, get, convert in plan:
                value = get(registers)
                try:
                    arguments[name] = convert(value) if convert else value
                except Problem as problem:
                    title, hint = problem.diagnostic.title, problem.diagnostic.hint or f"Write it as: {tool}"
                    raise type(problem)(f"%{tool.name} cannot use this ${name}. {title}", hint) from None
            return arguments

        return evaluate

    def _register(self, node: op.Register) -> Evaluate:
        name, keys = node.name, [self.value(key) for key in node.path]
        if not keys:
            return operator.itemgetter(name)

        def read(registers: Registers) -> Value:
            value = registers[name]
            for key in keys:
                value = values.part(value, key(registers))
            return value

        return read

    def _where(self, node: op.Where) -> Evaluate:
        name, of = node.name, spelling(node.items)
        items, passes = self.value(node.items), self.value(node.condition)

        def where(registers: Registers) -> Value:
            registers.afford(rows := values.to_list(items(registers), of))
            found = []
            for at, row in enumerate(rows):
                registers[name] = row
                try:
                    if passes(registers):
                        found.append(row)
                except Problem as problem:
                    raise in_row(at, problem) from None
            return found

        return where

    def _template(self, node: op.Template) -> Evaluate:
        parts = [self._part(part) for part in node.parts]

        def fill(registers: Registers) -> Value:
            pieces = [values.to_text(part(registers)) for part in parts]
            if sum(map(len, pieces)) > limits.TEXT_LENGTH:
                raise values.too_long()
            return "".join(pieces)

        return fill

    def _part(self, part: str | op.Register | op.Mention) -> Evaluate:
        if isinstance(part, str):
            return lambda _: part
        if isinstance(part, op.Register):
            return self.value(part)

        def mention(registers: Registers) -> Value:
            value, trail = registers[part.name], list(part.trail)
            while trail and isinstance(value, dict if isinstance(trail[0], str) else list):
                value = values.part(value, trail.pop(0))
            return values.to_text(value) + "".join(f".{s}" if isinstance(s, str) else f"[{s}]" for s in trail)

        return mention

    def _binary(self, node: op.Binary) -> Evaluate:
        left, right = self.value(node.left), self.value(node.right)
        if node.operator == "and":
            return lambda registers: left(registers) and right(registers)
        if node.operator == "or":
            return lambda registers: left(registers) or right(registers)
        if compare := _ORDER.get(node.operator):
            return lambda registers: bool(compare(*values.ordered(left(registers), right(registers))))
        if other := _OTHERS.get(node.operator):
            return lambda registers: other(left(registers), right(registers))
        quick, general = _ARITHMETIC[node.operator]

        def arithmetic(registers: Registers) -> Value:
            a, b = left(registers), right(registers)
            if type(a) is int and type(b) is int and _LEAST < (result := quick(a, b)) < _MOST:
                return result  # type: ignore[no-any-return]
            return general(a, b)

        return arithmetic
