"""Turn a checked program into instructions.

A call that leaves the VM gets an instruction of its own and puts its result in a scratch register, named `#1`,
`#2` and so on. So the VM never has to stop in the middle of an expression.
"""

from functools import cached_property
from itertools import count
from typing import TypeVar, assert_never

from ss.lang import opcodes as op
from ss.lang.access import GIVES_INSTRUCTIONS
from ss.lang.compiler import instructions as ins
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.blocks import Arm, Block, Body, flatten, nest
from ss.lang.compiler.checks import is_append, registers_set
from ss.lang.compiler.commands import arguments_of
from ss.lang.compiler.dashes import guarded
from ss.lang.compiler.data_marks import mark
from ss.lang.compiler.growth import start_of
from ss.lang.compiler.program import DecodedProgram, Line
from ss.lang.diagnostics import Span

I = TypeVar("I", bound=ins.Instruction)  # noqa: E741
N = TypeVar("N")

_NULL, _TRUE = op.Constant(value=None), op.Constant(value=True)
DISCARD = "#0"  # for a result that nothing reads
_LOWERED = (op.Calling, op.Inferring, op.Where)
HALTED = "#halted"  # among the top-level registers of the user's file: the place of the `halt` that ended the run


def link(program: DecodedProgram) -> ins.Linked:
    mark(linked := _Linker(program).link(), [line.opcode for line in program.main.lines])
    return linked


