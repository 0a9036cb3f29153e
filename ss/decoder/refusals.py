"""Why a reading is turned down, and what the decoder says when it will not guess."""

from collections.abc import Sequence

from ss.decoder.line import LooseLine
from ss.lang import opcodes as op
from ss.lang.diagnostics import Problem, nearest, shorten
from ss.lang.effects import Signature
from ss.lang.syntax import printer

Reading = tuple[op.Opcode, ...]

_REWORD = "Say it in other words, with one action on a line and each text in quotes"
_EXACTLY = "`strusky help syntax` shows the exact forms."
_TOOLS = "`strusky help tools` lists what can be done. An MCP server can add more: see `strusky help mcp`."


class Unclear(Problem):
    """The line is refused. `readings` are lines that could take its place."""

    def __init__(self, title: str, hint: str, readings: Sequence[str] = ()) -> None:
        self.readings = list(readings)
        super().__init__(title, hint + "".join(f"\n  {row}" for each in readings for row in each.split("\n")))


class Vague(Unclear):
    """The model found something missing from the line."""


class Objection(Exception):
    """A reading fails a check. The model is told why; `refusal` is what to say if it does no better."""

    def __init__(self, reason: str, refusal: Unclear | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.refusal = refusal


class Slip(Objection):
    """A sound reading but for one detail. It shows no doubt about the line, so its odds go to the other readings."""


def exact_text(reading: Reading) -> str:
    return "\n".join(map(printer.line, reading))


def unchecked(reason: str) -> Unclear:
    title = f"The model's reading of this line was refused, and it found no better one: {reason}."
    return Unclear(title, f"{_REWORD}. {_EXACTLY}")


def unsure(readings: Sequence[Reading]) -> Unclear:
    if readings[1:]:
        hint = "Say it in other words, or write the one that you mean:"
        return Unclear("This line could mean more than one thing.", hint, [*map(exact_text, readings)])
    hint = "Say it in other words, or if this is what you mean, write:"
    return Unclear("The model is not sure what this line means.", hint, [*map(exact_text, readings)])


def vague(what: str) -> Unclear:
    title = (
        f"This line does not make clear {shorten(what, 100)}." if what else "It is not clear what this line should do."
    )
    return Vague(title, "Name what to work on, and say what to do with it.")


def remark() -> Unclear:
    return Unclear("This reads as a remark, not as something to do.", "To keep it as a comment, put # in front of it.")


def forbidding() -> Unclear:
    return Unclear("This says what not to do, so there is nothing to run.", "Remove the line, or put # in front of it.")


def needs_infer(line: LooseLine) -> Unclear:
    title = "This seems to need a model's judgement or writing, and only a line with the word `infer` may ask for that."
    return Unclear(title, "If words from the model are what you want, add `infer`:", [f"infer {line.source}"])


def no_tool(what: str) -> Unclear:
    return Unclear(f"No tool was found that does this{f': {shorten(what, 100)}' if what else ''}.", _TOOLS)


def incomplete(tool: Signature, missing: str) -> Unclear:
    return Unclear(
        f"%{tool.name} needs ${missing}, which this line does not give.", f"Add it. The exact form is: {tool}"
    )


def unset(name: str, line: LooseLine) -> Unclear:
    title = f"${name} has no value here: no earlier line sets it."
    if meant := nearest(name, line.scope.registers):
        mended = line.source.replace(f"${name}", f"${meant}")
        return Unclear(title, f"Did you mean ${meant}?", [mended] if mended != line.source else [])
    quotes = "" if name in line.marked else " If you mean the words themselves, put them in quotes."
    return Unclear(title, f"Give it a value on an earlier line, as in `set {name} to 0`.{quotes}")


def no_it() -> Unclear:
    return Unclear("No earlier line gives a result that this line could mean.", "Name what to work on.")


def too_long(most: int) -> Unclear:
    return Unclear(f"This line holds too much to be read loosely: over {most} words and values.", f"{_REWORD}.")


def or_trigger(refusal: Unclear) -> Unclear:
    how = "`every Monday at 9:30` or `when a csv file arrives in inbox`"
    both = Unclear(
        refusal.diagnostic.title, f"To say when the program starts, write as in {how}.\n{refusal.diagnostic.hint}"
    )
    both.readings = refusal.readings
    return both


def trigger_and_action(trigger: Reading) -> Unclear:
    hint = "Say what to do on the lines below, and keep this line for when to start:"
    return Unclear("This line seems to say both when to start and what to do.", hint, [exact_text(trigger)])
