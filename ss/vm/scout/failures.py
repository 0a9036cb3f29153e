"""Whether an expression may refuse a value that the scout does not have yet, and else what it gives.

It errs on one side only: whatever is not shown here to be safe may refuse. The limits on sizes are left out.
"""

from collections.abc import Mapping
from functools import reduce
from typing import assert_never

from ss.lang import dates, prose, values
from ss.lang import opcodes as op
from ss.lang.compiler.columns import column_got, column_of
from ss.lang.diagnostics import Problem
from ss.lang.effects import Signature
from ss.lang.values import Value
from ss.vm import operations
from ss.vm.registers import Registers
from ss.vm.scout.abstract_values import (
    AMOUNT,
    ANY,
    ANY_CURRENCY,
    TEXT,
    TEXTS,
    WORDS,
    YES_NO,
    Sketch,
    either,
    either_currency,
    known,
    of_result,
    record_of,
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
                for part, sign in zip(parts, prose.signs_beside(node.parts), strict=True):
                    fitting = ("", prose.currency_named(sign))
                    if sign and (part.kind in ("any", "text", "words") or part.currency not in fitting):
                        raise MayFail  # it may be an amount in another currency than the sign beside it
                return WORDS if any(map(is_not_blank, parts)) else TEXT
            case op.ListOf():
                return Sketch("list", least=len([self.sketch(each, scope) for each in node.items]))
            case op.RecordOf():
                record = record_of({})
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
                require(_is_safe(tool, given := self.arguments(tool, dict(node.named), scope)))
                if name := column_got(node):
                    _field(widened(given["value"]), name)
                if (result := of_result(tool)) == AMOUNT and all(map(_is_number, given.values())):
                    return Sketch("number", currency=reduce(either_currency, map(_currency, given.values()), ""))
                return result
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
        return _with_part(_held(scope, target.name), keys, new, bool(column_of(target))) if keys else new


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
    require(isinstance(key.value, str))
    require((name := _field(whole, str(key.value))) in whole.fields)
    return whole.fields[name]


def _field(record: Sketch, name: str) -> str:
    """The field that a name is sure to mean, or the name itself if none fits. Two that fit would be an error."""
    if name in record.fields:
        return name
    if record.names is None:
        raise MayFail
    fitting = values.fields_like(record.names - {name}, name)
    require(not fitting or (len(fitting) == 1 and fitting[0] in record.fields and name not in record.names))
    return fitting[0] if fitting else name


def _with_part(whole: Sketch, keys: list[Sketch], new: Sketch, loosely: bool = False) -> Sketch:
    """`loosely` is as in `Registers.put`."""
    key, *deeper = keys
    if deeper:
        new = _with_part(_part(whole, key), deeper, new, loosely)
    if (whole := widened(whole)).kind == "list":
        return Sketch("list", item=either(_part(whole, key), new), least=whole.least)
    require(whole.kind == "record")
    if key.kind == "known" and isinstance(key.value, str):
        name = _field(whole, key.value) if loosely or deeper else key.value
        names = None if whole.names is None else whole.names | {name}
        return Sketch("record", fields={**whole.fields, name: new}, names=names)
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
    currencies = _currency(left), _currency(right)
    agree = numbers and not (all(currencies) and either_currency(*currencies) == ANY_CURRENCY)
    match sign:
        case "and" | "or":
            return either(left, right)
        case "==" | "!=":
            require(_can_be_compared(left, right))
        case "like" | "not like":
            require({*kinds} <= {*TEXTS, "number", "yes/no"} and _can_be_compared(left, right))
        case "in" | "not in":
            require(kinds[1] in (*TEXTS, "record") or (kinds[1] == "list" and _can_be_sought(left, right)))
        case "<" | "<=" | ">" | ">=":
            require(agree or (_is_date(left) and _is_date(right)))
        case "+" if kinds == ("list", "list"):
            return Sketch("list", least=widened(left).least + widened(right).least)
        case "+" | "-" | "*" | "/":
            require(agree and (sign != "/" or values.as_number(right.value)))
            return Sketch("number", currency=either_currency(*currencies))
        case _:
            assert_never(sign)
    return YES_NO


def _can_be_sought(item: Sketch, items: Sketch) -> bool:
    """A text or number cannot be sought in a table."""
    if isinstance(items.value, list):
        compared = _is_unlike_any(item) or all(_can_be_compared(item, known(each)) for each in items.value)
        return compared and not values.is_table(items.value)
    each = items.item or ANY
    is_no_cell = widened(item).kind in ("yes/no", "list", "record") or item == known(None)
    return _can_be_compared(item, each) and (is_no_cell or widened(each).kind not in ("any", "record"))


def _can_be_compared(left: Sketch, right: Sketch) -> bool:
    """Comparing for equality fails only between an amount or a date and a text that can be read as it or another."""
    sure = all(_is_number(each) or _is_date(each) for each in (left, right))
    return sure or _is_unlike_any(left) or _is_unlike_any(right)


def _currency(sketch: Sketch) -> str:
    number = values.as_number(sketch.value)
    return sketch.currency if number is None else widened(known(number)).currency


def _is_number(sketch: Sketch) -> bool:
    return sketch.kind == "number" or values.as_number(sketch.value) is not None


def _is_date(sketch: Sketch) -> bool:
    if not isinstance(sketch.value, str):
        return sketch.kind == "date"
    return len({*dates.readings(sketch.value).values()}) == 1


def _is_unlike_any(sketch: Sketch) -> bool:
    """Whether it is sure to be no amount or date, and to hold none."""
    if sketch.kind != "known":
        return sketch.kind == "yes/no"
    if isinstance(value := sketch.value, (list, dict)):
        return not value
    return not values.text_kind(value) if isinstance(value, str) else values.as_number(value) is None