class _Linker:
    def __init__(self, program: DecodedProgram) -> None:
        self.program = program
        self.places = {id(module): index for index, module in enumerate(program.modules)}
        self.code: list[ins.Instruction] = []
        self.span = Span(program.main.file, 0)
        self.scratch = count(1)
        self.varying = frozenset[str]()  # the registers that the open loops set
        self.leaving: dict[int, tuple[bool, op.Node]] = {}  # by the id() of the node, which is kept alive
        self.updates: list[tuple[op.Register, op.Register] | None] = []  # where each open loop writes its row back
        self.loops: list[tuple[list[ins.Jump], list[ins.Jump]]] = []  # each open loop's breaks and continues

    @cached_property
    def appended(self) -> set[str]:
        """The registers that a call in the middle of a line may add to."""
        names = set()
        for module in self.program.modules:
            skills = (each for each in nest(module.lines)[0] if isinstance(each, Block) and each.kind == "DEF")
            inside = [line.opcode for skill in skills for line in flatten(skill.arms[0].body)]
            calls = (node for line in module.lines for node in op.walk(line.opcode) if isinstance(node, op.CallExpr))
            for call in (each for each in (*inside, *calls) if isinstance(each, op.Calling) and each.tool == "append"):
                names.update(op.registers_read(call))
        return names

    def link(self) -> ins.Linked:
        main, declared = self.code, []
        routines: dict[tuple[int, str], list[ins.Instruction]] = {}
        parameters: dict[tuple[int, str], set[str]] = {}
        tools = [module.tools(self.program.builtins) for module in self.program.modules]
        for index, module in enumerate(self.program.modules):
            self.module, self.tools = module, tools[index]
            self.emit(ins.Enter(index))
            for item in nest(module.lines)[0]:
                if isinstance(item, Block) and isinstance(skill := item.header.opcode, op.Def):
                    self.code = routines[index, skill.name] = []
                    parameters[index, skill.name] = {each.name for each in skill.parameters if each.default is None}
                    self.skill(skill, item.arms[0])
                    self.code = main
                elif isinstance(item, Line) and isinstance(item.opcode, op.Output):
                    self.span = item.span
                    declared.append((index, item, self.keep(_TRUE)))
                else:
                    self.body([item])
        finish = len(main)
        for index, line, reached in declared:  # an output outside any block gives its register's last value
            self.module, self.span = self.program.modules[index], line.span
            self.tools = tools[index]
            self.emit(ins.Enter(index))
            wanted, skip = self.emit(ins.SkipIfSet(reached.name)), self.emit(ins.Jump())
            self.land(wanted)
            self.line(line)
            self.land(skip)
        self.emit(ins.Deliver())
        pure = {name: tool for name, tool in self.program.builtins.items() if tool.pure}
        return ins.Linked(main, finish, routines, len(self.program.modules), parameters, pure)

    def emit(self, instruction: I) -> I:
        instruction.span = self.span
        self.code.append(instruction)
        return instruction

    def land(self, *jumps: ins.Jump | ins.Branch | ins.SkipIfSet | ins.TakeInput) -> None:
        """Backpatch these jumps to the next instruction to be emitted."""
        for jump in jumps:
            jump.to = len(self.code)

    def skill(self, skill: op.Def, arm: Arm) -> None:
        self.span = arm.header.span
        for parameter in skill.parameters:
            if parameter.default is not None:
                given = self.emit(ins.SkipIfSet(parameter.name))
                self.emit(ins.Set(op.Register(name=parameter.name), self.lower(parameter.default)))
                self.land(given)
        self.body(arm.body)
        self.emit(ins.Return(_NULL))

    def body(self, body: Body) -> None:
        for item in body:
            if isinstance(item, Line):
                self.line(item)
            else:
                self.block(item)

    def block(self, block: Block) -> None:
        match kind := block.kind:
            case "IF":
                self.choice(block)
            case "TRY":
                self.attempt(*block.arms)
            case "FOR_EACH" | "WHILE":
                outer, self.varying = self.varying, self.varying | registers_set([block])
                self.loop(block.arms[0])
                self.varying = outer
            case "DEF":
                pass  # a skill is a routine of its own
            case _:
                assert_never(kind)

    def choice(self, block: Block) -> None:
        exits = []
        for arm in block.arms:
            self.span, header = arm.header.span, arm.header.opcode
            tests = [self.emit(ins.Branch(self.lower(header.condition)))] if isinstance(header, op.Conditional) else []
            self.body(arm.body)
            if arm is not block.arms[-1]:
                exits.append(self.emit(ins.Jump()))
            self.land(*tests)
        self.land(*exits)

    def attempt(self, tried: Arm, rescue: Arm) -> None:
        start, self.span = len(self.code), tried.header.span
        self.body(tried.body)
        succeeded = self.emit(ins.Jump())
        handler = ins.Handler(start, len(self.code), len(self.loops), op.register_set(rescue.header.opcode))
        for instruction in self.code[start:]:
            instruction.handler = instruction.handler or handler
        self.body(rescue.body)
        self.land(succeeded)

    def loop(self, arm: Arm) -> None:
        self.span, header = arm.header.span, arm.header.opcode
        if isinstance(header, op.ForEach) and header.updates:
            self.update(header, arm.body)
            return
        self.emit(ins.LoopStart(self.lower(header.items) if isinstance(header, op.ForEach) else None))
        self.loops.append(([], [self.emit(ins.Jump())]))
        self.updates.append(None)
        top = len(self.code)
        tests = [self.emit(ins.Branch(self.lower(header.condition)))] if isinstance(header, op.Conditional) else []
        self.body(arm.body)
        (breaks, continues), _ = self.loops.pop(), self.updates.pop()
        self.span = arm.header.span
        self.land(*continues)
        self.emit(ins.LoopTurn(op.register_set(header), top))
        self.land(*breaks, *tests)
        self.emit(ins.LoopEnd())

    def update(self, header: op.ForEach, body: Body) -> None:
        """A loop that counts its turns, and puts its row back at that position wherever a turn can end."""
        assert isinstance(header.items, op.Register)
        span, row = self.span, op.Register(name=header.name)
        keys = tuple(key if isinstance(key, op.Constant) else self.keep(self.lower(key)) for key in header.items.path)
        rows, position = header.items.but(path=keys), self.keep(op.Constant(value=-1))
        self.emit(ins.LoopStart(rows, updated=True))
        self.loops.append(([], []))
        self.updates.append((rows.but(path=(*keys, position)), row))
        first, top = self.emit(ins.Jump()), len(self.code)
        self.emit(ins.Set(position, op.Binary(operator="+", left=position, right=op.Constant(value=1))))
        self.body(body)
        (breaks, continues), self.span = self.loops.pop(), span
        self.land(*continues)
        self.write_back([self.updates.pop()])
        self.land(first)
        self.emit(ins.LoopTurn(header.name, top))
        self.land(*breaks)
        self.emit(ins.LoopEnd())

    def write_back(self, updates: list[tuple[op.Register, op.Register] | None]) -> None:
        for place, row in filter(None, reversed(updates)):
            self.emit(ins.Set(place, row))

    def where(self, node: op.Where) -> op.Expr:
        """Its item gets a scratch register. A condition that leaves the VM makes it a loop."""
        items, row = self.lower(node.items), op.internal_register(f"#{next(self.scratch)}")
        condition = op.renamed(node.condition, node.name, row.name)
        if not self.leaves_vm(condition):
            return node.model_copy(update={"name": row.name, "items": items, "condition": self.lower(condition)})
        found = self.keep(op.ListOf())
        self.emit(ins.LoopStart(items, in_expression=True))
        first, top = self.emit(ins.Jump()), len(self.code)
        test = self.emit(ins.Branch(self.lower(condition)))
        self.emit(ins.Append(found, row))
        self.land(first, test)
        self.emit(ins.LoopTurn(row.name, top))
        self.emit(ins.LoopEnd())
        return found

    def line(self, line: Line) -> None:
        self.span = line.span
        match opcode := line.opcode:
            case op.Assign():
                self.assign(opcode.target, self.lower(opcode.value))
            case op.Call() | op.Infer():
                simple = op.register_set(opcode) if opcode.target else DISCARD
                value = self.call(opcode, simple) if isinstance(opcode, op.Call) else self.ask(opcode, simple)
                if not (isinstance(value, op.Register) and value.name == simple and not value.path):
                    self.assign(opcode.target or op.internal_register(DISCARD), value)
            case op.Return():
                self.write_back(self.updates)
                self.leave(self.lower(opcode.value or _NULL))
            case op.Input():
                self.input(opcode)
            case op.Output():
                builtins = self.program.builtins
                self.emit(ins.Hold(self.lower(opcode), builtins["write"], builtins["print"]))
            case op.Keyword():
                self.keyword(opcode)
            case op.Import() | op.Conditional() | op.ForEach() | op.OnError() | op.Def():
                pass  # an import has been loaded by now, and a header is linked with its block
            case op.Trigger():
                pass  # it is for the watcher
            case _:
                assert_never(opcode)

    def leave(self, result: op.Expr) -> None:
        """A skill's registers end with it, so `return $list + [$item]` may add to its list in place."""
        if (start := start_of(result)) and not start.path:
            self.emit(ins.Set(start, result))
            result = start
        self.emit(ins.Return(result))

    def keyword(self, opcode: op.Keyword) -> None:
        match word := opcode.op:
            case "HALT":
                self.write_back(self.updates)
                self.emit(ins.Enter(len(self.program.modules) - 1))
                place = (op.Constant(value=part) for part in (self.span.file, self.span.line, self.span.source))
                self.emit(ins.Set(op.internal_register(HALTED), op.ListOf(items=tuple(place))))
                self.emit(ins.Halt())
            case "BREAK" | "CONTINUE":
                self.write_back(self.updates[-1:] if word == "BREAK" else [])
                self.loops[-1][word == "CONTINUE"].append(self.emit(ins.Jump()))
            case "ELSE" | "END" | "TRY":
                pass  # linked with their block
            case _:
                assert_never(word)

    def assign(self, target: op.Register, value: op.Expr) -> None:
        if self.leaves_vm(target):
            value = self.keep(value)
        self.emit(ins.Set(self.lower(target), value))

    def input(self, declared: op.Input) -> None:
        given = self.emit(ins.TakeInput(declared.name))
        default = self.lower(declared.default or _NULL)
        if declared.type == "file" and default != _NULL:
            self.emit(ins.Use(self.program.builtins["read"], {"path": default}, declared.name))
        else:
            self.emit(ins.Default(declared.name, declared.type, default))
        self.land(given)

    def keep(self, value: op.Expr) -> op.Register:
        """Emit code that saves a value in a new scratch register, and return that register."""
        kept = op.internal_register(f"#{next(self.scratch)}")
        self.emit(ins.Set(kept, value))
        return kept

    def leaves_vm(self, node: object) -> bool:
        """Whether a node holds an infer or a call that needs an instruction of its own."""
        if isinstance(node, tuple):
            return any(map(self.leaves_vm, node))
        if not isinstance(node, op.Node):
            return False
        if id(node) not in self.leaving:  # each level of a nested line asks again
            itself = isinstance(node, op.Inferring) or (isinstance(node, op.Calling) and not self.is_pure(node))
            self.leaving[id(node)] = itself or self.leaves_vm(tuple(node.__dict__.values())), node
        return self.leaving[id(node)][0]

    def is_pure(self, call: op.Calling) -> bool:
        return (tool := self.tools[call.tool]).is_pure and not is_append(tool)

    def lower(self, node: N) -> N:
        """The same node with its calls replaced by scratch registers, after emitting them in reading order."""
        lowered: object = node
        if isinstance(node, tuple):
            waits = [self.leaves_vm(each) for each in node]
            last = max((index for index, waiting in enumerate(waits) if waiting), default=0)
            lowered = tuple(self.settle(each) if index < last else self.lower(each) for index, each in enumerate(node))
        elif isinstance(node, op.CallExpr):
            lowered = self.call(node)
        elif isinstance(node, op.InferExpr):
            lowered = self.ask(node)
        elif isinstance(node, op.Where):
            lowered = self.where(node)
        elif isinstance(node, op.Binary) and node.operator in ("and", "or") and self.leaves_vm(node.right):
            lowered = result = self.keep(self.lower(node.left))
            decided = self.emit(ins.Branch(result if node.operator == "and" else op.Not(value=result)))
            self.emit(ins.Set(result, self.lower(node.right)))
            self.land(decided)
        elif isinstance(node, op.Node) and any(isinstance(each, _LOWERED) for each in op.walk(node)):
            fields = node.__dict__
            lowered = node.but(**dict(zip(fields, self.lower(tuple(fields.values())), strict=True)))
        return lowered  # type: ignore[return-value]

    def settle(self, node: object) -> object:
        """Lower a value and save it now, since a skill called later on the line may append to what it reads."""
        if isinstance(node, tuple):
            return tuple(map(self.settle, node))
        lowered = self.lower(node)
        if isinstance(lowered, op.Register) and not self.appended & set(op.registers_read(lowered)):
            # Nothing can change it, and a second reference would cost a copy. It is read now only for its error.
            self.emit(ins.Set(op.internal_register(DISCARD), op.Not(value=lowered)))
            return lowered
        changeable = (op.Register, op.Template, op.ListOf, op.RecordOf, op.Not, op.Binary, op.Where, op.CallExpr)
        return self.keep(lowered) if isinstance(lowered, changeable) else lowered

    def call(self, call: op.Calling, result: str | None = None) -> op.Expr:
        tool = self.tools[call.tool]
        bound = bind(call, tool)
        if tool.agent_skill and tool.access == GIVES_INSTRUCTIONS:  # in a register, so that it counts as data
            return self.keep(op.Constant(value=tool.agent_skill.instructions))
        if tool.access.runs_command:
            bound["command"] = arguments_of(bound["command"])
        if is_append(tool):
            target = self.lower(bound["list"])
            assert isinstance(target, op.Register)
            self.emit(ins.Append(target, self.lower(bound["item"])))
            return op.internal_register(DISCARD) if result == DISCARD else target
        arguments = dict(zip(bound, self.lower(tuple(bound.values())), strict=True))
        if tool.access.runs_command and bound.get("options") != op.Constant(value=True):
            opcodes = (line.opcode for line in self.program.lines())
            arguments["command"] = guarded(bound["command"], arguments["command"], opcodes)
        if tool.is_pure:
            return op.CallExpr(tool=tool.name, args=(), named=tuple(arguments.items()))
        result = result or f"#{next(self.scratch)}"
        if tool.is_skill:
            alias, _, name = call.tool.rpartition(".")
            owner = self.module.imports[alias] if alias else self.module
            self.emit(ins.Invoke((self.places[id(owner)], name), arguments, result))
        else:
            self.emit(ins.Use(tool, arguments, result))
        return op.internal_register(result)

    def ask(self, infer: op.Inferring, result: str | None = None) -> op.Expr:
        prompt, *given = self.lower((infer.prompt, *infer.settings.values()))
        request = op.InferExpr(prompt=prompt, shape=self.lower(infer.shape), confidence=infer.confidence)
        request = request.but(**dict(zip(infer.settings, given, strict=True)))
        asking = ins.Ask(request, result or f"#{next(self.scratch)}", self.varying)
        return op.internal_register(self.emit(asking).result)
