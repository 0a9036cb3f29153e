"""The possible readings of a line that opens a loop or a skill, or declares an import, input or output."""

import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import PurePosixPath

from ss.decoder.calls import calls
from ss.decoder.candidates import ODD, Candidate, LooseLine, Reading, covering, fits, joined
from ss.decoder.pieces import Piece
from ss.effects import Signature

_MOST_NAMES = 9
_INPUT_TYPES = ("", " as text", " as number", " as yes/no", " as json", " as file")


def _same(exact: str) -> Reading:
    return Reading(exact, (exact,))


def _plain_registers(line: LooseLine) -> list[Candidate]:
    found = (line.target(at) for at in range(len(line.pieces)))
    return [each for each in found if each and re.fullmatch(r"\$\w+", each.exact)]


def for_readings(line: LooseLine, tools: list[Signature]) -> Iterator[Reading]:
    for name in (each for each in _plain_registers(line) if each.kind != "list" and each.first > 1):
        sources = [call for tool in tools if tool.returns in ("list", "any") for call in calls(line, tool, name.covers)]
        if not line.tools:
            sources += (
                value for (value,) in covering(line.values, 1, line.required, name.covers) if fits(value, "list")
            )
            for items in line.listed(name.covers):
                if not line.required & ~(name.covers | joined(items)):
                    shown, exact = (", ".join(each) for each in zip(*(item[:2] for item in items), strict=True))
                    sources.append(Candidate(f"[{shown}]", f"[{exact}]", 0))
        for source in sources:
            yield Reading(f"for {name.shown} in {source.shown}:", (f"for each {name.exact} in {source.exact}:",))


def def_readings(line: LooseLine) -> Iterator[Reading]:
    if line.opens_with_keyword or line.pieces[0].kind == "register":
        return
    names = [(at, word) for at, word in line.words if at and (line.names(at) or "-" in word)] + line.tools
    written = [
        each._replace(exact=line.source[p.start : p.end]) for each, p in _with_pieces(line) if p.kind == "register"
    ]
    for at, name in names:
        bare = [each._replace(exact=f"${p.text}") for each, p in _with_pieces(line) if each.first > 1 << at][
            :_MOST_NAMES
        ]
        subsets = (chosen for count in range(len(bare) + 1) for chosen in combinations(bare, count))
        for parameters in [tuple(written)] if written else subsets:
            if not line.required & ~(joined(parameters) | 1 << at):
                spelled = [each.exact for each in parameters]
                weight = ODD if line.tools else 1  # a name with a % is a tool already
                yield Reading(f"def {name}({', '.join(spelled)}):", (f"def {name} {' '.join(spelled)}:",), weight)


def _with_pieces(line: LooseLine) -> Iterator[tuple[Candidate, Piece]]:
    return ((each, line.pieces[each.first.bit_length() - 1]) for each in _plain_registers(line))


def error_readings(line: LooseLine) -> Iterator[Reading]:
    if not line.required:
        yield Reading("except:", ("on error:",))
    for name in _plain_registers(line):
        if not line.required & ~name.covers:
            yield Reading(f"except {name.shown}:", (f"on error {name.exact}:",))


def import_readings(line: LooseLine) -> Iterator[Reading]:
    for at, source in enumerate(line.pieces):
        if source.kind not in ("path", "quoted") or line.required & ~(1 << at):
            continue
        stem = PurePosixPath(source.exact.strip('"')).stem
        for name in dict.fromkeys([stem, *(word for place, word in line.words if line.names(place) or "-" in word)]):
            if re.fullmatch(r"[^\W\d][\w-]*", name):
                yield Reading(f"import {name} from {source.exact}", (f"import {name} from {source.exact}",))


def input_readings(line: LooseLine) -> Iterator[Reading]:
    for name in _plain_registers(line):
        defaults = [
            value for (value,) in covering(line.values, 1, line.required, name.covers) if "$" not in value.exact
        ]
        tails = [(f" = {value.shown}", f" = {value.exact}") for value in defaults if value.form != "sentence"]
        tails += [] if line.required & ~name.covers else [(tail, tail) for tail in ("", " = true", " = false")]
        said = {f" as {word.lower()}" for at, word in line.words if 1 << at != name.covers} & set(_INPUT_TYPES)
        for kind in _INPUT_TYPES:
            weight = 0.05 if said and kind not in said else 1  # the line names a type as the exact form does
            for shown, exact in tails:
                yield Reading(f"input {name.shown}{kind}{shown}", (f"input {name.exact}{kind}{exact}",), weight)


def output_readings(line: LooseLine) -> Iterator[Reading]:
    for name in _plain_registers(line):
        if not line.required & ~name.covers:
            yield from (_same(f"output {name.exact}{form}") for form in ("", " as json"))
        for (path,) in covering(line.values, 1, line.required, name.covers):
            if path.form == "atom" and fits(path, "path"):
                yield Reading(
                    f"output {name.shown} as file {path.shown}", (f"output {name.exact} as file: {path.exact}",)
                )
