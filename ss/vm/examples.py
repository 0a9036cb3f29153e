"""What an infer learns from: its examples, and the part of its prompt that they stand for."""

from hashlib import blake2b

from ss.lang import limits, notices, values
from ss.lang import opcodes as op
from ss.lang.amounts import is_blank
from ss.lang.compiler.instructions import Ask
from ss.lang.diagnostics import Problem, counted, listed, nearest, shorten
from ss.lang.effects import Examples
from ss.lang.values import Value

_COLUMNS = 'Examples are a table with the columns text and answer. %rename $rows {"label": "answer"} renames one.'
_TRUTHS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


def prompt_pieces(ask: Ask) -> list[op.Template]:
    """A prompt as `AskModel.pieces` has it. A register that its loop does not set belongs to the question."""
    prompt, is_choice = ask.request.prompt, isinstance(ask.request.shape, (op.ChoiceShape, op.HeldChoiceShape))
    if not (isinstance(prompt, op.Template) and (is_choice or ask.request.examples)):
        return []
    filled = {part.name for part in prompt.parts if not isinstance(part, str)}
    given = {name for each in (ask.request.shape, ask.request.examples) if each for name in op.registers_read(each)}
    own = filled & ask.varying or filled - given
    pieces: list[list[str | op.Register | op.Mention]] = [[]]
    for part in prompt.parts:
        if isinstance(part, str) or part.name not in own:
            pieces[-1].append(part)
        else:
            pieces += [[part], []]
    return [op.Template(parts=tuple(each) or ("",)) for each in pieces]


def examples_in(held: Value, shape: op.Shape | None) -> Examples:
    """Where a text is there twice, the later row stands, since it is the correction."""
    if not isinstance(held, list) or not all(isinstance(row, dict) for row in held):
        raise Problem(f"The examples are {values.describe(held)}, and no table.", _COLUMNS)
    if len(held) > limits.EXAMPLES:
        title = f"There are {len(held):,} examples, and an infer takes at most {limits.EXAMPLES:,}."
        raise Problem(title, f"Take some of them with: %sample $examples {limits.EXAMPLES}")
    answers, pairs, blanks = _answers(shape), dict[str, str](), 0
    for number, row in enumerate(held, 1):
        assert isinstance(row, dict)
        text, answer = (_cell(row, name, number) for name in ("text", "answer"))
        if is_blank(text) or is_blank(answer):
            blanks += 1
        elif (said := values.to_text(answer).strip()) in answers or said.casefold() in answers or not answers:
            pairs[values.to_text(text).strip()] = answers.get(said) or answers.get(said.casefold(), said)
        else:
            options = [*dict.fromkeys(answers.values())]
            guess = f'Did you mean "{meant}"? ' if (meant := nearest(said, options)) else ""
            title = f'Row {number:,} of the examples has the answer "{shorten(said)}", which is none of the choices.'
            raise Problem(title, f"{guess}Correct that row, or add it to the choices: {listed(options, 10)}.")
    if blanks:
        notices.say("blank examples", f"Left out {counted(blanks, 'example')} with no text or no answer.")
    digest = blake2b(ascii(pairs).encode(), digest_size=12).hexdigest()
    return Examples(digest, tuple(pairs.items()))


def _answers(shape: op.Shape | None) -> dict[str, str]:
    """The choice that each spelling stands for. Other shapes have none."""
    if isinstance(shape, op.ChoiceShape):
        options = [*map(values.to_text, shape.options)]
        return {each.casefold(): each for each in options} | {each: each for each in options}
    return _TRUTHS if shape == op.PlainShape(shape="yes/no") else {}


def _cell(row: dict[str, Value], name: str, number: int) -> Value:
    if (field := values.field_named(row, name)) is None:
        raise Problem(f'Row {number:,} of the examples has no "{name}", only {listed([*row]) or "nothing"}.', _COLUMNS)
    return row[field]


def accuracy_in(given: Value) -> float:
    if not 0 < (share := values.as_number(given) or 0) < 1:
        raise Problem(f"accuracy cannot be {values.describe(given)}.", "Give a share under 1, as in accuracy=0.95.")
    return float(share)
