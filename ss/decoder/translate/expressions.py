"""Values in the model's Python become expressions. Names are matched to the program's own spellings."""

import ast
import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from itertools import count
from typing import Self

from ss.decoder import refusals
from ss.decoder.line import LooseLine
from ss.decoder.pieces import Piece, key, stems
from ss.decoder.refusals import Objection
from ss.decoder.scope import RESULT, UNNAMED
from ss.decoder.translate.formats import pattern_of
from ss.lang import opcodes as op
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Span, shorten
from ss.lang.syntax import printer
from ss.lang.syntax.expressions import Expressions, template
from ss.lang.values import tidy, to_text

STEP = re.compile(r"(?:step|figure|today|part|found|held|turn)\d*")  # the names that `fresh` gives to steps of the work
END = op.Keyword(op="END")
_OPERATORS: dict[type[ast.AST], op.Operator] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.And: "and", ast.Or: "or", ast.Eq: "==", ast.Is: "==",
    ast.NotEq: "!=", ast.IsNot: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.In: "in",
    ast.NotIn: "not in",
}  # fmt: skip
_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in", "like": "not like"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
_WORDS = re.compile(r"[^*]*[^\W\d_]{2}[^*]*")
_CONSTANTS = {"true": True, "false": False, "null": None}


def literal(value: bool | float | str | None) -> op.Constant:
    return op.Constant(value=value)


def shifted(node: op.Expr, by: int) -> op.Expr:
    """`node + by`, without a `+ 1 - 1`."""
    match node:
        case op.Constant(value=int(number)):
            return literal(number + by)
        case op.Binary(operator="+" | "-", right=op.Constant(value=int(number))):
            return shifted(node.left, by + (number if node.operator == "+" else -number))
    return op.Binary(operator="+" if by > 0 else "-", left=node, right=literal(abs(by))) if by else node


def denied(test: op.Expr) -> op.Expr:
    if isinstance(test, op.Binary) and test.operator in _OPPOSITES:
        return test.but(operator=_OPPOSITES[test.operator])
    return op.Not(value=test)


