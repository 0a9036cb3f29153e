"""Hints that a draft of Python drops something that its line's English says."""

import re
from collections.abc import Iterable, Iterator

from ss.decoder.line import LooseLine
from ss.decoder.pieces import Piece, bare, stems, within, words_of
from ss.decoder.proofs.omissions import counts_of, texts_of
from ss.decoder.proofs.uses import Uses
from ss.decoder.small_model.numerals import Numeral, numerals_in
from ss.decoder.small_model.tools import better_reader
from ss.decoder.taught import is_new, is_taught
from ss.lang import opcodes as op
from ss.lang.compiler.arguments import bind
from ss.lang.effects import Signature
from ss.lang.syntax import printer
from ss.lang.values import as_number

_FORBIDDING = re.compile(r"\b(?:do\s*n[o'’]?t|never)\b", re.IGNORECASE)
_DENYING = re.compile(r"(?<!\bor )\b(?:no|not|nor|cannot)\b|n['’]t\b", re.IGNORECASE)  # `or not` asks
_EXCEPTION = re.compile(r"\bbut\b.*", re.IGNORECASE)  # "show it, but don't round it"
# The names of tools that are everyday words too.
_EVERYDAY = frozenset(("add", "column", "count", "fail", "fill", "first", "get", "last", "match", "number", "score"))


def negates(line: LooseLine, uses: Uses) -> bool:
    """Whether the line says not to, anywhere but in a text or a condition that the reading keeps.

    A mere `no` or `not` counts only against an action, and only before the line's last value.
    """
    if any(isinstance(each, (op.Conditional, op.Where)) or each == op.Keyword(op="ELSE") for each in uses.nodes):
        return False
    quoted = {piece.exact for piece in line.pieces}
    kept = " ".join(each for each in texts_of(uses) if each not in quoted)

    def drops(negation: re.Pattern[str], said: Iterable[Piece]) -> bool:
        return len(negation.findall(_EXCEPTION.sub("", " ".join(piece.text for piece in said)))) > len(
            negation.findall(kept)
        )

    last = max((at for at, piece in enumerate(line.pieces) if piece.required), default=len(line.pieces))
    forbidden = drops(_FORBIDDING, (piece for piece in line.pieces if piece.kind != "quoted"))
    denied = drops(_DENYING, (piece for piece in line.pieces[:last] if piece.kind == "word"))
    acts = any(
        isinstance(each, op.Call) and (not each.target or not line.scope.tools[each.tool].is_pure)
        for each in uses.reading
    )
    reworded = any(isinstance(node, (op.Keyword, op.Inferring)) for node in uses.nodes)
    return (forbidden and (not reworded or bool(_FORBIDDING.match(line.source) and line.infers))) or (denied and acts)


def _counted(uses: Uses, numeral: Numeral) -> bool:
    if any(use.sizes & numeral.values for use in uses.constants):
        return True
    if any(within(numeral.text, bare(text).replace(",", "")) for text in texts_of(uses)):
        return True
    return bool(numeral.values & counts_of(uses))


def lost_words(line: LooseLine, uses: Uses) -> Iterator[str]:
    """What a new reading must keep of the line's plain words: numbers, names in scope, fields and tools."""
    yield from _lost_numbers(line, uses)
    texts = stems(" ".join(texts_of(uses)))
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
    said = stems(line.words)
    said -= stems(" ".join([*uses.names, *texts_of(uses)]))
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
        path = line.scope.known(given.get(tool.access.through)).text or ("a.pdf" if "pdf" in line.stems else "")
        is_cut_up = tool.returns == "text" and call not in uses.reading  # as the lines of any file may be
        if not is_cut_up and (other := better_reader(line, tool, path)):
            yield f"{path} is a file for {other.name}"


def _lost_numbers(line: LooseLine, uses: Uses) -> Iterator[str]:
    names = set(words_of(" ".join(uses.names)))
    for numeral in numerals_in(line.source):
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
    words = words_of(line.words)
    said = within(" ".join(words_of(tool.name)), " ".join(words))
    return said and (tool.is_skill or (tool.is_pure and not is_new(tool) and tool.name not in _EVERYDAY))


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
