"""The quoted texts, digits, paths and marked names of a line must survive in its reading."""

import re
from collections.abc import Iterator

from ss.decoder.line import LooseLine
from ss.decoder.pieces import Piece, bare, cut, key, size, unnumbered, within
from ss.decoder.proofs.triggers import whole_numbers
from ss.decoder.proofs.uses import Uses
from ss.lang import dates
from ss.lang import opcodes as op
from ss.lang.diagnostics import shorten
from ss.lang.syntax import printer
from ss.lang.syntax.expressions import is_like
from ss.lang.values import as_number

DROPS = "it drops "
_TYPESET = re.compile(r"`` ?(.*?) ?''")  # quotes as TeX has them
_UNITS = (7, 12, 14, 24, 52, 60, 100, 365, 1000, 3600, 86400, 10**6, 10**9)  # of a smaller unit in a larger


def omissions(line: LooseLine, uses: Uses) -> Iterator[str]:
    """What the line holds and the reading drops."""
    if not uses.reading:
        yield "it is empty"
    if line.infers and not any(isinstance(node, op.Inferring) for node in uses.nodes):
        yield f"{DROPS}the `infer`"
    pieces = cut(_TYPESET.sub(r'"\1"', unnumbered(line.source)))
    for piece, after in zip(pieces, [*pieces[1:], None], strict=False):
        has_unit = after is not None and (after.kind == "word" or after.text == "%")
        if piece.required and not (
            _counts(uses, piece, has_unit) if piece.kind == "number" else _used(line, uses, piece)
        ):
            yield DROPS + shorten(piece.text)


def texts_of(uses: Uses) -> list[str]:
    """Each text in a reading, as an exact line spells it."""
    whole = (printer.value(node) for node in uses.nodes if isinstance(node, op.Template))
    parts = (printer.quote(use.value) for use in uses.constants if isinstance(use.value, str) and not use.in_template)
    return [*whole, *parts]


def _counts(uses: Uses, piece: Piece, has_unit: bool) -> bool:
    """Whether a number is in the reading: as it is, in another unit, as a percentage, or as a count of things."""
    number = size(as_number(piece.exact) or 0)
    forms = [number]
    if has_unit:
        forms += [1 + number / 100, 1 - number / 100, 100 + number, 100 - number]
        forms += [number * unit for unit in _UNITS] + [number / unit for unit in _UNITS]
    if any(use.sizes & {*map(size, forms)} for use in uses.constants) or number in counts_of(uses):
        return True
    texts = [bare(text).replace(",", "") for text in (*texts_of(uses), *uses.names)]
    if any(within(piece.exact.lstrip("-"), text) or number in whole_numbers(text) for text in texts):
        return True
    decimals = (found[1] for text in texts if (found := re.search(r"0\.(0+)", text)))  # as in the pattern 0.00
    years = (int(found[1]) for text in texts if (found := re.match(r'"(\d{4})-', text)))  # after 2025 is from 2026
    return any(len(zeros) == number for zeros in decimals) or any(abs(year - number) == 1 for year in years)


def counts_of(uses: Uses) -> set[int]:
    """The numbers that a reading's shape may stand for, as a list of three items does."""
    counts = {len(node.items) for node in uses.nodes if isinstance(node, op.ListOf)}
    counts |= {len(node.fields) for node in uses.nodes if isinstance(node, op.RecordOf)}
    counts |= {len(node.parameters) for node in uses.nodes if isinstance(node, op.Def)}
    return counts | {1 for call in uses.calls if call.tool in ("range", "first")}  # to n + 1 exclusive is to n


def _used(line: LooseLine, uses: Uses, piece: Piece) -> bool:
    if piece.kind == "tool":
        called = [*(call.tool for call in uses.calls), *(node.name for node in uses.nodes if isinstance(node, op.Def))]
        called += ["add" for node in uses.nodes if isinstance(node, op.Binary) and node.operator == "+"]
        return piece.text[1:].lower() in ("infer", *map(str.lower, called))
    if piece.kind == "register":
        name, *steps = re.findall(r"\w+", piece.text)
        held = {*map(key, uses.names), *(key(str(use.value)) for use in uses.constants)}
        return key(name) in map(key, uses.names) and all(key(step) in held or step.isdigit() for step in steps)
    if _is_in_a_text(uses, piece):
        return True
    if piece.kind == "code":  # 1,5 may be one number or two
        sizes = {each for use in uses.constants for each in use.sizes}
        ways = [piece.text.split(","), [piece.text.replace(",", ".")]]
        if any(all((n := as_number(each)) is not None and size(n) in sizes for each in way) for way in ways):
            return True
        return any(_is_same_date(piece.text, text) for text in texts_of(uses))
    return _is_no_file(line, uses, piece) if piece.kind == "path" else _is_named(uses, piece)


def _is_in_a_text(uses: Uses, piece: Piece) -> bool:
    """A quoted text that stands alone keeps its case."""
    if piece.exact in (*texts_of(uses), *(printer.quote(str(use.value)) for use in uses.constants if use.in_template)):
        return True
    inside = bare(piece.exact[1:-1])
    texts = (bare(each[1:-1]) for each in texts_of(uses))
    has_case = piece.kind == "quoted" and not any(map(is_like, uses.nodes)) and not _is_field(uses, inside)
    longer = (each for each in texts if each != inside or not has_case)
    return bool(inside) and any(within(inside.removeprefix("./").rstrip("/") or inside, each) for each in longer)


def _is_field(uses: Uses, name: str) -> bool:
    return any(use.role == "field" and bare(str(use.value)) == name for use in uses.constants)


def _is_same_date(typed: str, text: str) -> bool:
    return not {*dates.readings(typed).values()}.isdisjoint(dates.readings(text[1:-1]).values())


def _is_no_file(line: LooseLine, uses: Uses, piece: Piece) -> bool:
    """As row.city, names.length and i.e are not."""
    name, _, rest = piece.text.partition(".")
    registers = (printer.value(node).lower() for node in uses.nodes if isinstance(node, op.Register))
    if f"${piece.text.lower()}" in registers or piece.text in ("i.e", "e.g"):
        return True
    as_part = key(rest) in (key(str(use.value)) for use in uses.constants if use.role == "field")
    return line.register(name) in uses.read and (as_part or line.register(name) not in line.named)


def _is_named(uses: Uses, piece: Piece) -> bool:
    """As in: call it "total"."""
    return any(key(name) == key(piece.text) for name in uses.names if name not in uses.read)
