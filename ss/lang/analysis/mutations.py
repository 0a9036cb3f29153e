"""Where a model's answer or fetched text can steer a change outside the program, with nobody asked first."""

from collections.abc import Iterator

from ss.lang import opcodes as op
from ss.lang.analysis.flow import Dependence, dependences
from ss.lang.compiler.blocks import LOOPS, Block, Body, nest
from ss.lang.compiler.checks import is_fail
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Diagnostic, Span
from ss.lang.effects import Signature


def unconfirmed_mutations(program: DecodedProgram) -> Iterator[Diagnostic]:
    """Warn of each command, written path or changing server call that tainted data reaches with no %ask before it."""
    risks = [(each, sink) for each in dependences(program, _untrusted, data_only=True) if (sink := _sink(each))]
    unasked = _Unasked(program).found if risks else set()
    for each, sink in risks:
        if (place := (each.span, each.tool.name if each.tool else "output")) in unasked:
            unasked.remove(place)  # one warning for a call, however many arguments it has
            title = f"A model's answer or fetched text (from {each.origin}) reaches {sink}, and nobody is asked first."
            hint = 'Show the value in a question, and put this line inside: if (%ask "Go on with ...?") == "yes":'
            yield Diagnostic(title, hint, each.span, "unconfirmed-mutation", "warning")


def _untrusted(node: op.Node, tool: Signature | None) -> bool:
    return isinstance(node, op.Inferring) or bool(tool and tool.access.reads in ("web", "mail"))


def _sink(found: Dependence) -> str | None:
    """Describe the risky use that this dependence reaches, or return None if it is harmless."""
    tool = found.tool
    if found.use == "path" and (tool.access.changes == "files" if tool else found.what == "output"):
        return "the path of a file that is written"
    if tool and tool.access.sends:  # a terminal asks before the first mail
        return None
    if tool and tool.access.runs_command:
        return "a command"
    if tool and tool.is_standard and tool.access.acts_elsewhere and found.what == f"%{tool.name} {tool.params[0].name}":
        return f"the address that %{tool.name} sends to"
    return f"%{tool.name}, which may change something" if tool and tool.server and not tool.access.only_reads else None


class _Unasked:
    """Finds the calls and outputs that some control-flow path reaches without passing an %ask.

    Each method returns whether such a path continues past the code that it is given.
    """

    def __init__(self, program: DecodedProgram) -> None:
        self.found: set[tuple[Span, str]] = set()
        self.entered: set[tuple[str, str]] = set()  # skills that such a path goes into
        self.left: set[tuple[str, str]] = set()  # and comes out of
        files = [(module, module.tools(program.builtins), nest(module.lines)[0]) for module in program.modules]
        called = {
            _skill(module, node.tool)
            for module in program.modules
            for node in op.walk(tuple(line.opcode for line in module.lines))
            if isinstance(node, op.Calling)
        }
        known = -1
        while known < (known := len(self.entered) + len(self.left)):
            going = True
            for self.module, self.tools, tree in files:
                self.skill = self.module.file, ""
                going = going and self.body(tree)
                for block in tree:
                    if isinstance(block, Block) and isinstance(skill := block.header.opcode, op.Def):
                        self.skill = self.module.file, skill.name
                        # One that no line calls is there for `serve`, or for another program.
                        if (self.skill in self.entered or self.skill not in called) and self.arm(block, 0):
                            self.left.add(self.skill)

    def body(self, body: Body) -> bool:
        return all(self.line(item) if isinstance(item, Line) else self.block(item) for item in body)

    def arm(self, block: Block, at: int) -> bool:
        return self.line(block.arms[at].header) and self.body(block.arms[at].body)

    def block(self, block: Block) -> bool:
        if block.kind == "DEF":
            return True
        ends = False
        for arm in block.arms:
            if not self.line(arm.header):
                return ends
            ends |= self.body(arm.body)
        return ends or block.kind in LOOPS or (block.kind == "IF" and block.arms[-1].header.opcode.op != "ELSE")

    def line(self, line: Line) -> bool:
        if not self.value(opcode := line.opcode, line.span):
            return False
        if opcode.op == "OUTPUT":
            self.found.add((line.span, "output"))
        elif opcode.op == "RETURN":
            self.left.add(self.skill)
        return opcode.op not in ("HALT", "RETURN", "BREAK", "CONTINUE") and not is_fail(opcode, self.tools)

    def value(self, node: object, span: Span) -> bool:
        match node:
            case op.Binary(operator="and" | "or", left=first, right=then) | op.Where(items=first, condition=then):
                if going := self.value(first, span):
                    self.value(then, span)  # it may be skipped, and a question in it too
                return going
        for part in node.__dict__.values() if isinstance(node, op.Node) else node if isinstance(node, tuple) else ():
            if not self.value(part, span):
                return False
        if not isinstance(node, op.Calling) or not (tool := self.tools.get(node.tool)):
            return True
        if tool.is_skill:
            self.entered.add(skill := _skill(self.module, node.tool))
            return skill in self.left
        self.found.add((span, tool.name))
        return not tool.access.asks_person


def _skill(caller: Module, called: str) -> tuple[str, str]:
    alias, _, name = called.rpartition(".")
    return caller.imports.get(alias, caller).file, name
