"""A file's lines as a tree of blocks, and what is wrong with how they open and close."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, cast

from ss.lang import limits
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Diagnostic
from ss.lang.opcodes import Opcode

BlockKind: TypeAlias = Literal["IF", "FOR_EACH", "WHILE", "TRY", "DEF"]

OPENERS = {"IF": "if", "FOR_EACH": "for each", "WHILE": "while", "TRY": "try", "DEF": "def"}
LOOPS = ("FOR_EACH", "WHILE")
# A later arm: its keyword, the block that it belongs in, and the arms that it may follow.
ARMS = {
    "ELIF": ("elif", "if", ("IF", "ELIF")),
    "ELSE": ("else", "if", ("IF", "ELIF")),
    "ON_ERROR": ("on error", "try", ("TRY",)),
}


@dataclass(slots=True)
class Arm:
    """One part of a block: a header, such as `if` or `else`, and the lines under it."""

    header: Line
    body: "Body" = field(default_factory=list)


@dataclass(slots=True)
class Block:
    """A compound statement. `if` has an arm for each branch, `try` has two, and loops and skills have one."""

    arms: list[Arm]

    @property
    def header(self) -> Line:
        return self.arms[0].header

    @property
    def kind(self) -> BlockKind:
        return cast(BlockKind, self.header.opcode.op)


Body: TypeAlias = list[Line | Block]


def flatten(body: Body) -> Iterator[Line]:
    """Every line that may run with this body. A skill's lines run only when it is called."""
    for item in body:
        if isinstance(item, Line):
            yield item
        elif item.kind != "DEF":
            for arm in item.arms:
                yield arm.header
                yield from flatten(arm.body)


def depths(lines: Iterable[Line]) -> Iterator[int]:
    """How far each line is indented. A block's headers and its `end` stand outside it."""
    depth = 0
    for line in lines:
        kind = line.opcode.op
        yield max(0, depth - (kind in ARMS or kind == "END"))
        depth = max(0, depth + (kind in OPENERS) - (kind == "END"))


def depth_of(opcodes: Iterable[Opcode]) -> int:
    """How many more blocks these open than they close."""
    return sum((opcode.op in OPENERS) - (opcode.op == "END") for opcode in opcodes)


def nest(lines: list[Line]) -> tuple[Body, list[Diagnostic]]:
    """Build the tree of blocks, and list the errors in how they open and close."""
    top: Body = []
    stack: list[Block] = []
    problems: list[Diagnostic] = []
    for line in lines:
        kind, body = line.opcode.op, stack[-1].arms[-1].body if stack else top
        if problem := misplaced(line, stack):
            problems.append(problem.at(line.span))
        if kind in OPENERS:
            if len(stack) == limits.BLOCK_NESTING:
                title = f"Blocks are nested more than {limits.BLOCK_NESTING} deep here."
                return top, [
                    *problems,
                    Diagnostic(title, "Look for a missing `end`, or move a part into a skill.", line.span),
                ]
            stack.append(Block([Arm(line)]))
            body.append(stack[-1])
        elif kind in ARMS and not problem:
            stack[-1].arms.append(Arm(line))
        elif kind == "END" and stack:
            block = stack.pop()
            if block.kind == "TRY" and len(block.arms) == 1:
                hint = "Add `on error $problem:` before its `end`, and say there what to do."
                problems.append(
                    Diagnostic("This `try` has no `on error`, so it would hide errors.", hint, block.header.span)
                )
        else:
            body.append(line)
    for block in stack:
        title = f"This `{OPENERS[block.kind]}` is never closed."
        problems.append(Diagnostic(title, "Add `end` after the last line that belongs to it.", block.header.span))
    return top, problems


def misplaced(line: Line, stack: list[Block]) -> Diagnostic | None:
    """The error, if this line cannot stand inside the open blocks in `stack`."""
    kind, inside = line.opcode.op, [block.kind for block in stack]
    word = kind.lower()
    if kind == "END" and not stack:
        return Diagnostic("This `end` has no block to close.", "Remove it. To stop the program here, write `halt`.")
    if kind in ARMS:
        word, owner, follows = ARMS[kind]
        if not stack or OPENERS[stack[-1].kind] != owner:
            hint = f"Put it between `{owner}` and its `end`, and close any block inside first."
            return Diagnostic(f"This `{word}` does not belong to any `{owner}`.", hint)
        if (last := stack[-1].arms[-1].header).opcode.op not in follows:
            title = f"This `{word}` cannot come after the `{ARMS[last.opcode.op][0]}` on line {last.span.line}."
            return Diagnostic(title, "Move it up or remove it, or add a missing `end`.")
    if kind in ("BREAK", "CONTINUE") and not any(each in LOOPS for each in inside):
        return Diagnostic(f"This `{word}` is not inside a loop.", "Remove it. To stop the program, write `halt`.")
    if kind == "RETURN" and "DEF" not in inside:
        return Diagnostic("This `return` is not inside a skill.", "To show a value use %print; to stop, write `halt`.")
    if kind in ("DEF", "IMPORT", "INPUT", "TRIGGER") and stack:
        opener = stack[-1].header
        title = f"`{word}` cannot stand inside the `{OPENERS[stack[-1].kind]}` that starts on line {opener.span.line}."
        return Diagnostic(title, "Move it out of that block, or add the block's missing `end`.")
    return None
