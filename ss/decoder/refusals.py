"""Why a reading is turned down, and what the decoder says when it will not guess."""

from collections.abc import Sequence

from ss.decoder.line import LooseLine
from ss.decoder.pieces import key
from ss.decoder.schemas import columns_meant
from ss.lang import opcodes as op
from ss.lang.analysis.english import English
from ss.lang.diagnostics import Diagnostic, Problem, nearest, shorten
from ss.lang.effects import Signature
from ss.lang.hints import Hint, edited
from ss.lang.syntax import printer

Reading = tuple[op.Opcode, ...]

_REWORD = "Say it in other words, with one action on a line and each text in quotes"
_TOOLS = Hint(
    "`strusky help tools` lists what can be done. An MCP server can add more: see `strusky help mcp`.",
    studio="Type % to see the tools that there are, or say it in other words.",
)


class Unclear(Problem):
    """The line is refused. `readings` are lines that could take its place."""

    def __init__(self, title: str, hint: str, readings: Sequence[str] = ()) -> None:
        self.readings = list(readings)
        listed = "".join(f"\n  {row}" for each in readings for row in each.split("\n"))
        super().__init__(title, edited(hint, lambda text: text + listed))


class Choice(Unclear):
    """The line is refused unless the user picks one of these readings."""

    def __init__(self, title: str, line: LooseLine, choices: Sequence[Reading]) -> None:
        english = English(line.scope.tools)
        self.choices = list(choices)
        self.meanings = [" ".join(english.steps(each)) for each in choices]
        listed = "".join(f"\n  {at}. {meaning}" for at, meaning in enumerate(self.meanings, 1))
        which = "which" if choices[1:] else "whether this"
        super().__init__(title, f"Say it in other words, so that it is clear {which} is meant:{listed}")
        self.readings = [*map(exact_text, choices)]


class Unknown(Unclear):
    """The line speaks of something that the lines above it have not made."""


class Vague(Unclear):
    """The model found something missing from the line."""


class Objection(Exception):
    """A reading fails a check. The model is told why; `refusal` is what to say if it does no better."""

    def __init__(self, reason: str, refusal: Unclear | None = None, blames: str = "") -> None:
        super().__init__(reason)
        self.blames = blames  # a part of the code that any better draft lacks
        self.reason = reason
        self.refusal = refusal


class FailsOnRows(Objection):
    """The reading stops with an error on the user's own table. Its reason may quote a cell."""

    def __init__(self, failure: Diagnostic) -> None:
        refusal = Unclear(f"This line does not work on its table. {failure.title}", failure.hint)
        if "list is empty" in failure.title:
            refusal = Unclear("No row fits this line, so it has no answer.", "Check its words against the cells.")
        super().__init__(f"it fails on the table: {failure.title.rstrip('.')}", refusal)


class Slip(Objection):
    """A sound reading but for one detail. It shows no doubt about the line, so its odds go to the other readings."""


def exact_text(reading: Reading) -> str:
    return "\n".join(map(printer.line, reading))


def not_understood(line: LooseLine, reason: str = "") -> Unclear:
    """For a line whose drafts all failed. The reason is told only if it is about the line's own words."""
    dropped = reason.removeprefix("it drops ").removeprefix("the field ")
    is_own = dropped != reason and dropped.lower() in line.source.lower()
    title = (
        f'It is not clear what to do with "{dropped.strip(chr(34))}".' if is_own else "This line was not understood."
    )
    return Unclear(title, f"{_REWORD}.{_columns_in_hand(line)}")


def _columns_in_hand(line: LooseLine) -> str:
    columns = [*columns_meant(line)]
    return f" {_columns(columns)}" if columns else ""


def _columns(names: Sequence[str]) -> str:
    return f"The columns are: {shorten(', '.join(names), 400)}."


def _is_said(name: str, line: LooseLine) -> bool:
    return key(name) in key(line.source)


def no_column(name: str, columns: Sequence[str], line: LooseLine) -> Objection:
    listed = ", ".join(each for each in columns if each not in line.scope.from_cells)
    guess = f'Did you mean "{meant}"? ' if (meant := nearest(name, columns)) else ""
    title = f'There is no column "{line.spelling(name)}".'
    refusal = Unknown(
        title if _is_said(name, line) else "No column fits what this line asks for.", guess + _columns(columns)
    )
    return Objection(f"there is no field {name}, only {shorten(listed, 200)}", refusal, name)


def no_table(name: str, line: LooseLine) -> Objection:
    tables = ", ".join(line.scope.tables)
    hint = f"The tables here are: {tables}." if tables else "Open one on an earlier line, as in: open sales.xlsx"
    title = (
        f'No table is called "{line.spelling(name)}".'
        if _is_said(name, line)
        else "It is not clear which table is meant."
    )
    return Objection(f"there is no table {name}", Unknown(title, hint))


def unknown_word(word: str, line: LooseLine) -> Unclear:
    hint = f"Say on an earlier line what {word} is. If you mean the word itself, put it in quotes."
    return Unknown(f'Nothing above this line is called "{word}".', hint + _columns_in_hand(line))


def unsure(line: LooseLine, readings: Sequence[Reading]) -> Unclear:
    if not readings:
        return not_understood(line)
    title = (
        "This line could mean more than one thing." if readings[1:] else "The model is not sure what this line means."
    )
    return Choice(title, line, readings)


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
    meant = nearest(name, line.scope.registers)
    if name not in line.marked:
        word = line.spelling(name)
        guess = f'Did you mean "{meant.replace("_", " ")}"?' if meant else ""
        return Unknown(f'Nothing above this line is called "{word}".', guess) if guess else unknown_word(word, line)
    title = f"${name} has no value here: no earlier line sets it."
    if meant:
        return Unknown(title, f"Did you mean ${meant}?", [line.source.replace(f"${name}", f"${meant}")])
    return Unknown(title, "Give it a value on an earlier line.")


def no_it() -> Unclear:
    return Unknown("No earlier line gives a result that this line could mean.", "Name what to work on.")


def too_long(most: int) -> Unclear:
    return Unclear(f"This line holds too much to be read loosely: over {most} words and values.", f"{_REWORD}.")


def or_trigger(refusal: Unclear) -> Unclear:
    how = "`every Monday at 9:30` or `when a csv file arrives in inbox`"
    hint = edited(refusal.diagnostic.hint, lambda text: f"To say when the program starts, write as in {how}.\n{text}")
    both = Unclear(refusal.diagnostic.title, hint)
    both.readings = refusal.readings
    return both


def trigger_and_action(trigger: Reading) -> Unclear:
    hint = "Say what to do on the lines below, and keep this line for when to start:"
    return Unclear("This line seems to say both when to start and what to do.", hint, [exact_text(trigger)])
