"""Expressions and assignments become Python code. This is the only place that says what they mean.

A program's own texts never enter that code: each constant and name is bound to a generated variable.
"""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any, TypeAlias, assert_never

from ss.lang import markup, prose, values
from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.lang.compiler.columns import called, column_got, column_of, typed_name
from ss.lang.compiler.dashes import without_options
from ss.lang.compiler.growth import added_to
from ss.lang.diagnostics import Problem
from ss.lang.effects import Signature, spellings
from ss.lang.values import Value
from ss.vm import operations
from ss.vm.registers import Registers

Evaluate: TypeAlias = Callable[[Registers], Value]
Tools: TypeAlias = Mapping[str, Signature]  # the pure ones, by name

_DEEPEST = 20  # Python's parser takes only so many brackets, so what lies deeper gets a function of its own
_ARITHMETIC = {"+": values.add, "-": values.subtract, "*": values.multiply, "/": values.divide}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_KNOWN = {"values": values, "operations": operations, "Problem": Problem, "NUMBERS": frozenset((int, float))}
_KNOWN |= {"field": operations.field, "text": values.to_text}


def evaluator(tools: Tools, node: op.Expr) -> Evaluate:
    if isinstance(node, op.Constant):
        return lambda _: node.value
    source = Source(tools)
    evaluate: Evaluate = source.function("r", [f"return {source.value(node)}"])
    return evaluate


def arguments_of(
    tools: Tools, tool: Signature, given: Mapping[str, op.Expr]
) -> Callable[[Registers], dict[str, Value]]:
    """What evaluates a call's arguments, and converts each to its parameter's kind."""
    source = Source(tools)
    pairs = (f"{source.bound(name)}: {source.argument(tool, name, node)}" for name, node in given.items())
    evaluate: Callable[[Registers], dict[str, Value]] = source.function("r", [f"return {{{', '.join(pairs)}}}"])
    return evaluate


