"""Lines that will run, but probably not as their author meant. docs/checks.md lists the codes."""

import re
from collections.abc import Iterator, Mapping

from ss.lang import opcodes as op
from ss.lang.analysis.mutations import unconfirmed_mutations
from ss.lang.compiler.blocks import LOOPS, Block, Body, flatten, nest
from ss.lang.compiler.checks import changed_by, is_fail, registers_set
from ss.lang.compiler.conditions import tested
from ss.lang.compiler.envelopes import envelopes
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.compiler.updates import lost_changes
from ss.lang.diagnostics import Diagnostic
from ss.lang.effects import Signature
from ss.lang.masking import has_key, masked

_POINTS_AT_DATA = re.compile(
    r"(?i)\b(?:(?:this|these|those|the (?:above|previous)) "
    r"(?:result|text|file|data|answer|output|document|article|page|e-?mail|message|list|note|review|summary)s?"
    r"|that result|the above)\b"
)
_FILE_NAME = re.compile(r"(?i)\S+\.(?:txt|md|csv|tsv|xlsx|json|html|log)")
_HOLDS_DATA = re.compile(r"""[:\n]\s*\S|["“]|\s'|[.?]\s+\S.{40}""")


def warnings(program: DecodedProgram) -> list[Diagnostic]:
    """Every warning about the program, by file and line, with keys masked."""
    found: list[Diagnostic] = []
    mutations = list(unconfirmed_mutations(program))
    for module in program.modules:
        own = dict.fromkeys(_in_module(module, module.tools(program.builtins)))
        own |= dict.fromkeys(each for each in mutations if each.span and each.span.file == module.file)
        found += sorted(own, key=lambda each: each.span.line if each.span else 0)
    return [masked(each) for each in found]


def _warn(code: str, line: Line, title: str, hint: str) -> Diagnostic:
    return Diagnostic(title, hint, line.span, code, "warning")


def _in_module(module: Module, tools: Mapping[str, Signature]) -> Iterator[Diagnostic]:
    tree = nest(module.lines)[0]
    top, top_names = list(flatten(tree)), registers_set(tree)
    skills = [
        (s, each.arms[0].body)
        for each in tree
        if isinstance(each, Block) and isinstance(s := each.header.opcode, op.Def)
    ]
    started = {op.register_set(line.opcode) for line in top if isinstance(line.opcode, (op.Assign, op.Input))}
    chatty = {skill.name for skill, body in skills if _returns_free_text(list(flatten(body)))}
    for line in module.lines:
        yield from _in_line(line)
    yield from (each for each in envelopes(module.lines, tools) if each.severity == "warning")
    yield from lost_changes(tree, tools)
    yield from _conditions(top, chatty)
    yield from _unused(tree, _read(module.lines), tools)
    yield from _Paths(set(), tools).check(tree)
    for skill, body in skills:
        lines, parameters = list(flatten(body)), {each.name for each in skill.parameters}
        shared = top_names & (_read(lines) | registers_set(body))
        yield from _conditions(lines, chatty)
        yield from _unused(body, _read(lines) | shared, tools)
        yield from _Paths(parameters | shared, tools).check(body)
        yield from _own_copies(lines, shared - parameters, started)


def _read(lines: list[Line]) -> set[str]:
    return {name for line in lines for name in op.registers_read(line.opcode)}


def _in_line(line: Line) -> Iterator[Diagnostic]:
    if has_key(line.span.source):
        hint = 'Take it with `input $key`, and under [inputs] in config.toml name a variable for it: key = "${MY_KEY}"'
        yield _warn("typed-key", line, "This looks like a key. Anyone who sees the program can use it.", hint)
    for node in op.walk(line.opcode):
        yield from _slips(node, line)
        if isinstance(node, op.Inferring) and isinstance(node.prompt, op.Constant):
            prompt = str(node.prompt.value)
            if (found := _POINTS_AT_DATA.search(prompt)) and not _HOLDS_DATA.search(prompt, found.end()):
                title = f'This prompt says "{found[0]}" but holds no register. The model sees only the prompt.'
                yield _warn("prompt-without-data", line, title, 'Put the value in it: infer "Summarise: $result"')


