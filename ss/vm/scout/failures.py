"""Whether an expression may refuse a value that the scout does not have yet, and else what it gives.

It errs on one side only: whatever is not shown here to be safe may refuse. The limits on sizes are left out.
"""

from collections.abc import Mapping
from typing import assert_never

from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.effects import Signature
from ss.lang.values import Value
from ss.vm import operations
from ss.vm.registers import Registers
from ss.vm.scout.abstract_values import (
    ANY,
    NUMBER,
    TEXT,
    TEXTS,
    WORDS,
    YES_NO,
    Sketch,
    either,
    known,
    of_result,
    widened,
)
from ss.vm.scout.registers import ScoutRegisters, Unknown, sketch_of
from ss.vm.source import Evaluate, Tools, evaluator


class MayFail(Exception):
    """This may end in an error, depending on an answer that has not arrived."""


_ANY_KIND = ("any", "text")  # a parameter of these kinds takes every value


def require(safe: object) -> None:
    if not safe:
        raise MayFail


class AbstractEvaluator:
    """Works out the sketch of an expression. Each method raises MayFail unless it is sure that the VM would not."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._evaluators: dict[int, Evaluate] = {}

    def value(self, node: op.Expr | op.Mention, scope: Registers) -> Value:
        """The value itself, by the VM's own code. Raises Unknown or Problem."""
        if id(node) not in self._evaluators:
            whole = op.Template(parts=(node,)) if isinstance(node, op.Mention) else node
            self._evaluators[id(node)] = evaluator(self._tools, whole)
        return self._evaluators[id(node)](scope)

    def sketch(self, node: op.Expr | op.Mention, scope: Registers) -> Sketch:
        try:
            return known(self.value(node, scope))
        except Problem:
            raise MayFail from None
        except Unknown:
            pass
        return self._unknown(node, scope)

    def _unknown(self, node: op.Expr | op.Mention, scope: Registers) -> Sketch:
        match node:
            case op.Register():
                found = _held(scope, node.name)
                for key in node.path:
                    found = _part(found, self.sketch(key, scope))
                return found
            case op.Mention():
                return _mention(_held(scope, node.name), node.trail)
            case op.Template():
                parts = [known(each) if isinstance(each, str) else self.sketch(each, scope) for each in node.parts]
                return WORDS if any(map(is_not_blank, parts)) else TEXT
            case op.ListOf():
                return Sketch("list", least=len([self.sketch(each, scope) for each in node.items]))
            case op.RecordOf():
                record = Sketch("record")
                for key, each in node.fields:
                    record = _with_part(record, [self.sketch(key, scope)], self.sketch(each, scope))
                return record
            case op.Not():
                self.sketch(node.value, scope)
                return YES_NO
            case op.Binary():
                return _binary(node.operator, self.sketch(node.left, scope), self.sketch(node.right, scope))
            case op.Where():
                item = item_of(self.sketch(node.items, scope))
                self.sketch(node.condition, ScoutRegisters(scope, scope.indexes, {node.name: item}))
                return Sketch("list", item=item)
            case op.CallExpr():
                tool = self._tools[node.tool]
                require(_is_safe(tool, self.arguments(tool, dict(node.named), scope)))
                return of_result(tool)
            case op.Constant() | op.InferExpr():
                raise AssertionError("a constant is known, and the linker gives every infer an instruction of its own")
            case _:
                assert_never(node)

    def arguments(self, tool: Signature, given: Mapping[str, op.Expr], scope: Registers) -> dict[str, Sketch]:
        """A call's arguments, each of which must be of its parameter's kind."""
        found = {name: self.sketch(node, scope) for name, node in given.items()}
        for param in (each for each in tool.params if each.name in found and each.kind not in _ANY_KIND):
            if (argument := found[param.name]).kind != "known":
                require(argument.kind == param.kind)
            elif convert := operations.converter(tool, param.name, given[param.name]):
                try:
                    found[param.name] = known(convert(argument.value))
                except Problem:
                    raise MayFail from None
        return found

    def assigned(self, target: op.Register, value: op.Expr, scope: Registers) -> Sketch:
        """What the whole register holds after `target = value`."""
        keys, new = [self.sketch(key, scope) for key in target.path], self.sketch(value, scope)
        return _with_part(_held(scope, target.name), keys, new) if keys else new


