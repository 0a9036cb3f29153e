"""Calls in the model's Python: any tool by its name, `infer`, and the Python habits that mean what a tool does."""

import ast
import string
from collections.abc import Callable, Mapping

from ss.decoder import refusals
from ss.decoder.pieces import key, stems, words_of
from ss.decoder.refusals import Objection
from ss.decoder.shortlist import described_as
from ss.decoder.taught import is_new
from ss.decoder.translate.expressions import ValueTranslator, denied, literal, shifted
from ss.decoder.translate.formats import pattern_of
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import canonical
from ss.lang.effects import Signature

_TOOLS = {
    "len": "length", "sorted": "sort", "set": "unique", "mean": "average", "strip": "trim", "splitlines": "lines",
    "input": "ask", "sleep": "wait", "listdir": "list_files", "abs": "absolute", "reversed": "reverse",
    "zfill": "pad",
}  # fmt: skip
_PARAMETERS = {"reverse": "descending", "key": "by", "ndigits": "digits", "sep": "separator"}
_SHAPES: dict[str, op.Shape] = {
    "str": op.PlainShape(shape="text"),
    "text": op.PlainShape(shape="text"),
    "number": op.NumberShape(),
    "bool": op.PlainShape(shape="yes/no"),
    "date": op.PlainShape(shape="date"),
    "int": op.NumberShape(),
    "float": op.NumberShape(),
    "list": op.ListShape(),
}


