"""A value or a test for one row of a table, or for none."""

from functools import reduce

from sqlglot import exp

from ss.decoder.known import of_value
from ss.decoder.refusals import Objection
from ss.decoder.translate.expressions import END, ValueTranslator, denied, literal
from ss.decoder.translate.sql import functions
from ss.decoder.translate.sql.functions import Formula, worked_out
from ss.decoder.translate.sql.parsing import Node, allow_only, function_of, inner, spelling, unsupported
from ss.decoder.translate.sql.tables import Table, call, column_of
from ss.lang import opcodes as op
from ss.lang.values import as_number

_BLANK = literal("")
_ARITHMETIC: dict[type[Node], op.Operator] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_ORDERINGS: dict[type[Node], op.Operator] = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_OTHERWISE = ("coalesce", "ifnull", "nvl", "isnull")


def both(*tests: op.Expr, operator: op.Operator = "and") -> op.Expr:
    return reduce(lambda left, right: op.Binary(operator=operator, left=left, right=right), tests)


def is_blank(value: op.Expr) -> op.Expr:
    return op.Binary(operator="like", left=value, right=_BLANK)


class Formulas:
    """`settled` has the values that were worked out before the rows, by their `spelling`."""

    def __init__(
        self, out: ValueTranslator, settled: dict[str, Formula], table: Table | None = None, row: str = ""
    ) -> None:
        self.out, self.settled, self.table, self.row = out, settled, table, row

    def assign(self, target: op.Register, node: Node) -> Formula:
        """Emit what gives the target this value. It is blank where a cell that it needs is."""
        if isinstance(node := _as_case(inner(node)), exp.Case):
            return self._assign_case(target, node)
        if function_of(node) == "month" and len(node.expressions) == 1:
            found = functions.month_of(self.value(node.expressions[0]))
        else:
            found = self.value(node)
        if not found.needs:
            self.out.emit(op.store(found.value, target))
            return found
        self.out.emit(op.Conditional(op="IF", condition=both(*map(is_blank, found.needs), operator="or")))
        self.out.emit(op.store(_BLANK, target), op.Keyword(op="ELSE"), op.store(found.value, target), END)
        return Formula(target, found.kind, may_be_blank=True)

    def _assign_case(self, target: op.Register, node: exp.Case) -> Formula:
        arms = node.args["ifs"]
        tests = [self.test(exp.EQ(this=node.this, expression=arm.this) if node.this else arm.this) for arm in arms]
        results = []
        for at, (arm, test) in enumerate(zip(arms, tests, strict=True)):
            self.out.emit(op.Conditional(op="ELIF" if at else "IF", condition=test))
            results.append(self.assign(target, arm.args["true"]))
        self.out.emit(op.Keyword(op="ELSE"))
        results.append(self.assign(target, node.args.get("default") or exp.Null()))
        self.out.emit(END)
        return Formula(target, results[0].kind, may_be_blank=any(each.may_be_blank for each in results))

    def test(self, node: Node) -> op.Expr:
        """A test that a blank cell fails, wherever it would have to be calculated with."""
        found = self.value(node)
        return both(*(denied(is_blank(each)) for each in found.needs), found.value)

    def value(self, node: Node) -> Formula:
        node = inner(node)
        if self.table and (name := self.table.computed.get(spelling(node))):
            return self._cell(self.table, name)
        if found := self.settled.get(spelling(node)):
            return found
        match node:
            case exp.Column() | exp.Placeholder():
                return self._named(node)
            case exp.Literal() if node.is_string:
                return Formula(self.out.quoted(node.name), of_value(node.name).kind, may_be_blank=not node.name)
            case exp.Literal() | exp.Neg() if (number := as_number(node.sql())) is not None:
                return Formula(literal(number), "number")
            case exp.Neg():
                return self._calculated("-", Formula(literal(0), "number"), self.value(node.this))
            case exp.Null():
                return Formula(_BLANK, may_be_blank=True)
            case exp.Boolean():
                return Formula(literal(bool(node.this)), "yes/no")
            case exp.Add() | exp.Sub() if isinstance(step := node.expression, exp.Interval):
                amount = self.value(step.this)
                return functions.later(self.value(node.this), amount, step.text("unit"), isinstance(node, exp.Sub))
            case exp.Add() | exp.Sub() | exp.Mul() | exp.Div():
                return self._calculated(_ARITHMETIC[type(node)], self.value(node.this), self.value(node.expression))
            case exp.Mod():
                return self._call("remainder", [node.this, node.expression])
            case exp.DPipe():
                return self._call("concat", [node.this, node.expression])
            case exp.Extract():
                return self._call(node.name.lower(), [node.expression])
            case exp.Cast():
                return functions.cast(self.value(node.this), node.to.sql().lower(), self.out)
            case exp.Anonymous() | exp.Case() | exp.If():
                return self._function(node)
        return Formula(self._compared(node), "yes/no")

    def _function(self, node: Node) -> Formula:
        is_zero = function_of(node) in _OTHERWISE and [each.sql() for each in node.expressions[1:]] == ["0"]
        if is_zero and not (found := self.value(node.expressions[0])).needs:
            return Formula(both(found.value, literal(0), operator="or"), "number")
        if isinstance(case := _as_case(node), exp.Case):
            return self._assign_case(op.Register(name=self.out.fresh("part")), case)
        return self._call(function_of(node), node.expressions)

    def _call(self, name: str, args: list[Node]) -> Formula:
        return functions.called(name, [*map(self.value, args)], self.out)

    def _cell(self, table: Table, name: str) -> Formula:
        about = table.about(name)
        cell = op.Register(name=self.row, path=(literal(name),))
        return Formula(cell, about.kind, may_be_blank=about.has_blanks, is_looked_up=about.is_looked_up)

    def _named(self, node: Node) -> Formula:
        """A column, or else a register, a field of a record, or a text in the wrong kind of quotes."""
        out, owner = self.out, node.text("table")
        register = out.name(owner or node.name)
        known = out.scope.registers.get(register)
        if owner and known and not known.is_table and not (self.table and owner.lower() in self.table.names):
            return self._held(out.part(op.Register(name=register), literal(node.name)))
        if self.table and isinstance(node, exp.Column) and (name := self.table.find(node.name)):
            if owner and owner.lower() not in self.table.names:
                raise Objection(f"{owner} is not in this query's FROM")
            return self._cell(self.table, name)
        if not owner and (known or isinstance(node, exp.Placeholder)):
            return self._held(out.read(register))
        if isinstance(node, exp.Column) and node.this.quoted and _is_compared_with(node):
            return Formula(out.quoted(node.name), "text")
        if not self.table or (out.read(node.name) != op.Register(name=node.name)):
            return self._held(out.read(out.name(node.name)))
        return self._cell(self.table, self.table.column(node.name, out.line))

    def _held(self, value: op.Expr) -> Formula:
        return Formula(value, column_of(self.out.scope.known(value)).kind)

    def _calculated(self, operator: op.Operator, left: Formula, right: Formula) -> Formula:
        if operator == "-" and right.kind == "date":
            return worked_out(call("days_between", right.value, left.value), "number", left, right)
        if operator in "+-" and left.kind == "date":
            return functions.later(left, right, "day", operator == "-")
        if operator in "*/" and right.value == literal(1):  # SQL's way to ask for decimals
            return left
        left, right = (_or_zero(left) if operator == "+" else left), (_or_zero(right) if operator in "+-" else right)
        return worked_out(op.Binary(operator=operator, left=left.value, right=right.value), "number", left, right)

    def _compared(self, node: Node) -> op.Expr:
        match node:
            case exp.And() | exp.Or():
                operator: op.Operator = "and" if isinstance(node, exp.And) else "or"
                return both(self.test(node.this), self.test(node.expression), operator=operator)
            case exp.Not():
                return denied(self.test(node.this))
            case exp.Is() | exp.EQ() | exp.NEQ():
                same = self._equal(node.this, node.expression)
                return denied(same) if isinstance(node, exp.NEQ) or node.args.get("negate") else same
            case exp.In() if node.expressions:
                return both(*(self._equal(node.this, each) for each in node.expressions), operator="or")
            case exp.In() if among := node.args.get("field"):
                return op.Binary(operator="in", left=self.value(node.this).value, right=self.value(among).value)
            case exp.Between():
                allow_only(node, "this", "low", "high")
                low, high = (self.value(node.args[end]) for end in ("low", "high"))
                return _ordered(self.value(node.this), (">=", low), ("<=", high))
            case exp.LT() | exp.LTE() | exp.GT() | exp.GTE():
                return _ordered(self.value(node.this), (_ORDERINGS[type(node)], self.value(node.expression)))
            case exp.Like() | exp.ILike():
                fits = op.Binary(
                    operator="like", left=self.value(node.this).value, right=self._pattern(node.expression)
                )
                return denied(fits) if node.args.get("negate") else fits
        raise unsupported(node)

    def _equal(self, one: Node, other: Node) -> op.Expr:
        left, right = self.value(one), self.value(other)
        if left.value == right.value and (name := self.out.name(other.name)) in self.out.scope.registers:
            right = self._held(op.Register(name=name))  # Driver = driver
        if right.value == _BLANK:
            return both(*map(is_blank, (*left.needs, left.value)), operator="or")
        written = right.value.value if isinstance(right.value, op.Constant) else None
        by_value = {left.kind, right.kind} & {"number", "date", "yes/no"} or isinstance(written, (int, float))
        is_exact = by_value or "*" in str(written) or self.out.line.says_exactly
        same = op.Binary(operator="==" if is_exact else "like", left=left.value, right=right.value)
        return both(*(denied(is_blank(each)) for each in (*left.needs, *right.needs)), same)

    def _pattern(self, node: Node) -> op.Expr:
        if isinstance(node, exp.DPipe):
            return self.out.text([self._pattern(node.this), self._pattern(node.expression)])
        if node.is_string and "*" in node.name:
            raise Objection("use contains() to look for a star")
        return literal(node.name.replace("%", "*")) if node.is_string else self.value(node).value


