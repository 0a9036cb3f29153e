"""A reading may drop nothing that its line holds."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ss.decoder.line import LooseLine
from ss.decoder.numerals import Numeral, size
from ss.decoder.pieces import Piece, bare, key, stems, within, words_of
from ss.decoder.proofs.uses import Uses
from ss.decoder.shortlist import better_reader
from ss.decoder.taught import is_new, is_taught
from ss.decoder.translate.prompt import examples
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.diagnostics import shorten
from ss.lang.effects import Signature
from ss.lang.syntax import printer
from ss.lang.values import as_number

_FORBIDDING = re.compile(r"\b(?:do\s*n[o'’]?t|never)\b", re.IGNORECASE)
_DENYING = re.compile(r"(?<!\bor )\b(?:no|not|nor|cannot)\b|n['’]t\b", re.IGNORECASE)  # `or not` asks


def omissions(line: LooseLine, uses: Uses) -> Iterator[str]:
    """What the line holds and the reading drops."""
    if line.infers and not any(isinstance(node, op.Inferring) for node in uses.nodes):
        yield "it drops the `infer`"
    for piece in line.pieces:
        if piece.required and piece.kind != "number" and not _used(line, uses, piece):
            yield f"it drops {shorten(piece.text)}"
    for numeral in line.numerals:
        if numeral.required and as_number(numeral.text) is not None and not _counted(uses, numeral):
            yield f"it drops {numeral.text}"


def negates(line: LooseLine, uses: Uses) -> bool:
    """Whether the line says not to, anywhere but in a text or a condition that the reading keeps.

    A mere `no` or `not` counts only against an action, and only before the line's last value.
    """
    if any(isinstance(each, (op.Conditional, op.Where)) or each == op.Keyword(op="ELSE") for each in uses.nodes):
        return False
    quoted = {piece.exact for piece in line.pieces}
    kept = " ".join(each for each in _texts(uses) if each not in quoted)

    def drops(negation: re.Pattern[str], said: Iterable[Piece]) -> bool:
        return len(negation.findall(" ".join(piece.text for piece in said))) > len(negation.findall(kept))

    last = max((at for at, piece in enumerate(line.pieces) if piece.required), default=len(line.pieces))
    forbidden = drops(_FORBIDDING, (piece for piece in line.pieces if piece.kind != "quoted"))
    denied = drops(_DENYING, (piece for piece in line.pieces[:last] if piece.kind == "word"))
    acts = any(
        isinstance(each, op.Call) and (not each.target or not line.scope.tools[each.tool].is_pure)
        for each in uses.reading
    )
    reworded = any(isinstance(node, (op.Keyword, op.Inferring)) for node in uses.nodes)
    return (forbidden and (not reworded or bool(_FORBIDDING.match(line.source) and line.infers))) or (denied and acts)


def _texts(uses: Uses) -> list[str]:
    """Each text in a reading, as an exact line spells it."""
    whole = (printer.value(node) for node in uses.nodes if isinstance(node, op.Template))
    parts = (printer.quote(use.value) for use in uses.constants if isinstance(use.value, str) and not use.in_template)
    return [*whole, *parts]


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
        return any(all((n := as_number(each)) is not None and size(n) in sizes for each in way) for way in ways)
    return _is_no_file(line, uses, piece) if piece.kind == "path" else _is_named(uses, piece)


def _is_in_a_text(uses: Uses, piece: Piece) -> bool:
    """A quoted text that stands alone keeps its case."""
    if piece.exact in (*_texts(uses), *(printer.quote(str(use.value)) for use in uses.constants if use.in_template)):
        return True
    inside = bare(piece.exact[1:-1])
    texts = (bare(each[1:-1]) for each in _texts(uses))
    longer = (each for each in texts if each != inside or piece.kind != "quoted")
    return bool(inside) and any(within(inside.removeprefix("./").rstrip("/") or inside, each) for each in longer)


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


def _counted(uses: Uses, numeral: Numeral) -> bool:
    if any(use.sizes & numeral.values for use in uses.constants):
        return True
    if any(within(numeral.text, bare(text).replace(",", "")) for text in _texts(uses)):
        return True
    lengths = [len(node.items) for node in uses.nodes if isinstance(node, op.ListOf)]  # a list of 3: ...
    lengths += [len(node.parameters) for node in uses.nodes if isinstance(node, op.Def)]
    lengths += [1 for call in uses.calls if call.tool in ("range", "first")]  # to n + 1 exclusive is to n
    return bool(numeral.values & set(lengths))


def lost_words(line: LooseLine, uses: Uses) -> Iterator[str]:
    """What a new reading must keep of the line's plain words: numbers, names in scope, fields and tools."""
    yield from _lost_numbers(line, uses)
    texts = stems(" ".join(_texts(uses)))
    tools = [line.scope.tools[call.tool] for call in uses.calls]
    names = stems(" ".join([*uses.names, *(str(use.value) for use in uses.constants if use.role == "field")]))
    # A word may be part of another name, or the tool's own word for something, as in "the file notes.txt".
    explained = names | stems(" ".join(f"{tool} {tool.about}" for tool in tools))
    marks = any(piece.kind in ("register", "tool") for piece in line.pieces)  # its writer would have marked a name
    for place, name in line.spoken.items():
        after = line.pieces[place.stop : place.stop + 1]
        labels = after and (after[0].kind in ("quoted", "path", "register") or after[0].text in uses.set)
        is_article = name == "a" and after and after[0].kind == "word"
        if not (name in uses.names or labels or is_article or stems(name) <= explained | (texts if marks else set())):
            yield f"it drops {name}"
    for call, tool in zip(uses.calls, tools, strict=True) if line.it and line.it not in line.named else ():
        for name in (name for name in line.spoken.values() if name not in uses.names):
            if bind(call, tool).get(name) == op.Register(name=line.it or ""):  # "research the topic and call it notes"
                yield f"it drops {name}"
    for name in uses.read & line.scope.registers.keys():
        said = [field for field, _ in line.scope.registers[name].row.fields if stems(field) <= line.stems - stems(name)]
        if said and not any(stems(field) <= names | texts for field in said) and name in line.named:
            yield f"it drops the field {said[0]}"
    if not any(isinstance(node, (op.Binary, op.Not, op.Where, op.Inferring, op.Def)) for node in uses.nodes):
        used = explained | texts
        for tool in line.scope.tools.values():
            if _is_asked_for(line, tool) and not stems(tool.name) <= used:
                yield f"it drops {tool.name}"
    yield from _lists_as_words(line, uses)


