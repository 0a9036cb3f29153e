"""The possible readings of a line that calls a tool or asks the model."""

import re
from collections.abc import Iterator
from itertools import combinations, permutations

from ss.compiler.checks import is_append
from ss.decoder.candidates import Candidate, LooseLine, Reading, covering, fits, joined
from ss.effects import Param, Signature

MISSING = Candidate("None", "", 0)
# Their optional parameters must be named, unless a text is left over.
_SELDOM_MORE = ("sum", "max", "min", "average", "sort", "count", "list_files", "websearch")
MISSING_WEIGHT = 0.5  # the model reaches for None too readily
_MOST_ARGUMENTS = 6
_VERBS = ("is", "are", "was")  # the joining words that may open a question


def is_standard(tool: Signature) -> bool:
    return tool.reach not in ("skill", "external")


def heading(tool: Signature) -> str:
    return f"{tool.name}({', '.join(param.name for param in tool.params)})"


def calls(line: LooseLine, tool: Signature, taken: int = 0, missing: bool = False) -> Iterator[Candidate]:
    """Calls that use up the rest of the line. With `missing`, also those that lack one argument."""
    named = [at for at, name in line.tools if name == tool.name]
    if len(line.tools) > len(named[:1]):
        return
    taken |= 1 << named[0] if named else _naming_words(line, tool) & ~taken
    values = [value for value in line.values if not value.covers & taken and not _is_label(line, value, tool)]
    values = [value for value in values if not value.unquoted or value.first > 1]  # `next, %tidy $x`
    if not named:
        missing = missing and not _names_another(line, tool)
        values = [value for value in values if _needs_no_percent(value, tool)]
    elif line.between(named[0] + 1, named[0] + 1) in _VERBS:  # `%websearch is it raining`: the verb is the text's own
        values = [value for value in values if not value.unquoted or value.first == 2 << named[0]]
    required = [param for param in tool.params if param.required]
    optional = [param for param in tool.params if not param.required]
    written = [value for value in values if value.form == "atom"]
    spare_text = bool(named) and len(written) > len(required) and written[-1].exact[0] == '"'
    mentioned = _mentioned(line, optional, spare_text or tool.name not in _SELDOM_MORE)
    for count in range(len(required), min(len(tool.params), _MOST_ARGUMENTS) + 1):
        usable = [value for value in values if count < 3 or value.form != "sentence" or line.required & ~taken == 0]
        for extra in combinations(mentioned, count - len(required)):
            for picked in covering(usable, count, line.required, taken):
                yield from _filled(line, tool, [*required, *extra], picked)
    if missing and required:
        for picked in covering(
            [each for each in values if each.form != "sentence"], len(required) - 1, line.required, taken
        ):
            yield from _filled(line, tool, required, (*picked, MISSING))


def _needs_no_percent(value: Candidate, tool: Signature) -> bool:
    """What is put to a person, or run as a command, must be written out: in `ask about $draft` the register is not
    the question."""
    if value.unquoted:
        return tool.name != "get"  # `get the ... of` opens every kind of order
    return tool.reach not in ("pause", "shell") or value.exact[0] != "$"


def _names_another(line: LooseLine, tool: Signature) -> bool:
    """`print "hi"` is a whole call of %print, and no call of %print_label that lacks something."""
    name = set(name_words(tool.name))
    return not name <= line.said and bool(name & line.said & line.scope.tools.keys())


def _mentioned(line: LooseLine, optional: list[Param], few: bool) -> list[Param]:
    """Of many optional parameters, only those that the line names are worth offering."""
    said = {word[:4] for word in line.said}
    return [
        param
        for param in optional
        if (few and len(optional) < 3) or said & {word[:4] for word in name_words(param.name)}
    ]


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


def _stated(line: LooseLine, tool: Signature) -> dict[str, int]:
    """`mode=fts` leaves no doubt: for each parameter named so, the bit of the piece where its value starts."""
    names = {param.name.lower(): param.name for param in tool.params}
    signed = ((at, word.lower()) for at, word in line.words if at and line.between(at + 1, at + 1) == "=")
    return {names[word]: 1 << at + 2 for at, word in signed if word in names}


