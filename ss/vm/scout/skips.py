"""What the scout must assume about code that it skips because it cannot tell whether that code runs."""

from dataclasses import dataclass, field, replace

from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.vm.flow import JUMPS, Routine, loop_foot, names_in, nodes_in, register_set
from ss.vm.steps import Steps


@dataclass(slots=True)
class Skip:
    """What a skipped block may set, append to and call, and where the scout goes on after it."""

    resume: int | None  # None: it may return, so the rest of the skill is skipped
    loops: int | None = None  # how many stay open, if it starts inside some that it leaves
    halts: bool = False  # or fails
    sets: set[str] = field(default_factory=set)
    appends: set[tuple[int | None, str]] = field(default_factory=set)  # a module's register, or with None, this frame's
    calls: list[tuple[ins.Use | ins.Ask, bool]] = field(default_factory=list)  # true: made from this frame
    names: set[str] | None = None  # all the registers that its survey depends on, if they can be listed


def skip_at(steps: Steps, routine: Routine, at: int) -> Skip:
    """Summarize the branch or loop that starts at `at`."""
    code = steps.code[routine]
    opener = code[at]
    return _summary(steps, code, at + 1, opener.to if isinstance(opener, ins.Branch) else loop_foot(code, at) + 2)


def rest_of_try(steps: Steps, routine: Routine, at: int, first: int) -> Skip:
    """Summarize from `first` to the end of the outermost `try` around `at`, with its `on error`."""
    code = steps.code[routine]
    around = (each.handler for each in code[at:] if each.handler and each.handler.start <= at)
    handler = max(around, key=lambda each: each.to)
    over = code[handler.to - 1]
    assert isinstance(over, ins.Jump)
    return replace(_summary(steps, code, first, over.to), loops=handler.loops, names=None)


def rest_of_skill(steps: Steps, routine: Routine, at: int, first: int) -> Skip:
    """Summarize from `first` to the end of the skill."""
    code = steps.code[routine]
    return replace(_summary(steps, code, first, len(code)), resume=None)


def _summary(steps: Steps, code: list[ins.Instruction], first: int, end: int) -> Skip:
    """A `break`, `continue` or `return` widens what is skipped, and so does the foot of a loop."""
    place, returns = first, False
    while place < end:
        if isinstance(instruction := code[place], ins.Return):
            end, returns = len(code), True
        elif isinstance(instruction, JUMPS):
            end = max(end, instruction.to)
            if instruction.to < first:
                first, place = instruction.to, instruction.to - 1
        place += 1
    skip = Skip(None if returns else end)
    _gather(steps, code[first:end], skip)
    if not any(isinstance(each, ins.Invoke) for each in code[first:end]):
        skip.names = skip.sets | names_in(*code[max(first - 1, 0) : end])  # with the line that opens the block
    return skip


def calls_fail(steps: Steps, instruction: ins.Instruction) -> bool:
    """Whether it holds a call to a tool that always fails."""
    calls = (steps.tools[node.tool].pure for node in nodes_in(instruction) if isinstance(node, op.CallExpr))
    return any(each and each.always_fails for each in calls)


def _gather(steps: Steps, own: list[ins.Instruction], skip: Skip) -> None:
    pending: list[tuple[int | None, list[ins.Instruction]]] = [(None, own)]
    entered = set()
    while pending:
        module, code = pending.pop()
        for instruction in code:
            if isinstance(instruction, ins.Halt) or calls_fail(steps, instruction):
                skip.halts = True
            elif isinstance(instruction, ins.Append):
                skip.appends.add((module, instruction.target.name))
            elif isinstance(instruction, (ins.Use, ins.Ask)):
                skip.calls.append((instruction, module is None))
            elif isinstance(instruction, ins.Invoke) and instruction.routine not in entered:
                entered.add(instruction.routine)
                pending.append((instruction.routine[0], steps.code[instruction.routine]))
            if module is None:
                skip.sets.update(
                    filter(None, (register_set(instruction), instruction.handler and instruction.handler.name))
                )