def _slips(node: op.Node, line: Line) -> Iterator[Diagnostic]:
    """Warn of expressions that read well in English but mean something else here."""
    match node:
        case op.Calling(
            tool="write" | "append_to_file", args=(op.Register() | op.InferExpr(), op.Constant(value=str(name)))
        ):
            if _FILE_NAME.fullmatch(name):
                title = f"This saves the words {name}, in a file that is named by the first value."
                yield _warn("swapped-arguments", line, title, f'Put the file first: %{node.tool} "{name}" $data')
        case op.Template(parts=parts):
            for first, bracket, key in zip(parts, parts[1:], parts[2:], strict=False):
                if bracket == "[" and not isinstance(first, str) and not isinstance(key, str):
                    title = f"This puts the whole of ${first.name} in the text, and then ${key.name} in brackets."
                    hint = f"To pick one part, put braces around it all, as in ${{{first.name}[${key.name}]}}"
                    yield _warn("part-in-text", line, title, hint)


def _is_free_text(node: object, registers: set[str], skills: set[str]) -> bool:
    if isinstance(node, op.Inferring):
        return node.shape in (None, op.PlainShape(shape="text"))
    if isinstance(node, op.Calling):
        return node.tool in skills
    return isinstance(node, op.Register) and not node.path and node.name in registers


def _track(opcode: op.Opcode, registers: set[str], skills: set[str]) -> None:
    """Update `registers`, the set of those that hold an unshaped answer, for what this opcode sets."""
    if name := op.register_set(opcode):
        free = _is_free_text(opcode.value if isinstance(opcode, op.Assign) else opcode, registers, skills)
        (registers.add if free else registers.discard)(name)


def _returns_free_text(lines: list[Line]) -> bool:
    registers, returns = set[str](), []
    for line in lines:
        _track(line.opcode, registers, set())
        if isinstance(line.opcode, op.Return):
            returns.append(_is_free_text(line.opcode.value, registers, set()))
    return bool(returns) and all(returns)


def _conditions(lines: list[Line], skills: set[str]) -> Iterator[Diagnostic]:
    registers: set[str] = set()
    for line in lines:
        for part in tested(line.opcode.condition) if isinstance(line.opcode, op.Conditional) else []:
            if _is_free_text(part, registers, skills):
                title = 'This tests an answer in free text, and any text counts as true, even "No."'
                yield _warn("unshaped-condition", line, title, 'Give the infer a shape: infer "..." as yes/no')
            elif isinstance(part, op.Binary) and part.operator in ("==", "!="):
                sides = part.left, part.right
                fixed = any(isinstance(side, op.Constant) and side.value for side in sides)
                if fixed and any(_is_free_text(side, registers, skills) for side in sides):
                    title = 'This compares an answer in free text letter for letter, and "Yes." is not "yes".'
                    hint = 'Give the infer a shape, such as `as yes/no` or `as one of "a", "b"`.'
                    yield _warn("unshaped-comparison", line, title, hint)
        _track(line.opcode, registers, skills)


def _unused(body: Body, read: set[str], tools: Mapping[str, Signature]) -> Iterator[Diagnostic]:
    # Inside `try`, a call may be there only to see whether it fails.
    tried = {id(each) for block in _blocks(body) if block.kind == "TRY" for each in flatten(block.arms[0].body)}
    for line in flatten(body):
        opcode = line.opcode
        if not isinstance(opcode, (op.Call, op.Infer, op.Assign)) or (id(line) in tried and opcode.op == "CALL"):
            continue
        if isinstance(opcode, op.Assign) and isinstance(opcode.value, op.Constant):
            continue
        if name := op.register_set(opcode):
            acts = isinstance(opcode, op.Call) and opcode.tool in tools and tools[opcode.tool].access.changes
            if name not in read and not name.startswith("_") and not (acts and name == "it"):  # nobody asked for $it
                hint = f"Use it, as in `%print ${name}`, or remove the line. If this is meant, call it $_{name}."
                yield _warn("unused-result", line, f"${name} is set here and never used.", hint)
        elif opcode.target is None:
            tool = tools.get(opcode.tool) if isinstance(opcode, op.Call) else None
            looks = tool and not (tool.is_skill or tool.access.changes or tool.access.asks_person)
            if opcode.op == "INFER" or (looks and tool and tool.returns):
                hint = "Keep it in a register, by ending the line with: -> $result"
                yield _warn("unused-result", line, "The result of this line is thrown away.", hint)