def _filled(
    line: LooseLine, tool: Signature, params: list[Param], picked: tuple[Candidate, ...]
) -> Iterator[Candidate]:
    stated = _stated(line, tool)
    for order in permutations(picked):
        pairs = list(zip(params, order, strict=True))
        given = {param.name: value.first for param, value in pairs}
        if any(given.get(name) != first for name, first in stated.items()):
            continue
        if not all(_may_fill(tool, param, value, param.name in stated) for param, value in pairs):
            continue
        wants_path = any(param.kind == "path" and value.kind != "path" for param, value in pairs)
        if wants_path and any(value.kind == "path" and value.form == "atom" and p.kind != "path" for p, value in pairs):
            continue
        shown = ", ".join(f"{param.name}={value.shown}" for param, value in pairs)
        shown = f"{tool.name}({order[0].shown if len(order) == 1 and params[0].required else shown})"
        shown = f"{order[0].shown}.append({order[1].shown})" if is_append(tool) else shown
        exact = "".join(f" {param.name}=({value.exact})" for param, value in pairs)
        exact = "" if MISSING in order else f"%{tool.name}{exact}"
        yield Candidate(shown, exact, joined(order), tool.returns or "any", weight=_weight(line, tool, pairs))


def _weight(line: LooseLine, tool: Signature, pairs: list[tuple[Param, Candidate]]) -> float:
    """It is odd for a value to go to one parameter when it is named after, or stands right after, another.

    So is an unquoted text that swallows a register which could have been an argument itself.
    """
    weight, names = 1.0, {param.name.lower(): param for param, _ in pairs}
    takes_prose = len(pairs) == 1 and (bool(line.tools) or is_standard(tool))
    places = [value.first for _, value in pairs if value.covers]
    if not line.words and places != sorted(places):  # nothing says that they are in another order
        weight *= 0.05
    for param, value in pairs:
        before = [piece.text.lower() for piece in line.pieces[: value.first.bit_length() - 1]] if value.covers else []
        label = next((word for word in reversed(before[-2:]) if word not in ("is", ":", "=", "the", "of")), "")
        if value.form == "sentence" and "$" in value.exact and not takes_prose:
            weight *= 0.05
        if param.kind == "path" and value.kind == "text" and value.exact[0] == "$":  # it holds no file name
            weight *= 0.2
        if value is MISSING:
            weight *= MISSING_WEIGHT
        if names.get(label, param) is not param:
            weight *= 0.1
        elif label not in names and names.get(value.exact[1:].rpartition(".")[2], param) is not param:
            weight *= 0.3
    return weight


def _may_fill(tool: Signature, param: Param, value: Candidate, stated: bool) -> bool:
    if is_append(tool) and param.name == "list" and value.exact[:1] not in ("$", ""):
        return False
    if tool.reach in ("pause", "memory", "shell") and value.unquoted and not stated:
        return False
    if tool.name == "lines" and value.kind == "number":
        return False
    if param.name == "url" and value.unquoted:
        return False
    return fits(value, param.kind) and (param.required or value.form != "sentence")


def call_readings(line: LooseLine, tool: Signature) -> Iterator[Reading]:
    targets: list[Candidate | None] = [*line.targets()] if tool.returns else []
    known = {value.exact for value in line.values}  # with an argument missing, such a register is no target
    for target in [*targets, *([] if line.stated_target else [None])]:
        wasted = not target and tool.returns and tool.reach in ("pure", "read", "network")
        for call in calls(line, tool, target.covers if target else 0, missing=not (target and target.exact in known)):
            yield stored(call, target)._replace(weight=call.weight * (0.1 if wasted else 1))
    yield from _pairs(line, tool)


def stored(value: Candidate, target: Candidate | None) -> Reading:
    shown, exact = (f"{target.shown} = ", f"{target.exact} = ") if target else ("", "")
    return Reading(shown + value.shown, (exact + value.exact,) if value.exact else ())


def _pairs(line: LooseLine, tool: Signature) -> Iterator[Reading]:
    """The same tool twice, with one argument changed: `%read both a.txt and b.txt into $a and $b`."""
    params = [param for param in tool.params if param.required]
    if not params or len(params) > 3 or [name for _, name in line.tools] not in ([], [tool.name]):
        return  # a tool that is named twice is two statements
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
                both = zip(
                    _filled(line, tool, params, (one, *shared)),
                    _filled(line, tool, params, (other, *shared)),
                    strict=False,
                )
                for first, second in both:
                    a, b = stored(first, targets[0]), stored(second, targets[1])
                    yield Reading(f"{a.shown}; {b.shown}", a.exact + b.exact)
