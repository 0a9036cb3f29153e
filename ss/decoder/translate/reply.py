"""A model's reply becomes opcodes. It is exact lines, or the Python and SQL that the prompt teaches, and is not run."""

import ast
import copy
import re
import textwrap
import warnings

from ss.decoder import refusals
from ss.decoder.line import LooseLine
from ss.decoder.pieces import Piece, key
from ss.decoder.refusals import Objection, Reading, Unclear
from ss.decoder.scope import RESULT
from ss.decoder.translate.calls import CallTranslator
from ss.decoder.translate.expressions import END, literal, shifted
from ss.decoder.translate.results import keeping_names
from ss.decoder.translate.triggers import with_cron, with_its_input
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import canonical
from ss.lang.compiler.blocks import depth_of
from ss.lang.diagnostics import Problem, shorten
from ss.lang.syntax import printer
from ss.lang.syntax.parser import parse
from ss.lang.syntax.statements import split

_LONGEST = 20_000  # characters beyond the line's own
_STILL_OPEN = "__open__"  # stands for the body of a block that the line only opens
_EARLIER = "__earlier__"  # and for the part of the block above a line that goes on with it
_SQL = "__sql__"  # stands for a statement of SQL among the Python
_STARTS_SQL = (
    r"(?i:\(?SELECT\s|WITH \w+ AS|(?:UN)?PIVOT \w|UPDATE \S+ (?:\w+ )?SET|DELETE FROM|INSERT INTO"
    r"|(?:ALTER|CREATE) TABLE|COPY [\w(])"
)
SQL = re.compile(
    rf"""(?m)^(?P<indent> *)(?:\$?(?P<into>\w+) *= *)?(?P<sql>{_STARTS_SQL}(?:'[^']*'|"[^"]*"|[^;'"#])*)(?:;[ \t]*)?"""
)
_SIGILS = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\$(?=\w)|(?<![\w)\]])%(?=\w+\()|\b(from)(?==)""")
_HEADERS = (
    (r"^( *)else if\b", r"\1elif"),
    (r"^( *)until (.*):$", r"\1while not (\2):"),
    (r"^( *)unless (.*):$", r"\1if not (\2):"),
    (r":\s+(pass|\.\.\.)\Z", ":"),  # a body that is left to the lines below
)
_INPUTS: dict[str, op.InputType] = {
    "str": "text", "int": "number", "float": "number", "bool": "yes/no", "list": "json", "dict": "json", "file": "file",
}  # fmt: skip


def opcodes_of(code: str, line: LooseLine, shortened: dict[str, Piece]) -> Reading:
    """Translate a reply. Raises Objection if it is no reading, and Unclear if it says that the line has none."""
    code = with_cron(textwrap.dedent(code).strip())
    if len(code) > _LONGEST + len(line.source):
        raise Objection("it is far longer than the order")
    try:
        made = _exact(code) or _StatementTranslator(line, shortened).of(_python(code))
        reading = _exact("\n".join(map(printer.line, canonical(made, line.scope.tools))))
    except Unclear:
        raise
    except Problem as problem:
        raise Objection(problem.diagnostic.title.rstrip(".")) from None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Objection("it is not valid code") from None
    if line.follows_if and made[1:] and made[0].op in ("ELIF", "ELSE") and not depth_of(made):
        reading += (END,)
    if not made:
        raise refusals.remark() if code else refusals.vague("")
    if not reading:
        raise Objection("it is not valid code")
    return keeping_names(with_its_input(reading, line), line)


def _exact(code: str) -> Reading:
    parsed = [None if each.problem else parse(each.span.source) for each in split(code, "")]
    return tuple(filter(None, parsed)) if all(parsed) else ()


def _python(code: str) -> list[ast.stmt]:
    """A part of a block is made whole, so that Python's parser takes it."""
    code = SQL.sub(
        lambda found: f"{found['indent']}{_SQL}({found['sql'].strip()!r}, {found['into']!r})\n", code
    ).strip()
    code = _SIGILS.sub(lambda found: found[1] or (found[2] and "from_") or "", code)
    for habit, python in _HEADERS:
        code = re.sub(habit, python, code, flags=re.MULTILINE)
    last = code.rpartition("\n")[2]
    if last.endswith(":"):
        code += f"\n{last[: -len(last.lstrip())]}    {_STILL_OPEN}"
    if re.match(r"el(if|se)\b", code):
        code = f"if {_EARLIER}: pass\n{code}"
    elif re.match(r"except\b", code):
        code = f"try: {_EARLIER}\n{code}"
    elif last == "try:":
        code += "\nfinally: pass"
    with warnings.catch_warnings(action="ignore"):  # about a backslash in a Windows path
        return ast.parse(code).body


def _is(node: ast.AST, marker: str) -> bool:
    return ast.unparse(node) == marker


class _StatementTranslator(CallTranslator):
    def of(self, statements: list[ast.stmt]) -> Reading:
        self._last = getattr(statements[-1], "value", None) if statements else None
        self._body(statements)
        return tuple(self.opcodes)

    def _body(self, statements: list[ast.stmt]) -> None:
        for each in statements:
            self._statement(_as_if(each))

    def _close(self, block: ast.stmt) -> None:
        if not any(isinstance(each, ast.Name) and each.id in (_STILL_OPEN, _EARLIER) for each in ast.walk(block)):
            self.emit(END)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                self._assign(node.targets, node.value)
            case ast.AnnAssign(value=ast.expr() as value):
                self._assign([node.target], value)
            case ast.AugAssign():
                self._assign([node.target], ast.BinOp(node.target, node.op, node.value))
            case ast.Expr():
                self._act(node.value)
            case ast.If():
                self._if(node)
                self._close(node)
            case ast.While(orelse=[]):
                self.emit(op.Conditional(op="WHILE", condition=self.repeated(node.test)))
                self._body(node.body)
                self._close(node)
            case ast.For(target=ast.Name(id=name), orelse=[]):
                self.emit(op.ForEach(items=self.value(node.iter), name=self._loop_name(name)))
                self._body(node.body)
                self._close(node)
            case ast.For(target=ast.Tuple(elts=[ast.Name(id=first), ast.Name(id=second)]), orelse=[]):
                self._pairs(node.iter, self.name(first), self.name(second))
                self._body(node.body)
                self._close(node)
            case ast.Try(handlers=[] | [_], orelse=[]):
                self._try(node)
                self._close(node)
            case ast.FunctionDef():
                self._def(node)
                self._close(node)
            case ast.Return():
                self.emit(op.Return(value=self.value(node.value) if node.value else None))
            case ast.Raise(exc=ast.Call(args=[message])):
                self.emit(op.store(self.tool("fail", self.value(message)), None))
            case ast.Break() | ast.Continue():
                self.emit(op.Keyword(op="BREAK" if isinstance(node, ast.Break) else "CONTINUE"))
            case ast.Pass():
                pass
            case _:
                raise Objection(f"`{shorten(ast.unparse(node).splitlines()[0])}` cannot be used here")

    def _pairs(self, source: ast.expr, first: str, second: str) -> None:
        """Open a loop over `enumerate(items)` or `record.items()`."""
        one = op.Register(name=first)
        match source:
            case ast.Call(func=ast.Name(id="enumerate"), args=[items, *start]):
                given = [*start, *(each.value for each in source.keywords)]
                self.emit(op.store(shifted(self.value(given[0]) if given else literal(0), -1), one))
                self.emit(op.ForEach(name=second, items=self.value(items)), op.store(shifted(one, 1), one))
            case ast.Call(func=ast.Attribute(attr="items", value=record), args=[]):
                held = self.kept(self.value(record), "part")
                self.emit(op.ForEach(name=first, items=self.tool("keys", held)))
                self.emit(op.store(self.part(held, one), op.Register(name=second)))
            case _:
                raise Objection("a loop takes one item at a time")

    def _loop_name(self, written: str) -> str:
        return self.fresh("turn") if written == "_" else self.name(written)

    def _assign(self, targets: list[ast.expr], node: ast.expr) -> None:
        match targets, node:
            case [ast.Tuple(elts=places)], ast.Tuple(elts=nodes) if len(places) == len(nodes):
                self._assign_together(places, nodes)
            case [ast.Name(id=name)], ast.Call(func=ast.Name(id="program_input")):
                kind = _INPUTS.get(ast.unparse(node.args[0])) if node.args else None
                default = next((self.value(each.value) for each in node.keywords), None)
                self.emit(op.Input(name=self.name(name), type=kind, default=default))
            case [ast.Name(id=name)], ast.Call(func=ast.Name(id="import_tools"), args=[ast.Constant(str(source))]):
                self.emit(op.Import(name=name, source=source))
            case [ast.Name(id=name)], ast.ListComp(generators=[loop]) if self.name(name) not in self.scope.registers:
                if (value := self.gather(node.elt, loop, self.name(name))) != self._target(targets[0]):
                    self.emit(op.store(value, self._target(targets[0])))
            case _:
                value = self.value(node)
                for target in map(self._target, targets):
                    self.emit(op.store(value, target))
                    value = value if isinstance(value, op.Constant) else target

    def _assign_together(self, places: list[ast.expr], nodes: list[ast.expr]) -> None:
        """As in `a, b = b, a`: every value is taken before any is changed."""
        targets, values = [*map(self._target, places)], [*map(self.value, nodes)]
        for at, value in enumerate(values):
            if {each.name for each in targets[:at]} & set(op.registers_read(value)):
                values[at] = held = op.Register(name=self.fresh("held"))
                self.emit(op.store(value, held))
        self.emit(*map(op.store, values, targets))

    def _target(self, node: ast.expr) -> op.Register:
        if isinstance(node, ast.Name):
            return op.Register(name=self.name(node.id))
        if not isinstance(target := self.value(node), op.Register):
            raise Objection(f"`{shorten(ast.unparse(node))}` cannot be given a value")
        return target

    def _act(self, node: ast.expr) -> None:
        match node:
            case ast.Name(id="end"):
                self.emit(END)
            case ast.Name() if node.id in (_STILL_OPEN, _EARLIER):
                pass
            case ast.Call(func=ast.Name(id=name), args=[ast.Constant(str(sql)), ast.Constant(into)]) if name == _SQL:
                from ss.decoder.translate.sql.statements import translate

                translate(self, sql, str(into or ""), is_last=node is self._last)
            case ast.Call(func=ast.Name(id="exit" | "quit" | "halt") | ast.Attribute(attr="exit"), args=[]):
                self.emit(op.Keyword(op="HALT"))
            case ast.Call(func=ast.Name(id="program_output"), args=[value]):
                file = next((self.value(each.value) for each in node.keywords if each.arg == "file"), None)
                self.emit(op.Output(value=self._target(value), file=file, as_json=bool(node.keywords) and not file))
            case ast.Call(func=ast.Attribute(attr="sort" | "reverse", value=items)):
                self.emit(op.store(self.value(node), self._target(items)))
            case ast.Call(func=ast.Attribute(attr="extend", value=items), args=[more]):
                self._assign([items], ast.BinOp(items, ast.Add(), more))
            case ast.Constant() | ast.Name() | ast.Compare() | ast.BoolOp():
                raise Objection("it does nothing")
            case _:
                result = self.value(node)
                self.emit(op.store(result, op.Register(name=RESULT) if self._is_for_later(result) else None))

    def _is_for_later(self, value: op.Expr) -> bool:
        """A result with no name is kept for a later "it", unless the line is written as a mere call."""
        if isinstance(value, op.CallExpr) and (tool := self.scope.tools.get(value.tool)):
            return bool(tool.returns) and tool.is_standard and tool.name not in self.line.tools
        return True

    def _if(self, node: ast.If, goes_on: bool = False) -> None:
        if not _is(node.test, _EARLIER):
            test = self.repeated(node.test) if goes_on else self.value(node.test)
            self.emit(op.Conditional(op="ELIF" if goes_on else "IF", condition=test))
            self._body(node.body)
        match node.orelse:
            case [ast.If(col_offset=column) as arm] if column == getattr(node, "col_offset", None):
                self._if(arm, goes_on=True)
            case [_, *_]:
                self.emit(op.Keyword(op="ELSE"))
                self._body(node.orelse)

    def _try(self, node: ast.Try) -> None:
        if not _is(node.body[0], _EARLIER):
            self.emit(op.Keyword(op="TRY"))
            self._body(node.body)
        for handler in node.handlers:
            said = handler.name and key(handler.name) in map(key, (piece.text for piece in self.line.pieces))
            used = any(_is(each, handler.name or "") for each in ast.walk(handler) if isinstance(each, ast.Name))
            self.emit(op.OnError(name=handler.name if said or used else None))
            self._body(handler.body)

    def _def(self, node: ast.FunctionDef) -> None:
        names, given = [each.arg for each in node.args.args], [*map(self.value, node.args.defaults)]
        defaults: list[op.Expr | None] = [*[None] * (len(names) - len(given)), *given]
        parameters = (op.Parameter(name=name, default=default) for name, default in zip(names, defaults, strict=True))
        self.emit(op.Def(name=node.name, parameters=tuple(parameters)))
        self._body(node.body)


def _as_if(node: ast.stmt) -> ast.stmt:
    """`x = a if test else b` as an `if` with two arms."""
    match node:
        case ast.Assign(value=ast.IfExp() as choice) | ast.Return(value=ast.IfExp() as choice):
            arms: list[ast.stmt] = [copy.copy(node), copy.copy(node)]
            for arm, value in zip(arms, (choice.body, choice.orelse), strict=True):
                arm.__dict__["value"] = value
        case ast.Expr(value=ast.Call(args=[ast.IfExp() as choice]) as call):
            arms = [ast.Expr(ast.Call(call.func, [value], call.keywords)) for value in (choice.body, choice.orelse)]
        case _:
            return node
    return ast.If(choice.test, arms[:1], arms[1:])
