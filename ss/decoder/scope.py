"""What a loose line can refer to: the tools, the registers set before it, the last result and the open blocks."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ss.decoder.known import ANY, Known, either, list_of, of_kind, of_shape, of_value
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.blocks import ARMS, OPENERS, Arm, Block
from ss.lang.compiler.checks import is_append
from ss.lang.compiler.json_schema import fields
from ss.lang.compiler.program import Line
from ss.lang.compiler.schemas import kind_of, result_schema
from ss.lang.diagnostics import Problem, Span
from ss.lang.effects import Signature, UseTool, by_keyword
from ss.lang.values import Value

Peek = Callable[[UseTool], Known]  # what a tool that only reads this computer's files would give today


@dataclass(slots=True)
class Scope:
    tools: Mapping[str, Signature]
    peek: Peek | None = None
    top_level: Mapping[str, Known] = field(default_factory=dict)  # a skill sees these, even if they are set below it
    registers: dict[str, Known] = field(default_factory=dict)
    last: str | None = None  # what "it" means
    blocks: list[Block] = field(default_factory=list)  # the open ones, outermost first, without their bodies
    unread: str = ""  # the earlier lines that have no reading, which may set names and open blocks
    written: dict[str, Known] = field(default_factory=dict)  # what the program has saved, by path
    _outside: tuple[dict[str, Known], str | None] | None = None

    def copy(self) -> "Scope":
        return replace(self, registers=dict(self.registers), blocks=list(self.blocks), written=dict(self.written))

    def advance(self, line: Line) -> None:
        """Move past one opcode."""
        opcode = line.opcode
        if isinstance(opcode, op.Def):
            self._outside = self.registers, self.last
            self.registers = {**self.top_level, **self.registers, **{each.name: ANY for each in opcode.parameters}}
            self.last = opcode.parameters[0].name if len(opcode.parameters) == 1 else None
        else:
            self._remember(opcode)
        if opcode.op in OPENERS:
            self.blocks.append(Block([Arm(line)]))
        elif opcode.op in ARMS and self.blocks:
            self.blocks[-1] = Block([self.blocks[-1].arms[0], Arm(line)])
        elif opcode.op == "END" and self.blocks:
            self._leave(self.blocks.pop().header.opcode)

    def _leave(self, header: op.Opcode) -> None:
        if isinstance(header, op.Def) and self._outside:
            self.registers, self.last = dict(self._outside[0]), self._outside[1]
        elif isinstance(header, op.ForEach) and isinstance(header.items, op.Register):
            row, last = self.registers.get(header.name, ANY), self.last
            if row.fields and self.known(header.items).row.fields:  # the loop may keep the fields that it has added
                self._change(header.items, lambda old: either(old, list_of([row])))
                self.last = last

    def within(self, opcode: op.Opcode) -> "Scope":
        """This scope with the item of each `where` in the opcode."""
        inside = self.copy()
        for node in (node for node in op.walk(opcode) if isinstance(node, op.Where)):
            inside.registers[node.name] = inside.known(node.items).row
        return inside

    def reopen_if(self) -> None:
        """Go back inside the one-line `if` that has just been passed."""
        self.blocks.append(Block([Arm(Line(Span("", 0), op.Conditional(op="IF", condition=op.Constant(value=True))))]))

    def _remember(self, opcode: op.Opcode) -> None:
        if name := op.register_set(opcode):
            now, before = self._value_set(opcode), self.registers.pop(name, None)
            perhaps = self.blocks and not isinstance(opcode, op.ForEach)  # the block may not run
            self.registers[name], self.last = either(before, now) if before and perhaps else now, name
        elif isinstance(opcode, (op.Assign, op.Call, op.Infer)) and opcode.target:
            self._change(opcode.target, lambda _: self._value_set(opcode))
        elif len(read := set(op.registers_read(opcode))) == 1:
            self.last = read.pop()
        if isinstance(opcode, op.Call) and (tool := self.tools.get(opcode.tool)):
            with suppress(Problem):  # the checks report a call that does not fit
                self._follow(tool, bind(opcode, tool))

    def _follow(self, tool: Signature, given: dict[str, op.Expr]) -> None:
        if is_append(tool) and isinstance(items := given["list"], op.Register):
            self._change(items, lambda old: either(old, list_of([self.known(given["item"])])))
        elif tool.access.content and (path := self.known(given.get(tool.access.through)).text):
            data = self.known(given.get(tool.access.content))
            self.written[path] = data if data.kind == "list" and data.row.fields else ANY

    def _change(self, target: op.Register, change: Callable[[Known], Known]) -> None:
        def changed(old: Known, path: tuple[op.Expr, ...]) -> Known:
            if not path:
                return change(old)
            if old.kind == "list":
                return either(old, list_of([changed(old.row, path[1:])]))
            if not (old.fields and (name := self.known(path[0]).text) and isinstance(path[0], op.Constant)):
                return Known(old.kind)
            name = old.spelling(name)
            return Known("record", tuple((dict(old.fields) | {name: changed(old.field(name), path[1:])}).items()))

        if target.name in self.registers:
            self.registers[target.name], self.last = changed(self.registers[target.name], target.path), target.name

    def _value_set(self, opcode: op.Opcode) -> Known:
        match opcode:
            case op.Assign():
                return self.known(opcode.value)
            case op.Call() | op.Infer():
                return self.known(opcode)
            case op.ForEach():
                return self.known(opcode.items).item or ANY
            case op.OnError():
                return of_value(dict.fromkeys(("message", "fix", "file", "line")))
            case op.Input(type="number" | "yes/no" as kind):
                return Known(kind)
            case op.Input(type="text" | None):
                return Known(text=self.known(opcode.default).text)
        return ANY

    def known(self, node: op.Node | None) -> Known:
        match node:
            case op.Constant():
                return of_value(node.value)
            case op.Template():
                return Known("text")
            case op.Binary(operator="+"):
                sides = self.known(node.left), self.known(node.right)
                return Known("number") if Known("number") in sides else either(*sides)
            case op.Binary(operator="-" | "*" | "/"):
                return Known("number")
            case op.Binary(operator="and" | "or"):
                return either(self.known(node.left), self.known(node.right))
            case op.Binary() | op.Not():
                return Known("yes/no")
            case op.Where():
                return Known("list", item=self.known(node.items).item or ANY)
            case op.ListOf():
                return list_of([*map(self.known, node.items)])
            case op.RecordOf():
                named = [
                    (str(key.value), self.known(each)) for key, each in node.fields if isinstance(key, op.Constant)
                ]
                return Known("record", tuple(named)) if len(named) == len(node.fields) else ANY
            case op.Register():
                found = self.registers.get(node.name, ANY)
                for step in node.path:
                    found = found.item or found.field(step.value if isinstance(step, op.Constant) else None)
                return found
            case op.Calling() if tool := self.tools.get(node.tool):
                with suppress(Problem):
                    return self._result(tool, bind(node, tool))
                return of_kind(tool.returns)
            case op.Inferring():
                answer = of_shape(node.shape)
                return (
                    Known("record", (("answer", answer), ("confidence", Known("number"))))
                    if node.confidence
                    else answer
                )
        return ANY

    def _result(self, tool: Signature, given: dict[str, op.Expr]) -> Known:
        if tool.is_standard and (schema := result_schema(tool.listed)):
            declared = fields(schema.get("items", schema)).items()
            record = Known("record", tuple((name, of_kind(kind_of(each, schema))) for name, each in declared))
            return list_of([record]) if "items" in schema else record
        if tool.pure and tool.returns in ("list", "any"):
            return of_value(self.trial(tool, given)).vague()
        if tool.access.reads == "files" and tool.returns == "list" and self.peek:
            written = {name: each.value for name, each in given.items() if isinstance(each, op.Constant)}
            texts = {name: text for name, each in given.items() if (text := self.known(each).text)}
            if (saved := self.written.get(texts.get(tool.access.through, ""))) is not None:
                return saved if saved.kind == "list" else of_kind("list")
            if len(arguments := dict[str, Value](written | texts)) == len(given):
                return self.peek(UseTool(tool, arguments))
        return of_kind(tool.returns)

    def trial(self, tool: Signature, given: Mapping[str, op.Expr]) -> Value:
        """What a pure tool gives for samples of its arguments. Raises Problem if it fails or a kind is not known."""
        samples = {name: self.known(each) for name, each in given.items()}
        if any(param.kind not in ("any", samples[param.name].kind) for param in tool.params if param.name in samples):
            raise Problem("An argument may be of another kind.")
        assert tool.pure
        return by_keyword(tool.pure.function)({name: each.sample() for name, each in samples.items()})
