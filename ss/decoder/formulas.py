"""The possible readings of a line that sets a register, gives back a value or tests a condition."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ss.decoder.calls import calls
from ss.decoder.candidates import ODD, Candidate, LooseLine, Reading, bits, covering, fits, joined
from ss.effects import Signature

# What a word such as "yes" or "empty" may stand for.
_UNWRITTEN = {"True": "true", "False": "false", "None": "null", "[]": "[]", "{}": "{}", '""': '""'}
_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in"}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_CONSTANT_WORDS = ('"true"', '"false"', '"null"')


def _values(line: LooseLine, taken: int) -> list[Candidate]:
    percentages = sum(1 << at - 1 for at, word in line.words if at and word.lower() == "percent")  # 5 percent is not 5
    free = (each for each in line.values if not each.covers & taken)
    whole = (each for each in free if not (each.kind == "number" and each.covers & percentages))
    return [each for each in whole if each.exact.lower() not in _CONSTANT_WORDS]


def _numbers(values: list[Candidate]) -> list[Candidate]:
    return [value for value in values if fits(value, "number") and value.form != "formula"]


def _arithmetic(left: Candidate, right: Candidate, swap: bool = True) -> Iterator[Candidate]:
    orders = [(left, sign, right) for sign in "+-*/"] + [(right, sign, left) for sign in "-/" if swap]
    for a, sign, b in orders:
        yield Candidate(
            f"{a.shown} {sign} {b.shown}", f"{a.exact} {sign} {b.exact}", joined((a, b)), "number", "formula"
        )


def expressions(line: LooseLine, taken: int) -> Iterator[Candidate]:
    """Values that use up the rest of the line."""
    values, left = _values(line, taken), line.required & ~taken
    yield from (value for (value,) in covering(values, 1, line.required, taken))
    if any(value.form == "formula" and not left & ~value.covers for value in values):
        return
    for a, b in covering(_numbers(values), 2, line.required, taken):
        yield from _arithmetic(a, b)
    for a, b, c in covering(_numbers(values), 3, line.required, taken):
        for first in _arithmetic(a, b, swap=False):
            yield from _arithmetic(first, c, swap=False)
            yield from _arithmetic(first._replace(shown=f"({first.shown})", exact=f"({first.exact})"), c, swap=False)
    for a, b in covering([value for value in values if value.kind == "list"], 2, line.required, taken):
        yield next(_arithmetic(a, b))._replace(kind="list")
    singles = ([value] for value in values if value.form == "atom" and value.kind != "list")
    for items in (*line.listed(taken), *singles):
        if not left & ~joined(items):
            shown, exact = ", ".join(item.shown for item in items), ", ".join(item.exact for item in items)
            yield Candidate(f"[{shown}]", f"[{exact}]", joined(items), "list", "formula")
    if not left and any(not taken >> at & 1 for at, _ in line.words):
        yield from (Candidate(shown, exact, 0) for shown, exact in _UNWRITTEN.items())


def _fields_set(line: LooseLine) -> list[Candidate]:
    return [] if line.stated_target else [value for value in line.values if value.form == "part"]


def set_readings(line: LooseLine) -> Iterator[Reading]:
    if line.tools:
        return
    sign = line.pieces[1].text if line.stated_target and line.stated_target.first == 1 else ""
    for target in [*line.targets(anywhere=True), *_fields_set(line)]:
        values = [] if sign[:1] in ("+", "-", "*", "/") else [*expressions(line, target.covers)]
        if sign in ("=", ":="):  # a single value after an equals sign is all that follows it
            rest = bits(2, len(line.pieces) - 1 - (line.pieces[-1].text in ".;"))
            values = [value for value in values if value.form in ("formula", "part") or _is_all(line, value, rest)]
        else:
            for update in (each for each in _updates(line, target) if sign[:1] in ("", each.shown.split()[1])):
                values.append(update)
                short = "{} {}= {}".format(*update.shown.split(maxsplit=2))
                yield Reading(short, (f"{target.exact} = {update.exact}",))
        for value in values:
            if value.exact != target.exact and (weight := _setting_weight(line, target, value)):
                yield Reading(f"{target.shown} = {value.shown}", (f"{target.exact} = {value.exact}",), weight)


def _setting_weight(line: LooseLine, target: Candidate, value: Candidate) -> float:
    """Any few words can be read as a new name with some value, or with their own verb as its text."""
    if line.stated_target:
        return 1
    new = target.form == "name" and target.exact[1:] not in line.scope.registers
    if new and (target.first, value.first) == (1, 2):  # no word is left to say that it is set
        return 0
    odd = (new and (not value.covers or value.form == "sentence")) or (value.unquoted and value.first == 1)
    return ODD if odd else 1


def _is_all(line: LooseLine, value: Candidate, rest: int) -> bool:
    if value.unquoted:
        return value.covers == rest
    return not value.covers or all(
        piece.joining for at, piece in enumerate(line.pieces) if (rest ^ value.covers) >> at & 1
    )


def _updates(line: LooseLine, target: Candidate) -> Iterator[Candidate]:
    """A register that is named once may still be both read and set: `increase $count by 2`."""
    if target.exact not in (value.exact for value in line.values) or not fits(target, "number"):
        return
    for (amount,) in covering(_numbers(_values(line, 0)), 1, line.required, target.covers):
        yield from _arithmetic(target, amount, swap=False)
    if not line.required & ~target.covers:
        yield from (each for each in _arithmetic(target, Candidate("1", "1", 0), swap=False) if each.exact[-3] in "+-")


def return_readings(line: LooseLine, tools: list[Signature]) -> Iterator[Reading]:
    values = [call for tool in tools if tool.returns for call in calls(line, tool)]
    for value in [*values, *([] if line.tools else expressions(line, 0))]:
        if not value.covers & 1 or value.form == "atom":
            yield Reading(f"return {value.shown}", (f"return {value.exact}",))
    if not line.required:
        yield Reading("return", ("return",))


class _Test(NamedTuple):
    shown: str
    exact: str
    opposite: str  # for `unless` and `until`


def _alone(value: Candidate) -> Iterator[_Test]:
    if value.exact[0] not in "$%":
        return
    true, false = value.exact, f"not {value.exact}"
    yield _Test(value.shown, true, false)
    yield _Test(f"not {value.shown}", false, true)
    if value.kind not in ("number", "yes/no") and value.exact[0] == "$":
        for empty in ("[]", '""'):
            yield _Test(f"{value.shown} == {empty}", false, true)
            yield _Test(f"{value.shown} != {empty}", true, false)
    if fits(value, "yes/no") and value.exact[0] == "$":
        yield _Test(f"{value.shown} == True", true, false)
        yield _Test(f"{value.shown} == False", false, true)


def _compared(left: Candidate, right: Candidate) -> Iterator[_Test]:
    if "$" not in left.exact + right.exact or left.exact == right.exact:
        return
    if left.kind in ("list", "text", "any") and left.exact[0] == "$" and right.kind == "number":
        yield from _compared(Candidate(f"length({left.shown})", f"(%length {left.exact})", 0, "number"), right)
    kinds = {"text" if kind in ("path", "url") else kind for kind in (left.kind, right.kind)} - {"any"}
    signs = [*(("==", "!=") if len(kinds) < 2 else ()), *(("<", "<=", ">", ">=") if kinds <= {"number"} else ())]
    if right.kind not in ("number", "yes/no") and left.kind not in ("list", "record") and right.exact[0] in "$[":
        signs += ["in", "not in"]
    for sign in signs:
        exact = (f"{left.exact} {each} {right.exact}" for each in (sign, _OPPOSITES[sign]))
        yield _Test(f"{left.shown} {sign} {right.shown}", *exact)
    if left.kind not in ("number", "yes/no") and right.kind not in ("list", "record") and left.exact[0] == "$":
        inside, outside = f"{right.exact} in {left.exact}", f"{right.exact} not in {left.exact}"
        yield _Test(f"{right.shown} in {left.shown}", inside, outside)
        yield _Test(f"{right.shown} not in {left.shown}", outside, inside)


def _clauses(values: tuple[Candidate, ...]) -> Iterator[_Test]:
    if len(values) == 1:
        yield from _alone(*values)
    elif len(values) == 2:
        yield from _compared(*values)


def _conditions(line: LooseLine, tools: list[Signature]) -> Iterator[_Test]:
    for tool in (tool for tool in tools if tool.returns):
        yield from (test for call in calls(line, tool, 1) for test in _alone(call))
        for number in (value for value in line.values if value.kind == "number" and tool.returns in ("number", "any")):
            for call in calls(line, tool, 1 | number.covers):
                yield from _compared(call._replace(exact=f"({call.exact})", kind="number"), number)
    if line.tools:
        return
    values = [each for each in _values(line, 0) if each.form != "sentence" and (each.form == "atom" or each.first > 1)]
    joints = [at for at, piece in enumerate(line.pieces) if piece.text.lower() in ("and", "or", "but", "&&", "|")]
    for count in range(1, 5 if joints else 4):
        for picked in covering(values, count, line.required):
            if sum(value.form == "words" for value in picked) > (2 if joints else 1):
                continue
            yield from _clauses(picked)
            if count == 3 and all(fits(value, "number") for value in picked):
                yield from (
                    test
                    for left in _arithmetic(picked[0], picked[1], swap=False)
                    for test in _compared(left, picked[2])
                )
            yield from _joined(picked, joints)


def _joined(picked: tuple[Candidate, ...], joints: list[int]) -> Iterator[_Test]:
    for cut in range(1, len(picked)):
        left, right = picked[:cut], picked[cut:]
        if not any(left[-1].covers < 1 << at < right[0].first for at in joints):
            continue
        seconds = [*_clauses(right), *(_compared(left[0], *right) if (len(left), len(right)) == (2, 1) else ())]
        for a, (word, other), b in product(_clauses(left), (("and", "or"), ("or", "and")), seconds):
            yield _Test(
                f"{a.shown} {word} {b.shown}", f"{a.exact} {word} {b.exact}", f"{a.opposite} {other} {b.opposite}"
            )


def condition_readings(line: LooseLine, tools: list[Signature]) -> Iterator[Reading]:
    if not line.required:
        yield Reading("while True:", ("while true:",))
    # The model would turn such a test round itself, and does that badly.
    turned = line.said & {"unless", "until"}
    weights = {"if": ODD**2 if turned else 1, "elif": 1, "while": ODD**2 if "until" in turned else 1}
    for test in _conditions(line, tools):
        for word, weight in weights.items():
            yield Reading(f"{word} {test.shown}:", (f"{word} {test.exact}:",), weight)
        yield Reading(f"else if {test.shown}:", (f"elif {test.exact}:",))
        yield Reading(f"unless {test.shown}:", (f"if {test.opposite}:",))
        yield Reading(f"until {test.shown}:", (f"while {test.opposite}:",))
