"""Facts about linked code that need no run: what an instruction reads and sets, and where a loop ends."""

from collections.abc import Iterator
from typing import TypeAlias, assert_never

from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins

Routine: TypeAlias = tuple[int, str] | None  # a skill's module and name. None: the top level

JUMPS = (ins.Jump, ins.Branch, ins.SkipIfSet, ins.TakeInput, ins.LoopTurn)


def nodes_in(instruction: ins.Instruction) -> Iterator[op.Node]:
    """Every node of an instruction's expressions."""
    parts = vars(instruction).values()
    return op.walk(tuple(tuple(part.values()) if isinstance(part, dict) else part for part in parts))


def names_in(*code: ins.Instruction) -> set[str]:
    """The registers that these instructions' expressions and targets name."""
    return {node.name for each in code for node in nodes_in(each) if isinstance(node, (op.Register, op.Mention))}


def loop_foot(code: list[ins.Instruction], start: int) -> int:
    """Where the LoopTurn of the loop that begins at `start` is. Its LoopEnd comes next."""
    depth = 0
    for at in range(start, len(code)):
        depth += isinstance(code[at], ins.LoopStart) - isinstance(code[at], ins.LoopTurn)
        if not depth:
            break
    return at


def register_set(instruction: ins.Instruction) -> str | None:
    """The register that this instruction sets, in whole or in part."""
    match instruction:
        case ins.Set():
            return instruction.target.name
        case ins.Invoke() | ins.Use() | ins.Ask():
            return instruction.result
        case ins.LoopTurn() | ins.Default() | ins.TakeInput():
            return instruction.name
        case ins.Enter() | ins.Jump() | ins.Branch() | ins.SkipIfSet() | ins.LoopStart() | ins.LoopEnd():
            return None
        case ins.Append() | ins.Return() | ins.Hold() | ins.Halt() | ins.Deliver():
            return None
        case _:
            assert_never(instruction)
