"""The possible readings of a line that calls a tool or asks the model."""

import re
from collections.abc import Iterator
from itertools import combinations, permutations

from ss import opcodes as op
from ss.decoder.candidates import Candidate, LooseLine, Reading, bits, covering, exact_value, fits, joined
from ss.effects import Param, Signature
from ss.syntax import printer

MISSING = Candidate("?", "", 0)
_MOST_ARGUMENTS = 6


def heading(tool: Signature) -> str:
    return f"{tool.name}({', '.join(param.name for param in tool.params)})"


def calls(line: LooseLine, tool: Signature, taken: int = 0, missing: bool = False) -> Iterator[Candidate]:
    """Calls that use up the rest of the line. With `missing`, also those that lack one argument."""
    named = [at for at, name in line.tools if name == tool.name]
    if len(line.tools) > len(named[:1]):
        return
    taken |= 1 << named[0] if named else _naming_words(line, tool) & ~taken
    values = [value for value in line.values if not value.covers & taken and not _is_label(line, value, tool)]
    required = [param for param in tool.params if param.required]
    optional = [param for param in tool.params if not param.required]
    for count in range(len(required), min(len(tool.params), _MOST_ARGUMENTS) + 1):
        usable = [value for value in values if count < 3 or value.form != "sentence" or line.required & ~taken == 0]
        for extra in combinations(_mentioned(line, optional), count - len(required)):
            for picked in covering(usable, count, line.required, taken):
                yield from _filled(tool, [*required, *extra], picked)
    if missing and required:
        for picked in covering(
            [each for each in values if each.form != "sentence"], len(required) - 1, line.required, taken
        ):
            yield from _filled(tool, required, (*picked, MISSING))


def _mentioned(line: LooseLine, optional: list[Param]) -> list[Param]:
    """Of many optional parameters, only those that the line names are worth offering."""
    said = {word.lower()[:4] for _, word in line.words}
    return [param for param in optional if len(optional) < 3 or said & {word[:4] for word in name_words(param.name)}]


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _naming_words(line: LooseLine, tool: Signature) -> int:
    """The word that names the tool is not also one of its arguments."""
    spellings = {tool.name.lower(), name_words(tool.name.rpartition(".")[2])[0]}
    return next((1 << at for at, word in line.words if word.lower() in spellings), 0)


def _is_label(line: LooseLine, value: Candidate, tool: Signature) -> bool:
    """In `subject "Hello"`, the first word names a parameter."""
    at = value.covers.bit_length() - 1
    word, after = line.pieces[at], line.pieces[at + 1 : at + 2]
    if word.kind != "word" or value.form not in ("name", "words") or not after:
        return False
    return word.text.lower() in (param.name for param in tool.params) and (after[0].required or after[0].text in ":=")


def _filled(tool: Signature, params: list[Param], picked: tuple[Candidate, ...]) -> Iterator[Candidate]:
    for order in permutations(picked):
        pairs = list(zip(params, order, strict=True))
        if not all(_may_fill(tool, param, value) for param, value in pairs):
            continue
        wants_path = any(param.kind == "path" and value.kind != "path" for param, value in pairs)
        if wants_path and any(value.kind == "path" and value.form == "atom" and p.kind != "path" for p, value in pairs):
            continue
        shown = ", ".join(f"{param.name}={value.shown}" for param, value in pairs)
        exact = "".join(f" {param.name}=({value.exact})" for param, value in pairs)
        exact = "" if MISSING in order else f"%{tool.name}{exact}"
        yield Candidate(f"{tool.name}({shown})", exact, joined(order), tool.returns or "any")


def _may_fill(tool: Signature, param: Param, value: Candidate) -> bool:
    if tool.name == "append" and param.name == "list" and value.exact[:1] not in ("$", ""):
        return False
    if param.name == "url" and value.form in ("words", "sentence"):
        return False
    return fits(value, param.kind) and (param.required or value.form != "sentence")


def call_readings(line: LooseLine, tool: Signature) -> Iterator[Reading]:
    targets: list[Candidate | None] = [*line.targets()] if tool.returns else []
    for target in [*targets, *([] if line.stated_target else [None])]:
        for call in calls(line, tool, target.covers if target else 0, missing=True):
            useless = tool.reach == "pure" and tool.returns and not target
            yield stored(call._replace(exact="") if useless else call, target)
    yield from _pairs(line, tool)


def stored(value: Candidate, target: Candidate | None) -> Reading:
    shown, exact = (f" -> {target.shown}", f"{target.exact} = ") if target else ("", "")
    return Reading(value.shown + shown, (exact + value.exact,) if value.exact else ())