def _is_safe(tool: Signature, given: Mapping[str, Sketch]) -> bool:
    """Whether a pure tool's declaration says that it cannot fail on these arguments."""
    if isinstance(safe := tool.pure.safe if tool.pure else False, bool):
        return safe
    kinds = [(widened(given[name]).kind, allowed) for name, allowed in safe.items() if name in given]
    return all(kind in allowed or (kind in TEXTS and "text" in allowed) for kind, allowed in kinds)


def is_not_blank(sketch: Sketch) -> bool:
    """Whether it is sure not to be blank as text."""
    return widened(sketch).kind not in ("text", "any")


def item_of(items: Sketch) -> Sketch:
    """What a loop over these items takes on each turn."""
    require(widened(items).kind == "list")
    return items.item or ANY


def _held(scope: Registers, name: str) -> Sketch:
    require((found := sketch_of(scope, name)).kind != "unset")
    return found


def _part(whole: Sketch, key: Sketch) -> Sketch:
    require(key.kind == "known")
    if whole.kind == "known":
        try:
            return known(values.part(whole.value, key.value))
        except Problem:
            raise MayFail from None
    if whole.kind == "list":
        require(type(at := key.value) is int and -whole.least <= at < whole.least)
        return whole.item or ANY
    require(isinstance(key.value, str) and key.value in whole.fields)
    return whole.fields[str(key.value)]


def _with_part(whole: Sketch, keys: list[Sketch], new: Sketch) -> Sketch:
    key, *deeper = keys
    if deeper:
        new = _with_part(_part(whole, key), deeper, new)
    if (whole := widened(whole)).kind == "list":
        return Sketch("list", item=either(_part(whole, key), new), least=whole.least)
    require(whole.kind == "record")
    if key.kind == "known" and isinstance(key.value, str):
        return Sketch("record", fields={**whole.fields, key.value: new})
    return Sketch("record", fields={name: either(old, new) for name, old in whole.fields.items()})


def _mention(whole: Sketch, trail: tuple[str | int, ...]) -> Sketch:
    """A step that does not suit its value stays text, so only a value that may be a record or a list can refuse it."""
    for step in trail:
        require(whole.kind != "any")
        if widened(whole).kind != ("record" if isinstance(step, str) else "list"):
            return WORDS
        whole = _part(whole, known(step))
    return WORDS if is_not_blank(whole) else TEXT


def _binary(sign: op.Operator, left: Sketch, right: Sketch) -> Sketch:
    kinds = widened(left).kind, widened(right).kind
    numbers = _is_number(left) and _is_number(right)
    match sign:
        case "and" | "or":
            return either(left, right)
        case "==" | "!=":
            require(numbers or _is_no_amount(left) or _is_no_amount(right))
        case "in" | "not in":
            plain = isinstance(right.value, list) and all(_is_no_amount(known(each)) for each in right.value)
            require(kinds[1] in (*TEXTS, "record") or (kinds[1] == "list" and (_is_no_amount(left) or plain)))
        case "<" | "<=" | ">" | ">=":
            require(numbers or (_is_date(left) and _is_date(right)))
        case "+" if kinds == ("list", "list"):
            return Sketch("list", least=widened(left).least + widened(right).least)
        case "+" | "-" | "*" | "/":
            require(numbers and (sign != "/" or values.as_number(right.value)))
            return NUMBER
        case _:
            assert_never(sign)
    return YES_NO


def _is_number(sketch: Sketch) -> bool:
    return sketch.kind == "number" or values.as_number(sketch.value) is not None


def _is_date(sketch: Sketch) -> bool:
    if not isinstance(sketch.value, str):
        return sketch.kind == "date"
    try:
        values.ordered(sketch.value, "2000-01-01")
    except Problem:
        return False
    return True


def _is_no_amount(sketch: Sketch) -> bool:
    """Comparing for equality fails only between an amount and money text that can be read in two ways."""
    if sketch.kind != "known":
        return sketch.kind in ("yes/no", "date")
    if isinstance(value := sketch.value, (list, dict)):
        return not value
    return values.as_amount(value) is None and not values.as_money(value)
