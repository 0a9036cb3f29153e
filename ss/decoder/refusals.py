"""What the decoder says when it will not guess: what was unclear, and exact lines to copy."""

from collections.abc import Sequence

from ss import opcodes as op
from ss.compiler.arguments import canonical
from ss.compiler.checks import unknown_tool
from ss.decoder.candidates import LooseLine
from ss.decoder.pieces import as_text
from ss.diagnostics import Problem, nearest
from ss.syntax import printer

_TITLES = {
    "comment": "This reads as a remark, not as something to do.",
    "forbid": "This says what not to do, so there is nothing to run.",
    "think": "This needs the model to think, and only a line with the word `infer` may ask it to.",
    "?": "It is not clear what this line should do.",
    "unsure": "This line could mean more than one thing.",
    "incomplete": "Something that this line needs is missing, or part of it has no place.",
    "beyond": "No one tool or operator does what this line asks.",
    "several": "This seems to be several actions, and it is not clear where one ends.",
    "long": "This line holds too much to be read loosely.",
    "unanswered": "The model gave no possible reading of this line in three tries.",
}
_ADVICE = {
    "comment": "To keep it as a comment, put # in front of it.",
    "forbid": "Remove the line, or put # in front of it.",
    "think": "Add the word `infer`.",
    "beyond": "Make it from several steps; `strusky help tools` lists the tools.",
    "several": "Put each action on a line of its own.",
    "long": "Put each text in quotes, and each action on a line of its own.",
}
_FORMS = {
    "infer": ['$answer = infer "What to ask, with any $register"'],
    "set": ['$name = "text"', "$total = $total + 1"],
    "return": ["return $value"],
    "if": ["if $total > 100:", 'if "word" in $text:'],
    "while": ["while $count < 10:"],
    "for": ["for each $item in $list:", "for each $n in %range 1 10:"],
    "def": ["def name $first $second:"],
    "except": ["on error $problem:"],
    "import": ["import helpers from ./helpers.ss"],
    "input": ['input $name as text = "default"'],
    "output": ['output $report as file: "report.md"'],
    "else": ["else:", "elif $total > 100:"],
    "try": ["try:"],
    **{word: [word] for word in ("end", "break", "continue", "halt")},
}
_COMMON = ['$name = "text"', "%print $name", '$answer = infer "What to ask"']


class Unclear(Problem):
    """`forms` are exact lines to copy. `readings` are those of them that are made from this very line."""

    def __init__(
        self, why: str, line: LooseLine, kind: str = "", about: str = "", near: Sequence[Sequence[op.Opcode]] = ()
    ) -> None:
        tools = line.scope.tools
        self.readings = ["\n".join(printer.line(canonical(each, tools)) for each in one) for one in near if one]
        if why == "tool":
            missing = unknown_tool(about, tools)
            super().__init__(missing.title, missing.hint)
            return
        if why == "think":
            self.readings = [_as_infer(line)]
        title = f"The model's reading was refused: {about}." if why == "ungrounded" else _TITLES[why]
        if why in ("incomplete", "comment"):
            title = _misspelled(line) or title
        if why == "beyond":
            super().__init__(title, _ADVICE[why])
            return
        forms = self.readings or _general(kind, line)
        advice = f"{_ADVICE[why]} Or write" if why in _ADVICE and why != "think" else _ADVICE.get(why, "") + " Write"
        listing = "".join(f"\n  {form}" for form in "\n".join(forms).split("\n"))
        super().__init__(
            title, f"{advice.strip()} it exactly, like {'one of these' if forms[1:] else 'this'}:{listing}"
        )


def _general(kind: str, line: LooseLine) -> list[str]:
    if tool := line.scope.tools.get(line.tools[0][1] if line.tools and kind not in _FORMS else kind[1:]):
        return [f"$result = {tool}" if tool.returns else str(tool)]
    return _FORMS.get(kind, _COMMON)


def _misspelled(line: LooseLine) -> str | None:
    for piece in line.pieces:
        if line.unset(piece) and (meant := nearest(piece.text[1:], line.scope.registers)):
            return f"Something in this line is missing or has no value. Should {piece.text} be ${meant}?"
    return None


def _as_infer(line: LooseLine) -> str:
    pieces = line.pieces
    new = [at for at, piece in enumerate(pieces) if line.unset(piece)]
    first, last = (2, len(pieces) - 1) if new == [0] and len(pieces) > 2 else (0, len(pieces) - 1)
    if new and new[-1] > 1:
        joints = [at for at in range(1, new[-1]) if pieces[at].text in ("and", ",", "->")]
        last = (joints[-1] if joints else new[-1]) - 1
    prompt = as_text(line.source[pieces[first].start : pieces[last].end].replace("${", "$ {"))
    return f"{pieces[new[-1]].text if new else '$answer'} = infer {prompt}"