def _is_compared_with(node: Node) -> bool:
    return isinstance(node.parent, (exp.EQ, exp.NEQ, exp.In, exp.Like)) and node is not node.parent.this


def _ordered(left: Formula, *bounds: tuple[op.Operator, Formula]) -> op.Expr:
    needs = worked_out(left.value, "yes/no", left, *(bound for _, bound in bounds)).needs
    tests = (op.Binary(operator=operator, left=left.value, right=bound.value) for operator, bound in bounds)
    return both(*(denied(is_blank(each)) for each in needs), *tests)


def _or_zero(term: Formula) -> Formula:
    """A blank adds nothing, as in a spreadsheet. That of a row with no partner is unknown, and not nothing."""
    if not term.may_be_blank or term.is_looked_up:
        return term
    return Formula(both(term.value, literal(0), operator="or"), "number", term.needs)


def _as_case(node: Node) -> Node:
    """IF, IIF and COALESCE as the CASE that they stand for."""
    name, args = function_of(node), node.expressions
    if isinstance(node, exp.If):
        return exp.Case(ifs=[node], default=node.args.get("false"))
    if name == "iif" and len(args) == 3:
        return exp.Case(ifs=[exp.If(this=args[0], true=args[1])], default=args[2])
    if name in _OTHERWISE and args[1:]:
        filled = (exp.If(this=exp.NEQ(this=each, expression=exp.Null()), true=each) for each in args[:-1])
        return exp.Case(ifs=[*filled], default=args[-1])
    if name == "nullif" and len(args) == 2:
        return exp.Case(ifs=[exp.If(this=exp.EQ(this=args[0], expression=args[1]), true=exp.Null())], default=args[0])
    return node
