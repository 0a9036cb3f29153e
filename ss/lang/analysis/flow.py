"""Taint analysis: what can depend on a source, such as a model's answer. It may over-report, never under-report.

One pass builds a graph of "may affect", and one search follows it. A register is one point for its whole scope, and a
skill is summed up once for all its calls. `control` stands for whether the current line runs, and `disk` for all that
has been written so far: two different paths may name one file, and a command or server may reach files and memory.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from typing import Literal, TypeAlias, assert_never

from ss.lang import opcodes as op
from ss.lang.access import EXTERNAL
from ss.lang.compiler.arguments import bind
from ss.lang.compiler.blocks import Arm, Block, Body, nest
from ss.lang.compiler.checks import is_append
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Problem, Span
from ss.lang.effects import Signature

Point: TypeAlias = Hashable
Use: TypeAlias = Literal["branch", "loop", "path", "argument", "prompt", "output", "action"]
# Says whether an infer, call or input is a source of taint. The signature is that of the tool called, if it is known.
IsSource: TypeAlias = Callable[[op.Node, Signature | None], bool]


@dataclass(frozen=True, slots=True)
class Dependence:
    """One use of a value, such as a branch or a path, that a source can affect."""

    span: Span
    use: Use
    what: str
    origin: Span  # one of the sources that reach it
    tool: Signature | None = None


def answers(node: op.Node, tool: Signature | None) -> bool:
    """The default IsSource: every infer is a source."""
    return isinstance(node, op.Inferring)


def arguments(call: op.Calling, tool: Signature | None) -> list[tuple[str, op.Expr]]:
    """A call's arguments by parameter name, or by position where the tool is unknown or the call does not fit it."""
    try:
        if tool:
            return list(bind(call, tool).items())
    except Problem:  # the checks report it
        pass
    return [*((str(place), each) for place, each in enumerate(call.args, 1)), *call.named]


def dependences(program: DecodedProgram, is_source: IsSource = answers, data_only: bool = False) -> list[Dependence]:
    """Find every use that a source can affect. With `data_only`, follow data flow and ignore control flow."""
    graph = _Graph(is_source)
    for module in program.modules:
        graph.module, graph.tools = module, module.tools(program.builtins)
        graph.body(nest(module.lines)[0])
    origins, pending = graph.origins, deque(graph.origins)
    while pending:
        for reached in graph.edges[point := pending.popleft()]:
            if reached not in origins and not (data_only and reached in graph.controls):
                origins[reached] = origins[point]
                pending.append(reached)
    found = (
        Dependence(span, use, what, origins[at], tool) for span, use, what, at, tool in graph.uses if at in origins
    )
    return list(dict.fromkeys(found))


