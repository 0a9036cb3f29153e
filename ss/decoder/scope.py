"""What a loose line can refer to: the tools, the registers set before it, the last result and the open blocks."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ss.decoder.known import ANY, TABLE, Known, either, list_of, of_kind, of_shape, of_table, of_value
from ss.decoder.pieces import key
from ss.decoder.trial import Trial, as_table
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

RESULT = "it"  # the register for a result that the line does not name
UNNAMED = "result"  # what a model calls a table there

Peek = Callable[[UseTool], Known | None]  # what a tool that only reads this computer's files would give today


@dataclass(slots=True)
class Scope:
    tools: Mapping[str, Signature]
    peek: Peek | None = None
    top_level: Mapping[str, Known] = field(default_factory=dict)  # a skill sees these, even if they are set below it
    registers: dict[str, Known] = field(default_factory=dict)
    last: str | None = None  # what "it" means
    blocks: list[Block] = field(default_factory=list)  # the open ones, outermost first, without their bodies
    unread: str = ""  # the earlier lines that have no reading, which may set names and open blocks
    stale: frozenset[str] = frozenset()  # the registers that were last set before such a line
    written: dict[str, Known] = field(default_factory=dict)  # what the program has saved, by path
    tables: tuple[str, ...] = ()  # the registers that hold one. The last is the table in hand
    trial: Trial | None = None  # the real values, as they were before the open blocks
    from_cells: frozenset[str] = frozenset()  # the columns whose names are the user's data, as a pivot's are
    looked_up: frozenset[str] = frozenset()  # those in which a blank means that a row had no partner
    _made_on: Span | None = None  # the line that has just set RESULT
    _statement: tuple[op.Opcode, ...] = ()  # the opcodes since the last one outside any block
    _outside: tuple[dict[str, Known], str | None] | None = None

    @property
    def in_hand(self) -> str | None:
        """The table that a line means if it names none."""
        return next((name for name in reversed(self.tables) if name in self.registers), None)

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
            self._take_in_hand(line)
        if opcode.op in OPENERS:
            self.blocks.append(Block([Arm(line)]))
        elif opcode.op in ARMS and self.blocks:
            self.blocks[-1] = Block([self.blocks[-1].arms[0], Arm(line)])
        elif opcode.op == "END" and self.blocks:
            self._leave(self.blocks.pop().header, line)
        if self.trial:
            self._statement += (opcode,)
            if not self.blocks:
                self._run(self.trial)

    def _run(self, before: Trial) -> None:
        """Learn the real columns of the tables that the finished statement has made."""
        statement, self._statement = self._statement, ()
        self.trial = before.after(statement)
        tools = {node.tool for node in op.walk(statement) if isinstance(node, op.Calling)}
        for name, value in self.trial.values.items():
            if value is not before.values.get(name) and name in self.registers and (rows := as_table(value)):
                self.registers[name] = of_table(rows)
                self.tables = self.tables if name in self.tables else (*self.tables, name)
                source = next(iter(op.registers_read(statement[0])), "")
                new = rows[0].keys() - next(iter(as_table(before.values.get(source))), {}).keys()
                self.from_cells |= new if "pivot" in tools else set()
                self.looked_up |= new if "lookup" in tools else set()

    def _take_in_hand(self, line: Line) -> None:
        """A table that is set or changed is in hand. One that is only an answer, or a step of the work, is not."""
        opcode = line.opcode
        target = op.target_of(opcode)
        if isinstance(opcode, op.Call) and opcode.tool == "append" and opcode.args:
            target = opcode.args[0] if isinstance(opcode.args[0], op.Register) else None
        if isinstance(opcode, op.Call) and opcode.tool == "print" and self._made_on == line.span:
            self.tables = tuple(sorted(self.tables, key=lambda name: name != RESULT))
        elif target:
            self.stale -= {target.name}
            self._made_on = line.span if target.name == RESULT else None
            is_own = target.name in (RESULT, *self.tables) or key(target.name) in key(line.span.source or target.name)
            self.tables = tuple(name for name in self.tables if name != target.name)
            if is_own and self.registers.get(target.name, ANY).is_table:
                self.tables += (target.name,)

    def _leave(self, opening: Line, closing: Line) -> None:
        header = opening.opcode
        if isinstance(header, op.Def) and self._outside:
            self.registers, self.last = dict(self._outside[0]), self._outside[1]
        elif isinstance(header, op.ForEach) and isinstance(header.items, op.Register):
            row, last = self.registers.get(header.name, ANY), self.last
            if row.fields and self.known(header.items).row.fields:  # the loop may keep the fields that it has added
                self._change(header.items, lambda old: either(old, list_of([row])))
                self.last = last
            if header.updates and opening.span == closing.span:  # one line's work on a whole column
                self.registers.pop(header.name, None)
                self.last = name = header.items.name
                self.tables = tuple(sorted(self.tables, key=lambda each: each == name))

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
            is_item = isinstance(opcode, op.ForEach) or name in (
                op.register_set(b.header.opcode) for b in self.blocks[-1:]
            )
            perhaps = self.blocks and not is_item  # the block may not run
            self.registers[name], self.last = either(before, now) if before and perhaps else now, name
        elif isinstance(opcode, (op.Assign, op.Call, op.Infer)) and opcode.target:
            self._change(opcode.target, lambda _: self._value_set(opcode))
        elif isinstance(opcode, op.Trigger) and opcode.on == "mail" and opcode.into in self.registers:
            self.registers[opcode.into] = self.known(op.CallExpr(tool="read_mail"))
        elif len(read := set(op.registers_read(opcode))) == 1:
            self.last = read.pop()
        if isinstance(opcode, op.Call) and (tool := self.tools.get(opcode.tool)):
            with suppress(Problem):  # the checks report a call that does not fit
                self._follow(tool, bind(opcode, tool))

    def _follow(self, tool: Signature, given: dict[str, op.Expr]) -> None:
        if is_append(tool) and isinstance(items := given["list"], op.Register):
            self._change(items, lambda old: either(old, list_of([self.known(given["item"])])))
        elif tool.access.part in given:  # the workbook's other sheets stay as they are
            return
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
            return self._sampled(tool, given)
        if tool.access.asks_person and tool.returns == "list" and tool.params[0].kind == "list":  # the same rows
            return self.known(given.get(tool.params[0].name)).vague()
        rows = TABLE if tool.is_standard and tool.name == "read_table" else of_kind("list")
        if tool.access.reads == "files" and tool.returns == "list":
            written = {name: each.value for name, each in given.items() if isinstance(each, op.Constant)}
            texts = {name: text for name, each in given.items() if (text := self.known(each).text)}
            if (saved := self.written.get(texts.get(tool.access.through, ""))) is not None:
                return saved if saved.kind == "list" else rows
            if self.peek and len(arguments := dict[str, Value](written | texts)) == len(given):
                return self.peek(UseTool(tool, arguments)) or rows
            return rows
        return of_kind(tool.returns)

    def _sampled(self, tool: Signature, given: dict[str, op.Expr]) -> Known:
        """What a pure tool gives. Of a table, it may give one whose columns hang on the data."""
        source = self.known(given.get(tool.params[0].name)) if tool.params else ANY
        keeps_rows = source.is_table and tool.name != "column" and (tool.returns == "list" or "count" in given)
        try:
            one, other = (of_value(self.try_out(tool, given, variant)).vague() for variant in (1, 2))
        except Problem:
            if keeps_rows:
                return TABLE
            raise
        if keeps_rows and one.item is None:  # it picks among the rows
            return source
        return one if dict(one.row.fields).keys() == dict(other.row.fields).keys() else TABLE

    def try_out(self, tool: Signature, given: Mapping[str, op.Expr], variant: int = 1) -> Value:
        """What a pure tool gives for samples of its arguments. Raises Problem if it fails or a kind is not known."""
        samples = {name: self.known(each) for name, each in given.items()}
        if any(param.kind not in ("any", samples[param.name].kind) for param in tool.params if param.name in samples):
            raise Problem("An argument may be of another kind.")
        assert tool.pure
        written = {name: each.value for name, each in given.items() if isinstance(each, op.Constant)}
        return by_keyword(tool.pure.function)({name: each.sample(variant) for name, each in samples.items()} | written)