def _blocks(body: Body) -> Iterator[Block]:
    for item in body:
        if isinstance(item, Block):
            yield item
            for arm in item.arms:
                yield from _blocks(arm.body)


def _own_copies(lines: list[Line], top_names: set[str], started: set[str | None]) -> Iterator[Diagnostic]:
    """Warn where a skill seems to set a top-level register, but sets only its own copy."""
    last_read = {name: at for at, line in enumerate(lines) for name in op.registers_read(line.opcode)}
    seen, own = set[str](), set[str]()
    for at, line in enumerate(lines):
        seen.update(op.registers_read(line.opcode))
        target = changed_by(line.opcode, {})
        if not (name := target.name if target else op.register_set(line.opcode)) or name in own:
            continue
        own.add(name)
        # A working register that only shares its name with a top-level result is no mistake.
        if target and name in top_names and (name in started or name in seen or last_read.get(name, -1) <= at):
            title = f"This changes the skill's own copy of ${name}. The top-level ${name} stays as it was."
            hint = "Return the new value and assign it where the skill is called, or give this register another name."
            yield _warn("skill-own-copy", line, title, hint)


class _Paths:
    """Follows one scope's control flow, to find unreachable lines and registers that only some paths set."""

    def __init__(self, given: set[str], tools: Mapping[str, Signature]) -> None:
        self.tools = tools
        self.sure = dict.fromkeys(given)  # in order, so that an arm's own can be taken off again
        self.partly: dict[str, Line] = {}  # the header of the block that may not have set it
        self.under: dict[op.Opcode, set[str]] = {}  # what an earlier `if` with this very test set
        self.found: list[Diagnostic] = []

    def check(self, body: Body) -> list[Diagnostic]:
        self.body(body)
        return self.found

    def body(self, body: Body) -> bool:
        """Check a body, and return whether control can reach its end."""
        going = True
        for item in body:
            line = item if isinstance(item, Line) else item.header
            if line.opcode.op in ("DEF", "IMPORT"):
                continue
            if not going:
                title = (
                    "This line can never run: each way here ends in `halt`, `%fail`, `return`, `break` or `continue`."
                )
                self.found.append(_warn("unreachable", line, title, "Move it above that line, or remove it."))
                break
            going = self.line(item) if isinstance(item, Line) else self.block(item)
        return going

    def line(self, line: Line) -> bool:
        for name in op.registers_read(line.opcode):
            if name not in self.sure and (header := self.partly.pop(name, None)):
                title = f"${name} may have no value here: the block on line {header.span.line} does not always set it."
                hint = f"Give ${name} a starting value before that block, or set it in every branch."
                self.found.append(_warn("maybe-unset", line, title, hint))
        if sets := op.register_set(line.opcode):
            self.sure[sets] = None
        return line.opcode.op not in ("HALT", "RETURN", "BREAK", "CONTINUE") and not is_fail(line.opcode, self.tools)

    def block(self, block: Block) -> bool:
        if block.kind in LOOPS:  # most loops turn at least once, so what they set is trusted
            self.line(block.header)
            self.body(block.arms[0].body)
            return True
        before, ends = len(self.sure), list[set[str]]()
        for arm in block.arms:
            self.sure |= dict.fromkeys(self.under.get(arm.header.opcode, ()))
            self.line(arm.header)
            going = self.body(arm.body)
            own = {self.sure.popitem()[0] for _ in range(len(self.sure) - before)}
            if going:
                ends.append(own)
            if arm.header.opcode.op == "IF":
                self.under[arm.header.opcode] = own
        if block.kind == "IF" and block.arms[-1].header.opcode.op != "ELSE":
            ends.append(set())
        always = set.intersection(*ends) if ends else set()
        self.sure |= dict.fromkeys(always)
        self.partly |= dict.fromkeys(set[str]().union(*ends) - always, block.header)
        return bool(ends)