class CallTranslator(ValueTranslator):
    def call(self, node: ast.Call) -> op.Expr:
        name, args, named = ast.unparse(node.func), node.args, {each.arg or "": each.value for each in node.keywords}
        self._decline(name, args)
        if isinstance(node.func, ast.Attribute) and not self._tool(name):  # text.upper()
            name = node.func.attr
            if name == "format" and isinstance(form := node.func.value, ast.Constant):
                return self._formatted(str(form.value), args)
            args = [*args, node.func.value] if name == "join" else [node.func.value, *args]
            if name == "count" and len(args) == 2:
                return self.tool("get", self.tool("count", self.value(args[0])), self.value(args[1]), literal(0))
        tool = self._tool(name)
        if (tool is None or tool.is_standard) and (idiom := self._idiom(name, args, named)):
            return idiom
        if not (tool := tool or self.line.scope.tools.get(_TOOLS.get(name, ""))):
            raise Objection(f"there is no function {name}", refusals.no_tool(" ".join(words_of(name))))
        return self._use(tool, args, named)

    def _tool(self, name: str) -> Signature | None:
        """A new standard tool takes no name from another, as `find` would from `notes.find`, unless it has a `%`."""
        tools = self.line.scope.tools
        older = {each: tool for each, tool in tools.items() if not is_new(tool) or each in self.line.tools}
        return _find(name, older) or (None if "." in name else _find(name, tools))

    def _formatted(self, form: str, args: list[ast.expr]) -> op.Expr:
        parts, values = list[str | op.Expr](), [*map(self.value, args)]
        for text, name, spec, _ in string.Formatter().parse(form):
            if name or (name == "" and not values):
                raise Objection("it is not valid code")
            parts += [text] if name is None else [text, self.formatted(values.pop(0), spec) if spec else values.pop(0)]
        if values:
            raise Objection("it is not valid code")
        return self.text(parts)

    def _decline(self, name: str, args: list[ast.expr]) -> None:
        """The prompt's ways to say that a line has no reading."""
        about = " ".join(str(each.value) for each in args if isinstance(each, ast.Constant))
        ways: dict[str, Callable[[], refusals.Unclear]] = {
            "unclear": lambda: refusals.vague(about),
            "no_tool": lambda: refusals.no_tool(about),
            "judgement": lambda: refusals.needs_infer(self.line),
        }
        if name == "judgement" and self.line.infers:
            raise Objection("the order says infer, so call infer")
        if name == "judgement" and self.line.tools:
            raise Objection(f"the order says to call {self.line.tools[0]}")
        if name == "no_tool" and (able := described_as(about, self.line.scope.tools.values())):
            raise Objection(f"{able.name} does that")
        if name in ways:
            raise ways[name]()

    def _idiom(self, name: str, args: list[ast.expr], named: dict[str, ast.expr]) -> op.Expr | None:
        match name, args:
            case "infer", _:
                return self._infer(args, named)
            case "range", [_, *_] if "range" not in self.line.tools:
                return self._range(*map(self.index, args[:3]))
            case "inclusive" | "exclusive", [first, last]:
                return self._counting(self.index(first), self.index(last), name == "inclusive")
            case "float" | "list", [only]:
                return self.value(only)
            case "int", [only] if self.scope.known(value := self.value(only)).kind == "text":
                return self.tool("number", value)
            case "any" | "all", [
                ast.GeneratorExp(generators=[loop], elt=test) | ast.ListComp(generators=[loop], elt=test)
            ]:
                tests = [*loop.ifs, test if name == "any" else ast.UnaryOp(ast.Not(), test)]
                count = self.tool("length", self.where(self.value(loop.iter), ast.unparse(loop.target), tests))
                none = op.Binary(operator="==", left=count, right=literal(0))
                return denied(none) if name == "any" else none
            case "startswith" | "endswith", [text, piece]:
                parts: list[str | op.Expr] = [self.value(piece), "*"]
                pattern = self.text(parts if name == "startswith" else parts[::-1])
                return op.Binary(operator="like", left=self.value(text), right=pattern)
            case "format" | "strftime", [value, ast.Constant(str(spec))] if pattern_of(spec):
                return self.formatted(self.value(value), spec)
            case "write", [path, text] if ast.unparse(path).lower().rstrip("'\"").endswith(".docx"):
                return self.tool("report", self.value(path), op.ListOf(items=op.items_of(self.value(text))))
            case "str", [only]:
                return self.text([self.value(only)])
            case "print" | "log" | "alert", [_, _, *_]:
                return self.tool(name, self.text([part for each in args for part in (" ", self.value(each))][1:]))
            case "print", [only]:
                return self.tool(name, self.value(only))
            case "min" | "max", [rows] if "key" in named:  # Python gives the record, and the tool its field
                order = {"by": named["key"], "reverse": ast.Constant(name == "max")}
                return self.tool("first", self.call(_calling("sort", rows, order)))
            case "min" | "max" | "sum" | "average", [_, ast.Constant(str())]:  # a list and its field
                return None
            case "min" | "max" | "sum" | "average", [_, _, *_]:
                return self.tool(name, op.ListOf(items=tuple(map(self.value, args))))
        return None

    def _use(self, tool: Signature, args: list[ast.expr], named: dict[str, ast.expr]) -> op.CallExpr:
        params = {key(param.name): param.name for param in tool.params}
        given = {params.get(key(name)) or params.get(_PARAMETERS.get(name, ""), name): at for name, at in named.items()}
        free = [p.name for p in sorted(tool.params, key=lambda p: not p.required) if p.name not in given]
        extra, given = args[len(free) :], dict(zip(free, args, strict=False)) | given
        required = {param.name for param in tool.params if param.required}
        for name in [name for name, each in given.items() if isinstance(each, ast.Constant) and each.value is ...]:
            if name in required:
                raise refusals.incomplete(tool, name)
            del given[name]
        values = {name: self.value(_field_of(each)) for name, each in given.items()}
        match values.get("list"):  # the sum of a column has one spelling
            case op.CallExpr(tool="column", args=(rows, field)) if "by" in params and tool.returns != "list":
                values = {"by": field} | values | {"list": rows}
            case op.Register() as record if "by" in values and self.scope.known(record).kind == "record":
                values["list"] = self.part(record, values.pop("by"))  # the list in one of its fields
        for param in (each for each in tool.params if each.name in values and each.field_of in values):
            rows, names = values[param.field_of], values[param.name]
            spelled = tuple(self.field(rows, name) for name in op.items_of(names))
            values[param.name] = op.ListOf(items=spelled) if isinstance(names, op.ListOf) else spelled[0]
        return canonical(
            op.CallExpr(tool=tool.name, args=tuple(map(self.value, extra)), named=tuple(values.items())),
            self.scope.tools,
        )

    def _counting(self, first: op.Expr, last: op.Expr, inclusive: bool) -> op.Expr:
        """The prompt's ranges, which spare the model all arithmetic. Between plain numbers they may count down."""
        match first, last:
            case op.Constant(value=int(high)), op.Constant(value=int(low)) if high > low:
                return self._range(first, shifted(last, -inclusive), literal(-1))
        return self.tool("range", first, last if inclusive else shifted(last, -1))

    def _range(self, first: op.Expr, stop: op.Expr | None = None, step: op.Expr | None = None) -> op.Expr:
        first, stop = (first, stop) if stop else (literal(0), first)
        if step == literal(-1):
            rising = self.tool("range", shifted(stop, 1), first)
            return op.CallExpr(tool="sort", args=(rising,), named=(("descending", literal(True)),))
        if step not in (None, literal(1)):
            raise Objection("range can only step by 1", refusals.no_tool("counting in larger steps"))
        return self.tool("range", first, shifted(stop, -1))

    def _infer(self, args: list[ast.expr], named: dict[str, ast.expr]) -> op.InferExpr:
        """Further arguments are what the prompt speaks of: the model that answers sees nothing else."""
        if not (args := [*filter(None, [named.pop("prompt", None)]), *args]) or named.keys() - _SETTINGS:
            raise Objection("infer takes a prompt, variables and returns=")
        parts: list[str | op.Expr] = [prompt := self.value(args[0])]
        settings = {name: self.value(named[name]) for name in op.INFER_SETTINGS if name in named}
        for each in args[1:]:
            value = self.value(each)
            if (rows := self.scope.known(value)).is_table and {*map(key, dict(rows.row.fields))} == {"text", "answer"}:
                settings.setdefault("examples", value)
            elif value not in op.walk(prompt):
                parts += [f"\n\nThis is the {' '.join(words_of(ast.unparse(each)))}:\n", value]
        wanted = named.get("returns")
        shape = None if wanted is None or self._only_describes(wanted, args[0]) else self._shape(wanted)
        return op.InferExpr(
            prompt=self.text(parts) if parts[1:] else prompt,
            shape=None if shape == _SHAPES["str"] else shape,
            confidence="confidence" in named and self.value(named["confidence"]) == literal(True),
        ).but(**settings)

    def _shape(self, node: ast.expr) -> op.Shape:
        if isinstance(node, ast.Name) and node.id not in _SHAPES and self.name(node.id) in self.scope.registers:
            return op.HeldChoiceShape(source=op.Register(name=self.name(node.id)))
        return _shape(node)

    def _only_describes(self, wanted: ast.expr, prompt: ast.expr) -> bool:
        """As returns="name" does: it is no shape, and holds no word of the line that the prompt lacks."""
        if not isinstance(wanted, ast.Constant) or not isinstance(wanted.value, str) or wanted.value in _SHAPES:
            return False
        return stems(wanted.value) & self.line.stems <= stems(ast.unparse(prompt))