def _pairs(line: LooseLine, tool: Signature) -> Iterator[Reading]:
    """The same tool twice, with one argument changed: `%read both a.txt and b.txt into $a and $b`."""
    params = [param for param in tool.params if param.required]
    if not params or len(params) > 3 or [name for _, name in line.tools if name != tool.name]:
        return
    registers = [target for target in line.targets() if target.form == "atom"] if tool.returns else []
    choices: list[tuple[Candidate | None, Candidate | None]] = [*combinations(registers, 2)]
    atoms = [value for value in line.values if value.form == "atom"]
    for targets in choices if tool.returns else [(None, None)]:
        taken = joined(filter(None, targets)) | sum(1 << at for at, _ in line.tools)
        for picked in covering(atoms, len(params) + 1, line.required, taken):
            for one, other in combinations(picked, 2):
                between = line.pieces[one.covers.bit_length() : other.first.bit_length() - 1]
                if not any(piece.text in ("and", ",", "&", "then") for piece in between):
                    continue
                shared = [value for value in picked if value not in (one, other)]
                both = zip(_filled(tool, params, (one, *shared)), _filled(tool, params, (other, *shared)), strict=False)
                for first, second in both:
                    a, b = stored(first, targets[0]), stored(second, targets[1])
                    yield Reading(f"{a.shown}; {b.shown}", a.exact + b.exact)


def infer_readings(line: LooseLine) -> Iterator[Reading]:
    keyword = next((at for at, word in line.words if word.lower() == "infer"), None)
    if keyword is None:
        return
    for target in [*line.targets(), *([] if line.stated_target else [None])]:
        taken = 1 << keyword | (target.covers if target else 0)
        if target and target.covers == 1 << keyword:
            continue
        for prompt in _prompts(line, keyword, taken):
            for shape in _shapes(line, taken | prompt.covers, prompt):
                if not line.required & ~(taken | prompt.covers | shape.covers):
                    asked = Candidate(f"infer({prompt.shown}){shape.shown}", f"infer {prompt.exact}{shape.exact}", 0)
                    yield stored(asked, target)


def _prompts(line: LooseLine, keyword: int, taken: int) -> Iterator[Candidate]:
    atoms = [value for value in line.values if value.form == "atom" and not value.covers & taken]
    start = next((at for at in range(keyword + 1, len(line.pieces)) if line.pieces[at].kind != "sign"), keyword + 1)
    yield from (value for value in atoms if value.exact[0] == '"' or value.first == 1 << start)
    for first in range(start, min(start + 4, len(line.pieces))):
        for last in range(first, len(line.pieces)):
            if line.unset(line.pieces[last]) or line.pieces[last].kind == "tool" or taken >> last & 1:
                break
            if line.pieces[last].text in ("->", "=>"):
                break
            if text := line.text(first, last):
                yield text
        if not line.pieces[first].joining and line.pieces[first].kind != "word":
            break


def _shapes(line: LooseLine, taken: int, prompt: Candidate) -> Iterator[Candidate]:
    """A shape needs words of its own, outside the prompt."""
    yield Candidate("", "", 0)
    spare = [at for at, piece in enumerate(line.pieces) if not taken >> at & 1 and not piece.joining]
    if not spare:
        return
    for plain in ("yes/no", "number", "list", "date"):
        yield Candidate(f" as {plain}", f" as {plain}", 0)
    numbers = [value for value in line.values if value.exact[0] in "-0123456789" and not value.covers & taken]
    for low, high in combinations(numbers, 2):
        if low.form != "formula" != high.form and float(low.exact) < float(high.exact):
            text = f" as number from {low.exact} to {high.exact}"
            yield Candidate(text, text, low.covers | high.covers)
    for options in line.listed(taken):
        labels = [
            f'"{each.shown[1:]}"' if each.form == "name" and each.exact[0] == "$" else each.exact for each in options
        ]
        if not any("$" in label for label in labels) and {each.lower() for each in labels} != {'"yes"', '"no"'}:
            yield Candidate(f" as one of {', '.join(labels)}", f" as one of {', '.join(labels)}", joined(options))
    yield from _exact_tails(line, taken, prompt)


def _exact_tails(line: LooseLine, taken: int, prompt: Candidate) -> Iterator[Candidate]:
    """Nested shapes and settings are read only as the exact form writes them."""
    first = prompt.covers.bit_length()
    for last in range(first + 1, len(line.pieces)):
        if taken >> last & 1 or line.pieces[first].text not in ("as", "with"):
            break
        node = exact_value('infer "" ' + line.source[line.pieces[first].start : line.pieces[last].end])
        if isinstance(node, op.InferExpr):
            text = printer.whole(node).removeprefix('infer ""')
            yield Candidate(text, text, bits(first, last))