class Source:
    """Builds one function, in which `r` is the registers. `held` names those that it keeps in variables instead."""

    def __init__(self, tools: Tools, held: Mapping[str, str] | None = None) -> None:
        self._tools = tools
        self._held = dict(held or {})
        self._names: dict[str, Any] = dict(_KNOWN)
        self._numbers = count()
        self._depth = 0
        self._for_program = False  # in a command or a web address, where an amount is plain digits

    def bound(self, value: object) -> str:
        if type(value) is int and abs(value) < 2**30:
            return f"({value})"
        self._names[name := self._variable("c")] = value
        return name

    def _variable(self, letter: str) -> str:
        return f"{letter}{next(self._numbers)}"

    def function(self, parameters: str, lines: list[str]) -> Any:
        exec("\n ".join([f"def made({parameters}):", *lines]), self._names)
        return self._names.pop("made")

    def change(self, instruction: ins.Set | ins.Append) -> list[str]:
        """The lines of an assignment or an append. If they fail, they have changed no value."""
        target, value = instruction.target, self.value(instruction.value)
        place = f"{self.bound(target.name)}, [{', '.join(map(self.value, target.path))}]"
        if isinstance(instruction, ins.Append):
            return [f"r.append({place}, {value})"]
        is_column = bool(target.path) and isinstance(target.path[-1], op.Constant)  # a key from data is exact
        plain = f"r.put({place}, {value}, {is_column})" if target.path else f"{self._register(target.name)} = {value}"
        if target.name in self._held or not (added := added_to(target, instruction.value)):
            return [plain]
        if isinstance(whole := instruction.value, op.Template):
            tail = self._variable("t")
            is_plain = f"r.holds({place}, str) and type({tail} := {self._template(whole, first=1)}) is str"
            grown = f"if not ({is_plain} and r.lengthen({place}, {tail})): {plain}"
            return [plain if isinstance(whole, ins.PathTemplate) else grown]
        tails = ", ".join(self.value(each) for each in added if not isinstance(each, (str, op.Mention)))
        return [f"if not (r.holds({place}, list) and r.extend({place}, {tails})): {plain}"]

    def _register(self, name: str) -> str:
        return self._held.get(name) or f"r[{self.bound(name)}]"

    def value(self, node: op.Expr) -> str:
        depth = self._depth
        try:
            self._depth = 0 if depth >= _DEEPEST else depth + 1
            return self._apart(self._expression(node)) if depth >= _DEEPEST else self._expression(node)
        finally:
            self._depth = depth

    def _apart(self, code: str) -> str:
        parameters = ", ".join(["r", *self._held.values()])
        return f"{self.bound(self.function(parameters, [f'return {code}']))}({parameters})"

    def _expression(self, node: op.Expr) -> str:
        match node:
            case op.Constant():
                return self.bound(node.value)
            case op.Register():
                code = self._register(node.name)
                for at, key in enumerate(node.path, 1):
                    self._depth += (around := len(node.path) - at)
                    code = f"field({code if at % _DEEPEST else self._apart(code)}, {self.value(key)})"
                    self._depth -= around
                return code
            case op.Template():
                return self._template(node)
            case ins.Command():
                return f"{self.bound(partial(without_options, node))}(values.plain({self.value(node.items[0])}))"
            case op.ListOf():
                return f"[{', '.join(map(self.value, node.items))}]"
            case op.RecordOf():
                return "{" + ", ".join(f"text({self.value(k)}): {self.value(v)}" for k, v in node.fields) + "}"
            case op.Not():
                return f"(not {self.value(node.value)})"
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

    def _template(self, node: op.Template, first: int = 0) -> str:
        def piece(part: str | op.Expr | op.Mention, sign: str) -> str:
            if isinstance(part, str):
                return self.bound(part)
            show = self.bound(partial(prose.beside_sign, sign=sign) if sign else prose.in_text)
            show = "operations.plain_text" if self._for_program else show
            if isinstance(part, op.Mention):
                return f"operations.mention({self._register(part.name)}, {self.bound(part.trail)}, {show})"
            return f"{show}({self.value(part)})"

        parts, join = node.parts[first:], "operations.joined"
        if isinstance(node, ins.PathTemplate):
            join = self.bound(partial(operations.joined_path, node.names))
        elif isinstance(node, ins.MarkdownTemplate):
            data, cells = ({at - first for at in each} for each in (node.data, node.cells))
            join = self.bound(partial(operations.joined_markdown, data, cells))
        return f"{join}({', '.join(map(piece, parts, prose.signs_beside(parts)))})"

    def _where(self, node: op.Where) -> str:
        items, name = self.value(node.items), self.bound(operations.spelling(node.items))
        self._held[node.name] = item = self._variable("x")
        passes = self.value(node.condition)
        del self._held[node.name]
        return f"operations.where(r, {items}, {name}, lambda {item}: {passes})"

    def argument(self, tool: Signature, name: str, node: op.Expr) -> str:
        before = self._for_program
        self._for_program |= tool.access.runs_command or (tool.access.audit == "network" and name == "url")
        code, convert = self.value(node), operations.converter(tool, name, node)
        self._for_program = before
        code = f"values.plain({code})" if tool.access.runs_command else code
        code = f"{self.bound(convert)}({code})" if convert else code
        return f"r.afford({code})" if tool.access.costly else code

    def _pure_call(self, node: op.CallExpr) -> str:
        tool = self._tools[node.tool]
        assert tool.pure
        spelled = spellings(tool.pure.function)
        given = ", ".join(f"{spelled[name]}={self.argument(tool, name, each)}" for name, each in node.named)
        function = operations.by_column(tool.pure.function) if column_got(node) else tool.pure.function
        function = markup.carried(function) if isinstance(node, ins.MarkdownCall) else function
        code = f"{self.bound(function)}({given})"
        return f"operations.within_limit({code})" if tool.returns == "list" else code

    def _binary(self, node: op.Binary) -> str:
        sign, left = node.operator, self.value(node.left)
        if sign in ("in", "not in"):
            found = self._membership(left, node.left, node.right)
            return found if sign == "in" else f"(not {found})"
        if sign in ("like", "not like"):
            pieces = [*map(self.value, _between_stars(node.right))]
            found = f"values.{'like_pattern' if pieces[1:] else 'like'}({left}, {', '.join(pieces)})"
            return found if sign == "like" else f"(not {found})"
        right = self.value(node.right)
        if sign in ("and", "or"):
            return f"({left} {sign} {right})"
        if sign in ("==", "!="):
            if _is_only_text(node.left) or _is_only_text(node.right):
                return f"({left} {sign} {right})"
            return f"values.equal({left}, {right})" if sign == "==" else f"(not values.equal({left}, {right}))"
        operation = values.ordered if sign in _ORDER else _ARITHMETIC[sign]
        rule = self.bound(operations.on_columns(operation, sign, column_of(node.left), column_of(node.right)))
        if sign == "/":
            return f"{rule}({left}, {right})"
        # Plain numbers take Python's own operator, and all else the general rule.
        (a, first), (b, second), result = self._named(left), self._named(right), self._variable("t")
        if sign in _ORDER:
            general = f"{self.bound(_ORDER[sign])}(*{rule}({a}, {b}))"
            return f"({a} {sign} {b} if (type({first}) in NUMBERS) & (type({second}) in NUMBERS) else {general})"
        small = f"({result} := {a} {sign} {b}).bit_length() < 63"
        return f"({result} if type({first}) is type({second}) is int and {small} else {rule}({a}, {b}))"

    def _named(self, code: str) -> tuple[str, str]:
        """A variable for a value that is used twice, and the code that sets it."""
        if code.isidentifier() or code.strip("(-)").isdigit():
            return code, code
        return (name := self._variable("t")), f"{name} := {code}"

    def _membership(self, item: str, sought: op.Expr, whole: op.Expr) -> str:
        if isinstance(whole, op.CallExpr) and (tool := self._tools[whole.tool]).pure and tool.pure.gives_keys:
            return f"operations.among_keys({item}, {self.argument(tool, *whole.named[0])})"
        finds = "r.indexes.finds" if isinstance(whole, op.Register) else "operations.among"
        names = f"{self.bound(operations.spelling(whole))}, {self.bound(called(sought))}"
        if not typed_name(sought):
            return f"{finds}({item}, {self.value(whole)}, {names})"
        return f"operations.typed_among({item}, {self.value(whole)}, {finds}, {names})"


def _is_only_text(node: op.Expr) -> bool:
    """Whether it is a text that equals nothing but itself, so that Python's own `==` will do."""
    return isinstance(node, op.Constant) and isinstance(node.value, str) and not values.text_kind(node.value)


def _between_stars(node: op.Expr) -> list[op.Expr]:
    """The right side of `like`, cut at each star that is typed in its quotes."""
    if name := typed_name(node):
        return [op.Constant(value=piece) for piece in name.split("*")]
    if not isinstance(node, op.Template):
        return [node]
    pieces: list[list[str | op.Register | op.Mention]] = [[]]
    for part in node.parts:
        first, *rest = part.split("*") if isinstance(part, str) else [part]
        pieces[-1].append(first)
        pieces += ([each] for each in rest)
    return [node.model_copy(update={"parts": tuple(each)}) for each in pieces]