class _Graph:
    """Builds the dependence graph. An edge from one point to another means "may affect"."""

    def __init__(self, is_source: IsSource) -> None:
        self.is_source = is_source
        self.edges: dict[Point, list[Point]] = defaultdict(list)
        self.origins: dict[Point, Span] = {}
        self.uses: list[tuple[Span, Use, str, Point, Signature | None]] = []
        self.controls: set[Point] = set()
        self.numbers = count()
        self.module, self.span = Module(""), Span("", 0)
        self.tools: dict[str, Signature] = {}
        self.skill = ""  # empty at the top level
        self.parameters: set[str] = set()
        self.control, self.disk = self.join(), self.join()
        self.exits: list[tuple[str, Point]] = []  # what decides each jump out of the blocks that are open
        self.tries = 0

    @property
    def control(self) -> Point:
        return self._control

    @control.setter
    def control(self, point: Point) -> None:
        self._control = point
        self.controls.add(point)

    def join(self, *causes: Point) -> Point:
        """Make a new point that depends on all of `causes`."""
        self.feed(point := next(self.numbers), *causes)
        return point

    def feed(self, point: Point, *causes: Point) -> None:
        """Add an edge from each cause to `point`."""
        for cause in causes:
            self.edges[cause].append(point)

    def own(self, name: str) -> Point:
        """The point for a register of this scope or, if the name starts with #, for a part of the skill's summary."""
        return self.module.file, self.skill, name

    def homes(self, name: str) -> list[Point]:
        """The points that a name may mean: this scope's register and, unless it is a parameter, the top level's."""
        return [self.own(name)] if name in self.parameters else [self.own(name), (self.module.file, "", name)]

    def use(self, use: Use, what: str, point: Point, tool: Signature | None = None) -> None:
        self.uses.append((self.span, use, what, point, tool))

    def leave(self, kind: str, cause: Point) -> None:
        """Record a jump out of the open blocks. Whether later lines run now depends on its cause."""
        self.exits.append((kind, cause))
        self.control = self.join(self.control, cause)

    def risk(self, value: Point) -> Point:
        """Record that a value may make its line fail. That affects control flow only where a `try` catches it."""
        self.feed(self.own("#fails"), value, self.control)
        if self.tries:
            self.leave("error", self.join(value, self.control))
        return value

    def result(self, node: op.Node, tool: Signature | None, *causes: Point) -> Point:
        """Make the point for the result of a call, infer or input, and mark it if it is a source."""
        point = self.join(*causes)
        if self.is_source(node, tool):
            self.origins[point] = self.span
        return self.risk(point)

    def body(self, body: Body) -> None:
        for item in body:
            if isinstance(item, Line):
                self.line(item)
            elif isinstance(skill := item.header.opcode, op.Def):
                self.define(skill, item.arms[0])
            else:
                self.block(item)

    def block(self, block: Block) -> None:
        before, mark = self.control, len(self.exits)
        match kind := block.kind:
            case "IF":
                self.choice(block)
            case "TRY":
                self.attempt(block)
            case "FOR_EACH" | "WHILE":
                self.loop(block)
            case "DEF":
                pass  # see `define`
            case _:
                assert_never(kind)
        self.control = self.join(before, *(cause for _, cause in self.exits[mark:]))

    def define(self, skill: op.Def, arm: Arm) -> None:
        outside = self.skill, self.parameters, self.control, self.disk, self.exits
        self.skill, self.parameters, self.span = skill.name, set(), arm.header.span
        self.control, self.disk, self.exits = self.own("#called"), self.own("#disk before"), []
        for parameter in skill.parameters:
            if parameter.default:
                self.feed(self.own(parameter.name), self.value(parameter.default))
        self.parameters = {parameter.name for parameter in skill.parameters}
        self.body(arm.body)
        self.feed(self.own("#disk after"), self.disk)
        self.skill, self.parameters, self.control, self.disk, self.exits = outside

    def choice(self, block: Block) -> None:
        for arm in block.arms:
            self.span = arm.header.span
            if isinstance(header := arm.header.opcode, op.Conditional):
                self.use("branch", header.op.lower(), condition := self.value(header.condition))
                self.control = self.join(self.control, condition)
            decided = self.control
            self.body(arm.body)
            self.control = decided

    def attempt(self, block: Block) -> None:
        before, mark = self.control, len(self.exits)
        self.tries += 1
        self.body(block.arms[0].body)
        self.tries -= 1
        failed = self.join(before, *(cause for _, cause in self.exits[mark:]))
        self.exits[mark:] = [each for each in self.exits[mark:] if each[0] != "error"]
        for arm in block.arms[1:]:
            self.span, self.control = arm.header.span, self.join(failed)
            self.use("branch", "on error", failed)
            if name := op.register_set(arm.header.opcode):
                self.feed(self.own(name), failed)
            self.body(arm.body)

    def loop(self, block: Block) -> None:
        header, self.span, turns = block.header.opcode, block.header.span, self.join()
        if isinstance(header, op.ForEach):
            self.feed(turns, items := self.value(header.items))
            self.feed(self.own(header.name), items, turns, self.control)
        self.controls.add(turns)
        self.use("loop", "for each" if isinstance(header, op.ForEach) else "while", turns)
        self.control, mark = self.join(self.control, turns), len(self.exits)
        self.disk = disk = self.join(self.disk)
        if isinstance(header, op.Conditional):
            self.feed(turns, self.value(header.condition))
        self.body(block.arms[0].body)
        if isinstance(header, op.ForEach) and header.updates and isinstance(header.items, op.Register):
            self.feed(self.own(header.items.name), self.own(header.name), self.control)
        self.feed(disk, self.disk)
        self.feed(turns, *(cause for kind, cause in self.exits[mark:] if kind != "CONTINUE"))
        self.exits[mark:] = [each for each in self.exits[mark:] if each[0] not in ("BREAK", "CONTINUE")]

    def line(self, line: Line) -> None:
        self.span = line.span
        match opcode := line.opcode:
            case op.Assign() | op.Call() | op.Infer():
                value = self.value(opcode.value if isinstance(opcode, op.Assign) else opcode)
                if target := opcode.target:
                    kept = [self.value(target)] if target.path else []
                    self.feed(self.own(target.name), value, self.control, *kept)
            case op.Return():
                self.feed(self.own("#result"), self.value(opcode.value), self.control)
                self.leave("RETURN", self.control)
            case op.Input():
                causes = [self.value(opcode.default)]
                if opcode.type == "file":
                    self.use("path", f"input ${opcode.name}", causes[0])
                    causes.append(self.disk)
                self.feed(self.own(opcode.name), self.result(opcode, None, *causes), self.control)
            case op.Output():
                if any(isinstance(node, op.Calling) for node in op.walk(opcode)):  # it may run after every write
                    self.disk = self.join(self.disk, "#any write")
                self.use("path", "output", self.value(opcode.file))
                self.use("output", f"${opcode.value.name}", self.value(opcode.value))
                self.use("action", "output", self.control)
            case op.Keyword():
                self.keyword(opcode)
            case op.Import() | op.Trigger() | op.Conditional() | op.ForEach() | op.OnError() | op.Def():
                pass  # an import or a trigger moves no value, and a header is followed with its block
            case _:
                assert_never(opcode)

    def keyword(self, opcode: op.Keyword) -> None:
        match word := opcode.op:
            case "HALT":
                self.feed(self.own("#halts"), self.control)
                self.leave(word, self.control)
            case "BREAK" | "CONTINUE":
                self.leave(word, self.control)
            case "ELSE" | "END" | "TRY":
                pass
            case _:
                assert_never(word)

    def value(self, node: object) -> Point:
        match node:
            case op.Register():
                return self.risk(self.join(*self.homes(node.name), *map(self.value, node.path)))
            case op.Mention():
                return self.risk(self.join(*self.homes(node.name)))
            case op.Calling():
                return self.call(node)
            case op.Inferring():
                self.use("prompt", "infer", asked := self.value((node.prompt, node.shape, *node.settings.values())))
                self.use("action", "infer", self.control)
                return self.result(node, None, asked)
            case op.Binary(operator="and" | "or"):
                left, before, mark = self.value(node.left), self.control, len(self.exits)
                self.control = self.join(before, left)
                right = self.value(node.right)
                self.control = self.join(before, *(cause for _, cause in self.exits[mark:]))
                return self.join(left, right)
            case op.Where():
                return self.where(node)
            case op.Node():
                return self.risk(self.value(tuple(node.__dict__.values())))
            case tuple():
                return self.join(*map(self.value, node))
        return self.join()

    def where(self, node: op.Where) -> Point:
        items, before, mark = self.value(node.items), self.control, len(self.exits)
        self.feed(self.own(node.name), items)
        self.control = self.join(before, items)
        self.disk = disk = self.join(self.disk)
        self.use("branch", "where", passes := self.value(node.condition))
        self.feed(disk, self.disk)
        self.control = self.join(before, *(cause for _, cause in self.exits[mark:]))
        return self.risk(self.join(items, passes))

    def call(self, call: op.Calling) -> Point:
        tool = self.tools.get(call.tool)
        bound = arguments(call, tool)
        given = [(name, self.value(each)) for name, each in bound]
        values, access = [point for _, point in given], tool.access if tool else EXTERNAL
        if tool and tool.is_skill:
            return self.result(call, tool, self.invoke(call.tool, given))
        if tool and is_append(tool) and isinstance(target := dict(bound).get("list"), op.Register):
            for home in self.homes(target.name):
                self.feed(home, self.control, *values)
        if not (tool and tool.is_pure):
            paths = {param.name for param in tool.params if param.kind == "path"} if tool else set()
            for name, point in given:
                self.use("path" if name in paths else "argument", f"%{call.tool} {name}", point, tool)
            if access.is_action:
                self.use("action", f"%{call.tool}", self.control)
        if access.changes:
            self.disk = self.join(self.disk, self.control, *values)
            self.feed("#any write", self.disk)
        return self.result(call, tool, *values, *([self.disk] if access.touches_storage else []))

    def invoke(self, called: str, given: list[tuple[str, Point]]) -> Point:
        """Connect a skill's call to its summary, and return the point for its result."""
        alias, _, skill = called.rpartition(".")
        file = self.module.imports.get(alias, self.module).file
        for name, point in [*given, ("#called", self.control), ("#disk before", self.disk)]:
            self.feed((file, skill, name), point)
        self.disk = self.join(self.disk, (file, skill, "#disk after"))
        if self.tries:  # a caught failure cuts the skill short
            self.feed((file, skill, "#called"), (file, skill, "#fails"))
        self.risk((file, skill, "#fails"))
        self.feed(self.own("#halts"), (file, skill, "#halts"))
        self.leave("HALT", (file, skill, "#halts"))
        return file, skill, "#result"
