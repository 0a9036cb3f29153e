"""The possible readings of a line that says `infer`."""

from collections.abc import Iterator
from itertools import combinations

from ss import opcodes as op
from ss.decoder.calls import stored
from ss.decoder.candidates import Candidate, LooseLine, Reading, bits, exact_value, joined
from ss.syntax import printer

_JOINTS = ("and", "then", ",", ";", ".", "(", "->", "=>")
_PLAIN_SHAPES = {"yes_no": "yes/no", "number": "number", "list": "list", "date": "date"}


def infer_readings(line: LooseLine) -> Iterator[Reading]:
    keyword = next(at for at, word in line.words if word.lower() == "infer")
    for target in [*line.targets(), *([] if line.stated_target else [None])]:
        if target and target.covers == 1 << keyword:
            continue
        taken = 1 << keyword | (target.covers if target else 0)
        for prompt in _prompts(line, keyword, taken):
            for shape in _shapes(line, taken | prompt.covers, prompt):
                if not line.required & ~(used := taken | prompt.covers | shape.covers):
                    asked = Candidate(f"infer({prompt.shown}{shape.shown})", f"infer {prompt.exact}{shape.exact}", 0)
                    said = _shape_words(line, used)
                    weight = 0.05 if any(word not in shape.exact for word in said) else 1
                    if not said and not shape.covers and bool(shape.exact) != _trails(line, used, prompt):
                        weight *= 0.3
                    yield stored(asked, target)._replace(weight=weight * (1 if target else 0.1))


def _trails(line: LooseLine, used: int, prompt: Candidate) -> bool:
    """Whether words follow the prompt with no target to lead to. Then they most likely ask for a shape."""
    after = [at for at, _ in line.words if 1 << at > prompt.covers and not line.pieces[at].joining]
    return bool(after) and used < 2 * prompt.covers


def _shape_words(line: LooseLine, used: int) -> list[str]:
    """Spare words that name a shape as the exact form does."""
    spare = (word.lower() for at, word in line.words if not used >> at & 1)
    return [word for word in spare if word in ("yes", "number", "list", "date")][:1]


def _prompts(line: LooseLine, keyword: int, taken: int) -> Iterator[Candidate]:
    pieces = line.pieces
    start = next((at for at in range(keyword + 1, len(pieces)) if pieces[at].kind != "sign"), keyword + 1)
    if later := next((at for at in range(start, min(start + 2, len(pieces) - 2)) if taken >> at & 1), 0):
        start = later + 1 + (pieces[later + 1].kind == "sign")  # infer into $name ...
    atoms = [value for value in line.values if value.form == "atom" and not value.covers & taken]
    quoted = [value for value in atoms if pieces[value.first.bit_length() - 1].kind == "quoted"]
    yield from quoted[:1]
    opener = next((at for at in range(start, len(pieces)) if not pieces[at].joining and pieces[at].text != "prompt"), 0)
    yield from (value for value in atoms if value.exact[0] == "$" and not quoted and value.first == 1 << opener)
    if quoted and quoted[0].first <= 8 << start and " " in quoted[0].exact:
        return
    skips = start < len(pieces) and pieces[start].text.lower() in ("to", "for", "me", "about", "on", "with")
    for first in range(start, start + 1 + skips):
        for last in range(first, len(pieces)):
            if line.unset(pieces[last]) or pieces[last].kind == "tool" or taken >> last & 1:
                break
            if pieces[last].text in ("->", "=>"):
                break
            dangling = pieces[last].kind == "word" and pieces[last].joining and taken >> last + 1 & 1
            if not dangling and (text := line.text(first, last)):
                yield text


def _shapes(line: LooseLine, taken: int, prompt: Candidate) -> Iterator[Candidate]:
    """Words after an unquoted prompt must be a shape, or lead to the target. None may just be dropped."""
    end = prompt.covers.bit_length()
    stop = next((at for at in range(end, len(line.pieces)) if taken >> at & 1), None)
    gap = line.pieces[end:stop]
    joints = [at for at, piece in enumerate(gap) if piece.text.lower() in _JOINTS]
    words = [at for at, piece in enumerate(gap) if not piece.joining]
    leads_to_target = stop is not None and (not words or (joints and joints[-1] < words[0]) or len(gap) < 4)
    if prompt.form == "atom" or leads_to_target or not words:
        yield Candidate("", "", 0)
    if prompt.form != "atom" and (not words or not (gap[0].joining or gap[0].text.lower() in ("yes", "true"))):
        return
    if all(taken >> at & 1 or piece.joining for at, piece in enumerate(line.pieces)):
        return
    yield from (Candidate(f", {shown}", f" as {exact}", 0) for shown, exact in _PLAIN_SHAPES.items())
    numbers = [value for value in line.values if value.exact.lstrip("-").replace(".", "").isdigit()]
    for low, high in combinations((value for value in numbers if not value.covers & taken), 2):
        if float(low.exact) < float(high.exact):
            shown, exact = f", number({low.exact}, {high.exact})", f" as number from {low.exact} to {high.exact}"
            yield Candidate(shown, exact, low.covers | high.covers)
    for options in line.listed(taken):
        labels = [each.shown if each.form == "name" else each.exact for each in options]
        if not any("$" in label for label in labels):
            yes_no = {label.lower() for label in labels} in ({'"yes"', '"no"'}, {'"true"', '"false"'})
            exact = " as yes/no" if yes_no and options[0].form != "atom" else f" as one of {', '.join(labels)}"
            yield Candidate(f", [{', '.join(each.shown for each in options)}]", exact, joined(options))
    yield from _exact_tails(line, taken, end)


def _exact_tails(line: LooseLine, taken: int, first: int) -> Iterator[Candidate]:
    """Nested shapes and settings are read only as the exact form writes them."""
    for last in range(first + 2, len(line.pieces)):
        if taken >> last & 1 or line.pieces[first].text not in ("as", "with"):
            break
        node = exact_value('infer "" ' + line.source[line.pieces[first].start : line.pieces[last].end])
        if isinstance(node, op.InferExpr):
            text = printer.whole(node).removeprefix('infer ""')
            yield Candidate(f", {text.strip().removeprefix('as ')}", text, bits(first, last))