def slips(line: LooseLine, uses: Uses) -> Iterator[str]:
    """Where a new reading takes a tool's close neighbour, or leaves out a switch that the line names."""
    said = stems(" ".join(piece.text for piece in line.pieces if piece.kind == "word"))
    said -= stems(" ".join([*uses.names, *_texts(uses)]))
    tools = [line.scope.tools.get(call.tool) for call in uses.calls]
    for call, tool in zip(uses.calls, tools, strict=True):
        if not (tool and tool.is_standard):
            continue
        given = bind(call, tool)
        params = () if tool.access.content else tool.params  # "replacing it" is what any write does
        # `descending` may also be a list of switches, so its kind is "any".
        switches = (each.name for each in params if each.kind == "yes/no" or each.name == "descending")
        switches = (name for name in switches if name not in given and is_taught(tool, name))
        movers = (each.name for each in line.scope.tools.values() if each.access.source and each not in tools)
        names = (*switches, *(movers if tool.access.source else ()))
        yield from (f"it drops {name}" for name in names if stems(name) <= said)
        path = line.scope.known(given.get(tool.access.through)).text
        is_cut_up = tool.returns == "text" and call not in uses.reading  # as the lines of any file may be
        if not is_cut_up and (other := better_reader(line, tool, path)):
            yield f"{path} is a file for {other.name}"


def _lost_numbers(line: LooseLine, uses: Uses) -> Iterator[str]:
    names = set(words_of(" ".join(uses.names)))
    for numeral in line.numerals:
        counts = len(uses.read) in numeral.values or len(uses.set) in numeral.values  # add the two numbers
        if numeral.required and not (_counted(uses, numeral) or counts or numeral.text in names):
            yield f"it drops {numeral.text}"
        if numeral.text.endswith(" percent") and not _counted(uses, numeral) and _computes(uses):
            yield f"it drops {numeral.text}"
    signed = {use.value for use in uses.constants if use.sizes}
    subtracts = any(isinstance(node, op.Binary) and node.operator == "-" for node in uses.nodes)
    for number in (as_number(piece.exact) for piece in line.pieces if piece.kind == "number"):
        if number and number < 0 and number not in signed and -number in signed and not subtracts:
            yield f"it drops the sign of {number}"


def _computes(uses: Uses) -> bool:
    return any(isinstance(node, op.Binary) and node.operator in "+-*/" for node in uses.nodes)


def _is_asked_for(line: LooseLine, tool: Signature) -> bool:
    words = words_of(" ".join(piece.text for piece in line.pieces if piece.kind == "word"))
    said = within(" ".join(words_of(tool.name)), " ".join(words))
    return said and (tool.is_skill or (tool.is_pure and not is_new(tool) and tool.name not in _plain_words()))


@cache
def _plain_words() -> set[str]:
    """Words that the prompt's examples use without meaning a tool, as "get" and "add" are."""
    return {word for said, code in examples() for word in set(words_of(said.rpartition("\n")[2])) - set(words_of(code))}


def _lists_as_words(line: LooseLine, uses: Uses) -> Iterator[str]:
    """`show the first rows of $table` is no text to print."""
    quoted = {piece.exact for piece in line.pieces}
    for value in (value for call in uses.calls for value in call.args if isinstance(value, op.Template)):
        lists = [
            part.name for part in value.parts if isinstance(part, op.Register) and line.scope.known(part).kind == "list"
        ]
        unquoted = [part for part in value.parts if isinstance(part, str) and bare(part) not in bare(" ".join(quoted))]
        if lists and printer.value(value) not in quoted and any(map(words_of, unquoted)) and not line.tools:
            yield f"it takes the words about {lists[0]} as a text"