_SETTINGS = {"returns", "confidence", *op.INFER_SETTINGS}


def _find(name: str, tools: Mapping[str, Signature]) -> Signature | None:
    if name in tools:
        return tools[name]
    alike = [tool for each, tool in tools.items() if key(each) == key(name)]
    alike = alike or [tool for each, tool in tools.items() if key(each.rpartition(".")[2]) == key(name)]
    return alike[0] if len(alike) == 1 else None


def _calling(name: str, first: ast.expr, named: dict[str, ast.expr]) -> ast.Call:
    return ast.Call(ast.Name(name), [first], [ast.keyword(*each) for each in named.items()])


def _field_of(node: ast.expr) -> ast.expr:
    """`key=lambda row: row.date` names a field."""
    match node:
        case ast.Lambda(body=ast.Attribute(value=ast.Name(), attr=name)):
            return ast.Constant(name)
        case ast.Lambda(body=ast.Subscript(value=ast.Name(), slice=ast.Constant() as field)):
            return field
    return node


def _shape(node: ast.expr) -> op.Shape:
    match node:
        case ast.Name(id=name) | ast.Constant(str(name)) if name in _SHAPES:
            return _SHAPES[name]
        case ast.Subscript(value=ast.Name(id="list"), slice=item) | ast.List(elts=[ast.Name() | ast.Dict() as item]):
            return op.ListShape(of=_shape(item))
        case ast.Call(func=ast.Name(id="between"), args=[ast.Constant(int(low)), ast.Constant(int(high))]):
            return op.NumberShape(between=(low, high))
        case ast.List() | ast.Tuple() if all(isinstance(each, ast.Constant) for each in node.elts):
            options = tuple(map(ast.literal_eval, node.elts))
            return _SHAPES["bool"] if options == ("yes", "no") else op.ChoiceShape(options=options)
        case ast.Dict() if all(isinstance(each, ast.Constant) for each in node.keys):
            names = (str(ast.literal_eval(each)) for each in node.keys if each)
            return op.RecordShape(fields=tuple(zip(names, map(_shape, node.values), strict=True)))
    raise Objection("returns must be bool, float, date, list, between(1, 5), a list of choices or a dict of these")