class ValueTranslator(ABC):
    def __init__(self, line: LooseLine, shortened: dict[str, Piece]) -> None:
        self.line = line
        self.scope = line.scope.copy()  # it follows the opcodes as they are made
        self.opcodes: list[op.Opcode] = []
        self._renamed: dict[str, str] = {}
        quoted = (piece for piece in line.pieces if piece.kind in ("quoted", "path"))
        self._texts = {p.text[1:-1] if p.kind == "quoted" else p.text: p for p in quoted} | shortened
        self._texts = {text[2:]: piece for text, piece in self._texts.items() if text.startswith("./")} | self._texts

    @abstractmethod
    def call(self, node: ast.Call) -> op.Expr: ...

    def emit(self, *opcodes: op.Opcode) -> None:
        for opcode in opcodes:
            self.opcodes.append(opcode)
            self.scope.advance(Line(Span("", 0), opcode))

    def aside(self) -> Self:
        """A translator to try something with, whose opcodes go nowhere."""
        other = copy.copy(self)
        other.scope, other.opcodes = self.scope.copy(), []
        return other

    def kept(self, value: op.Expr, name: str) -> op.Register:
        """The value in a register, so that it is worked out once."""
        if not isinstance(value, op.Register):
            self.emit(op.store(value, value := op.Register(name=self.fresh(name))))
        return value

    def tool(self, name: str, *args: op.Expr) -> op.CallExpr:
        return op.CallExpr(tool=name, args=args)

    def name(self, written: str) -> str:
        """The program's or the line's spelling of a name."""
        if written in self._renamed:
            return self._renamed[written]
        if written in (UNNAMED, "table") and written not in self.scope.registers and self._is_unnamed(written):
            return (self.scope.last if self.scope.last in self.scope.tables else self.scope.in_hand) or written
        is_set = any(op.register_set(opcode) == RESULT for opcode in self.opcodes)
        if written == RESULT and self.line.scope.last and RESULT not in self.line.marked and not is_set:
            return self.line.scope.last
        marked = (name for name in self.line.marked if key(name) == key(written))
        return written if written in self.scope.registers else self.line.register(written) or next(marked, written)

    def _is_unnamed(self, written: str) -> bool:
        """Whether "the result" or "the table" is the table in hand, and not a name that the line gives."""
        return not re.search(rf"(?i)(?<!\bthe )(?<!\bthat )(?<!\bthis )\b{written}\b", self.line.source)

    def table_name(self, written: str) -> str:
        """Like `name`, but "it" is a table."""
        if written != RESULT:
            return self.name(written)
        return RESULT if RESULT in self.scope.tables else self.scope.in_hand or self.name(written)

    def result_name(self, written: str) -> str:
        """The register for a query's result. A name that the model has made up is dropped."""
        name = RESULT if written == RESULT else self.name(written)
        return name if name in self.scope.registers or key(name) in key(self.line.source) else RESULT

    def fresh(self, name: str) -> str:
        """A name for a step of the work that takes nothing over."""
        names = (f"{name}{number if number > 1 else ''}" for number in count(1))
        taken = {*self.scope.registers, *self.scope.top_level}
        return next(each for each in names if each not in taken)

    def value(self, node: ast.expr) -> op.Expr:
        match node:
            case ast.Constant(value=str(text)):
                return self.quoted(text)
            case ast.Constant(value=bool() | None as constant):
                return literal(constant)
            case ast.Constant(value=int(number) | float(number)):
                return literal(tidy(number))
            case ast.Name(id=name):
                return literal(_CONSTANTS[name]) if name in _CONSTANTS else self.read(self.name(name))
            case ast.Attribute():
                return self.part(self.value(node.value), literal(node.attr))
            case ast.Subscript(slice=ast.Slice() as part):
                return self._sliced(self.value(node.value), part)
            case ast.Subscript():
                return self.part(self.value(node.value), self.index(node.slice))
            case ast.JoinedStr():
                return self.text([*map(self.value, node.values)])
            case ast.FormattedValue(format_spec=None):
                return self.value(node.value)
            case ast.FormattedValue(format_spec=ast.JoinedStr(values=[ast.Constant(str(spec))])):
                return self.formatted(self.value(node.value), spec)
            case ast.IfExp():
                return self._either(node)
            case ast.List() | ast.Tuple() | ast.Set():
                return op.ListOf(items=tuple(map(self.value, node.elts)))
            case ast.Dict():
                fields = ((self.value(k), self.value(v)) for k, v in zip(node.keys, node.values, strict=True) if k)
                return op.RecordOf(fields=tuple(fields))
            case ast.UnaryOp(op=ast.Not()):
                return denied(self.value(node.operand))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number) | float(number))):
                return literal(tidy(-number))
            case ast.UnaryOp(op=ast.USub()):
                return op.Binary(operator="-", left=literal(0), right=self.value(node.operand))
            case ast.BinOp(op=ast.Pow(), right=ast.Constant(2)):
                return self.value(ast.BinOp(node.left, ast.Mult(), node.left))
            case ast.BinOp(op=ast.FloorDiv()):
                whole = ast.BinOp(node.left, ast.Sub(), ast.BinOp(node.left, ast.Mod(), node.right))
                return self.value(ast.BinOp(whole, ast.Div(), node.right))
            case ast.BinOp(op=ast.Mod()):
                return self.tool("remainder", self.value(node.left), self.value(node.right))
            case ast.BinOp():
                return self._binary(node.op, self.value(node.left), self.value(node.right))
            case ast.BoolOp():
                return reduce(lambda left, right: self._binary(node.op, left, right), map(self.value, node.values))
            case ast.Compare():
                sides = [*map(self.value, [node.left, *node.comparators])]
                tests = map(self._binary, node.ops, sides, sides[1:])
                return reduce(lambda left, right: self._binary(ast.And(), left, right), tests)
            case ast.Call():
                return self.call(node)
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]):
                return self.gather(node.elt, loop, self.fresh("found"))
        raise Objection(f"`{shorten(ast.unparse(node))}` cannot be used here")

    def _sliced(self, whole: op.Expr, part: ast.Slice) -> op.Expr:
        lower, upper, step = (each and self.index(each) for each in (part.lower, part.upper, part.step))
        if step == literal(-1) and not (lower or upper):
            return self.tool("reverse", whole)
        if step or upper == literal(0):
            raise Objection(f"`[{shorten(ast.unparse(part))}]` cannot be used here")
        from_the_end = isinstance(upper, op.Constant) and str(upper.value).startswith("-")
        if upper and lower in (None, literal(0)) and self.scope.known(whole).kind == "list" and not from_the_end:
            return self.tool("first", whole, upper)
        return self.tool("slice", whole, lower or literal(0), *([shifted(upper, -1)] if upper else []))

    def formatted(self, value: op.Expr, spec: str) -> op.Expr:
        if not (pattern := pattern_of(spec)):
            raise Objection(f"the format {shorten(spec)} cannot be used here")
        return self.tool("format", value, literal(pattern))

    def _either(self, choice: ast.IfExp) -> op.Expr:
        self.emit(op.Conditional(op="IF", condition=self.value(choice.test)))
        self.emit(op.store(self.value(choice.body), found := op.Register(name=self.fresh("part"))))
        self.emit(op.Keyword(op="ELSE"))
        self.emit(op.store(self.value(choice.orelse), found), END)
        return found

    def index(self, node: ast.expr) -> op.Expr:
        match node:
            case ast.Call(func=ast.Name(id="int"), args=[ast.Name() as inner]):
                return self.value(inner)
        return self.value(node)

    def field(self, whole: op.Expr, name: op.Expr) -> op.Expr:
        """A field's own spelling, such as "Unit Price" for unit_price."""
        fields = [field for field, _ in self.scope.known(whole).row.fields]
        if not isinstance(name, op.Constant) or not isinstance(name.value, str) or name.value in fields:
            return name
        alike = (field for same in (key, stems) for field in fields if same(field) == same(name.value))
        return literal(next(alike, name.value))

    def text(self, parts: Sequence[str | op.Expr]) -> op.Expr:
        """These, one after another."""
        flat: list[str | op.Register | op.Mention] = []
        for part in parts:
            for each in part.parts if isinstance(part, op.Template) else [part]:
                piece = to_text(each.value) if isinstance(each, op.Constant) else each
                if flat and isinstance(piece, str) and isinstance(flat[-1], str):
                    flat[-1] += piece
                elif isinstance(piece, (str, op.Register, op.Mention)):
                    flat.append(piece)
                else:  # a text holds only registers
                    self.emit(op.store(piece, step := op.Register(name=self.fresh("part"))))
                    flat.append(step)
        return Expressions(printer.value(op.Template(parts=tuple(flat)))).value()

    def gather(self, item: ast.expr, loop: ast.comprehension, into: str) -> op.Expr:
        """`[item for row in rows if test]`, as a column or a `where` if that will do, and otherwise as a loop."""
        rows, row = self.value(loop.iter), ast.unparse(loop.target)
        match item:
            case (
                ast.Attribute(value=ast.Name(id=name), attr=field)
                | ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(str(field)))
            ) if name == row:
                return self.tool("column", self.where(rows, row, loop.ifs), self.field(rows, literal(field)))
            case ast.Name(id=name) if name == row:
                return self.where(rows, row, loop.ifs)
        if not isinstance(loop.target, ast.Name):
            raise Objection("a comprehension takes one item at a time")
        self._renamed[row] = self.fresh(row)
        found = op.Register(name=into)
        self.emit(op.Assign(target=found, value=op.ListOf()), op.ForEach(name=self._renamed[row], items=rows))
        for test in loop.ifs:
            self.emit(op.Conditional(op="IF", condition=self.value(test)))
        self.emit(op.Call(tool="append", args=(found, self.value(item))), *[END] * (1 + len(loop.ifs)))
        del self._renamed[row]
        return found

    def where(self, rows: op.Expr, row: str, tests: list[ast.expr]) -> op.Expr:
        if not tests:
            return rows
        test = reduce(lambda one, other: ast.BoolOp(ast.And(), [one, other]), tests)
        name = self._renamed[row] = self.fresh("row")
        self.scope.registers[name] = self.scope.known(rows).row
        condition = self.repeated(test)
        del self._renamed[row], self.scope.registers[name]
        return op.Where(name=name, items=rows, condition=condition)

    def repeated(self, test: ast.expr) -> op.Expr:
        """A test that no earlier step can prepare."""
        before, value = len(self.opcodes), self.value(test)
        if len(self.opcodes) > before:
            raise Objection("this condition needs a line of its own before it")
        return value

    def quoted(self, text: str) -> op.Expr:
        """A text of the line is taken from the line, with its own escapes and kind of quotes."""
        if piece := self._texts.get(text):
            return Expressions(piece.exact).value()
        made = template(text.replace("\\", "\\\\"))
        if not isinstance(made, op.Template):
            return made
        parts = (p if isinstance(p, str) else p.but(name=self.name(p.name)) for p in made.parts)
        return op.Template(parts=tuple(parts))

    def read(self, name: str) -> op.Expr:
        """A bare field's name means that field, if one record in view has it. So does order_total, of `order`."""
        if name not in self.scope.registers and name not in self.line.marked:
            records = [op.Register(name=each) for each in self.line.hinted + self.line.named]
            for record in records:
                for field, _ in self.scope.known(record).fields:
                    if key(name) in (key(f"{record.name} {field}"), key(f"{record.name}s {field}")):
                        return self.part(record, literal(field))
            having = [each for each in records if key(name) in map(key, dict(self.scope.known(each).fields))]
            if len(having) == 1:
                return self.part(having[0], literal(name))
        return op.Register(name=name)

    def part(self, whole: op.Expr, step: op.Expr) -> op.Expr:
        step, known = self.field(whole, step), self.scope.known(whole)
        if known.kind == "list" and self.scope.known(step).text in dict(known.row.fields):
            return self.tool("column", whole, step)
        if not isinstance(whole, op.Register):
            if step == literal(0):
                return self.tool("first", whole)
            self.emit(op.store(whole, whole := op.Register(name=self.fresh("part"))))
        return op.Register(name=whole.name, path=(*whole.path, step))

    def _binary(self, operator: ast.AST, left: op.Expr, right: op.Expr) -> op.Expr:
        if type(operator) not in _OPERATORS:
            raise Objection(
                "the only arithmetic is + - * /", refusals.no_tool("powers" * isinstance(operator, ast.Pow))
            )
        kinds = {self.scope.known(side).kind for side in (left, right)}
        if isinstance(operator, ast.Add) and "text" in kinds and "list" not in kinds:
            written = any(isinstance(side, op.Template) or self.scope.known(side).text for side in (left, right))
            if written or kinds == {"text"}:
                return self.text([left, right])
        return self._as_words(op.Binary(operator=_OPERATORS[type(operator)], left=left, right=right))

    def _as_words(self, test: op.Binary) -> op.Expr:
        """A plain line compares words whatever their case, unless it says "exactly"."""
        seeks = test.operator in ("in", "not in")
        words, text = (test.left, test.right) if seeks else (test.right, test.left)
        is_plain = not (self.line.marked or self.line.tools or self.line.says_exactly)
        if not (is_plain and isinstance(words, op.Constant) and isinstance(words.value, str)):
            return test
        known = self.scope.known(text)
        is_text = known.kind == "text" or known.cells or (not seeks and known.kind == "any")
        if not (is_text and _WORDS.fullmatch(words.value) and (seeks or test.operator in ("==", "!="))):
            return test
        like = op.Binary(operator="like", left=text, right=literal(f"*{words.value}*") if seeks else words)
        return like if test.operator in ("in", "==") else denied(like)
