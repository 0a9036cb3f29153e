"""Every value that a loose line might hold. Nothing here knows what a phrase means: the model chooses among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from ss import opcodes as op
from ss.decoder.pieces import NUMERALS, POSITIONS, Piece, as_text, cut
from ss.decoder.scope import Known, Scope, known_text
from ss.diagnostics import Problem
from ss.effects import Kind
from ss.syntax import printer
from ss.syntax.parser import parse

Form = Literal["atom", "name", "part", "formula", "words", "sentence"]
ODD = 0.2  # the weight of what is possible but seldom meant, such as an `else` outside any `if`
_OPENING = ("while", "until", "unless", "elif", "else", "end", "try", "return")
_SHORT = 3  # words in a name such as New York City


class Reading(NamedTuple):
    shown: str  # as the model writes it
    exact: tuple[str, ...]  # empty: the model is saying that something is missing or cannot be done
    weight: float = 1  # below 1: possible, but an odd thing to ask for


class Candidate(NamedTuple):
    shown: str
    exact: str
    covers: int  # a bit for each piece
    kind: Kind = "any"
    form: Form = "atom"
    weight: float = 1

    @property
    def first(self) -> int:
        return self.covers & -self.covers

    @property
    def unquoted(self) -> bool:
        """Whether it is a text made of bare words."""
        return self.form in ("words", "sentence")


def bits(first: int, last: int) -> int:
    return (2 << last) - (1 << first)


def exact_value(text: str) -> op.Expr | None:
    try:
        opcode = parse(f"return {text}")
    except Problem:
        return None
    return opcode.value if isinstance(opcode, op.Return) else None


class LooseLine:
    def __init__(self, source: str, scope: Scope) -> None:
        self.source = source
        self.scope = scope
        self.pieces = [self._respelled(piece) for whole in cut(source) for piece in self._parted(whole)]
        self.shown = self.between(0, len(self.pieces) - 1)
        self.required = sum(1 << at for at, piece in enumerate(self.pieces) if piece.required)
        self.tools = [(at, piece.text[1:]) for at, piece in enumerate(self.pieces) if piece.kind == "tool"]
        self.opens_with_keyword = bool(self.pieces) and self.pieces[0].text.lower() in _OPENING
        self.words = [(at, piece.text) for at, piece in enumerate(self.pieces) if piece.kind == "word"]
        self.said = {word.lower() for _, word in self.words}

    def _parted(self, piece: Piece) -> list[Piece]:
        """`budget-balance` is a subtraction if both are registers."""
        left, _, right = piece.text.partition("-")
        if piece.kind != "word" or not (self.scope.spelling(left) and self.scope.spelling(right)):
            return [piece]
        at = piece.start + len(left)
        minus = Piece("sign", "-", "-", at, at + 1)
        return [Piece("word", left, left, piece.start, at), minus, Piece("word", right, right, at + 1, piece.end)]

    def _respelled(self, piece: Piece) -> Piece:
        """`$Total` is `$total`, and `row.city` is a field if `$row` may be a record."""
        if piece.kind == "tool":
            name = piece.text[1:]
            if name.lower() == "infer":
                return piece._replace(kind="word", text="infer")
            return piece if name in self.scope.tools else piece._replace(text=piece.text.lower())
        match = (
            re.fullmatch(rf"\$?({op.NAME})((?:[.\[].*)?)", piece.text) if piece.kind in ("register", "path") else None
        )
        if not match or not (name := self.scope.spelling(match[1]) or ""):
            return piece
        text, known = f"${name}{match[2]}", self.scope.registers[name]
        if piece.kind == "path" and match[2][1:] not in dict(known.fields):
            return piece
        if known.kind in ("text", "path", "url", "number") and match[2].startswith("."):
            return piece._replace(kind="path", text=text, exact=as_text(text))
        return piece._replace(kind="register", text=text, exact=text)

    def between(self, first: int, last: int) -> str:
        """These pieces as the model sees them."""
        run = self.pieces[first : last + 1]
        gaps = [" " * (piece.start > before.end) for before, piece in zip(run, run[1:], strict=False)]  # noqa: RUF007
        return "".join(gap + piece.text for gap, piece in zip(["", *gaps], run, strict=False))

    def names(self, at: int) -> bool:
        """Whether this piece could be a new name."""
        piece = self.pieces[at]
        letter = len(piece.text) == 1 and all(after.joining for after in self.pieces[at + 1 : at + 2])  # (a, b)
        return piece.kind == "word" and (letter or not piece.joining) and re.fullmatch(op.NAME, piece.text) is not None

    def unset(self, piece: Piece) -> bool:
        return piece.kind == "register" and re.split(r"[.\[]", piece.text[1:])[0] not in self.scope.registers

    @cached_property
    def stated_target(self) -> Candidate | None:
        """`NAME = ...` and `... -> NAME` leave no doubt about where the value goes."""
        texts = [piece.text for piece in self.pieces]
        if len(texts) > 2 and (texts[1] in ("=", ":=", "+=", "-=", "*=", "/=") or texts[-2] in ("->", "=>")):
            return self.target(len(texts) - 1 if texts[-2] in ("->", "=>") else 0)
        return None

    def target(self, at: int) -> Candidate | None:
        piece = self.pieces[at]
        if piece.kind != "register" and not self.names(at):
            return None
        text = piece.text if piece.kind == "register" else f"${self.scope.spelling(piece.text) or piece.text}"
        node = exact_value(text)
        form: Form = "atom" if piece.kind == "register" else "name"
        return Candidate(text, text, 1 << at, self.scope.known(node).kind, form) if node else None

    def targets(self, anywhere: bool = False) -> list[Candidate]:
        """Registers that the line may set. A new name with no `$` stands near one end of it."""
        if self.stated_target:
            return [self.stated_target]
        if new := [found for at, piece in enumerate(self.pieces) if self.unset(piece) and (found := self.target(at))]:
            return new
        ends = [at for at, piece in enumerate(self.pieces) if piece.kind != "sign"]
        near = {*ends[1:3], *ends[-2:]}
        places = (at for at, piece in enumerate(self.pieces) if anywhere or at in near or piece.kind == "register")
        if len(self.pieces) == 1 or self.opens_with_keyword:
            places = (at for at in places if at)
        return [found for at in places if (found := self.target(at))]

    @cached_property
    def values(self) -> list[Candidate]:
        found = [*self._single(), *self._formulas()]
        registers = {each.covers for each in found if each.form == "name" and each.exact.startswith("$")}
        found += [*self._parts(found), *(run for run in self._runs() if run.covers not in registers)]
        return sorted(found, key=lambda each: each.first)

    def _single(self) -> Iterator[Candidate]:
        for at, piece in enumerate(self.pieces):
            if piece.kind == "word":
                yield from self._named(at)
            elif piece.kind not in ("sign", "tool") and not self.unset(piece) and (node := exact_value(piece.exact)):
                kind = (
                    known_text(piece.text.replace("$", "")).kind
                    if piece.kind == "path"
                    else self.scope.known(node).kind
                )
                shown = f'"{piece.text}"' if piece.kind in ("path", "code") else piece.text
                yield Candidate(shown, piece.exact, 1 << at, kind)

    def _named(self, at: int) -> Iterator[Candidate]:
        """A numeral, or a register without its `$`: `unit price` may be `$unit_price`."""
        if (number := NUMERALS.get(self.pieces[at].text.lower())) is not None:
            yield Candidate(str(number), str(number), 1 << at, "number", "name")
        for last in range(at, min(at + _SHORT, len(self.pieces))):
            spelled = "_".join(piece.text for piece in self.pieces[at : last + 1])
            if (name := self.scope.spelling(spelled)) and spelled not in ("a", "A", "I", "to", "from"):
                for shown in (f"${name}", f'"{self.between(at, last)}"'):  # the model cannot know that it is one
                    yield Candidate(shown, f"${name}", bits(at, last), self.scope.registers[name].kind, "name")

    def _parts(self, wholes: list[Candidate]) -> Iterator[Candidate]:
        """A word close to a register may be one of its fields or positions."""
        for whole in (each for each in wholes if each.shown[0] == "$"):
            if not isinstance(node := exact_value(whole.exact), op.Register):
                continue
            known, place = self.scope.known(node), whole.first.bit_length() - 1
            for at, word in self.words:
                gap = self.pieces[min(at, place) + 1 : max(at, place)]
                if at == place or len(gap) > 3 or any(piece.required for piece in gap):
                    continue
                linked = 0 < len(gap) < 3 and all(piece.joining for piece in gap)
                owned = linked and (gap[0].text in ("of", "from", "in") if at < place else gap[0].text[1:] == "s")
                if (key := self._key(known, word, owned and self.names(at))) is not None:
                    part = op.Register(name=node.name, path=(*node.path, op.Constant(value=key)))
                    text = printer.value(part)
                    yield Candidate(text, text, whole.covers | 1 << at, self.scope.known(part).kind, "part")

    def _key(self, known: Known, word: str, owned: bool) -> str | int | None:
        if word.lower() in POSITIONS and known.kind in ("list", "any") and not known.fields:
            return POSITIONS[word.lower()]
        if known.fields:
            return next((name for name, _ in known.fields if name.lower() == word.lower()), None)
        return word if owned and known.kind in ("record", "any") else None

    def _formulas(self) -> Iterator[Candidate]:
        """Runs that are exact expressions once they are spaced out: `$total/2`, `[1, 2]`, `price*count`."""
        terms = [self._term(piece) for piece in self.pieces]
        if not {"+", "-", "*", "/", "[", "{"} & set(terms):
            return
        taken = 0
        for first in range(len(terms)):
            stop = next((at for at in range(first, len(terms)) if terms[at] is None), len(terms))
            for last in range(stop - 1, first, -1):
                node = None if taken >> first & 1 else exact_value(" ".join(filter(None, terms[first : last + 1])))
                if isinstance(node, (op.Binary, op.ListOf, op.RecordOf)):
                    taken, text = bits(first, last), printer.value(node, 0)
                    yield Candidate(text, text, taken, self.scope.known(node).kind, "formula")

    def _term(self, piece: Piece) -> str | None:
        if piece.kind == "word":
            name = self.scope.spelling(piece.text)
            return f"${name}" if name else piece.text if piece.text in ("true", "false", "null") else None
        foreign = (
            piece.kind == "tool" or self.unset(piece) or (piece.kind == "sign" and piece.text not in "+-*/()[]{},:")
        )
        return None if foreign else piece.exact

    def _runs(self) -> Iterator[Candidate]:
        """Unquoted words as text. Someone who quotes one text on a line would quote a sentence too."""
        quotes = any(piece.kind == "quoted" for piece in self.pieces)
        for first in range(len(self.pieces)):
            for last in range(first, len(self.pieces)):
                piece = self.pieces[last]
                if piece.kind in ("quoted", "tool") or piece.text in ("=", "->", "=>") or self.unset(piece):
                    break
                after = self.pieces[last + 1 : last + 2]
                dangling = piece.kind == "word" and piece.joining and after and after[0].kind != "sign"
                if (run := self.text(first, last)) and not dangling and not (quotes and run.form == "sentence"):
                    yield run

    def text(self, first: int, last: int) -> Candidate | None:
        run = self.pieces[first : last + 1]
        after = self.pieces[last + 1].text if last + 1 < len(self.pieces) else ""
        worded = any(piece.kind == "word" and (not piece.joining or piece.text[0].isupper()) for piece in run)
        inside = "".join(piece.text for piece in run if piece.kind == "sign")
        if not worded or run[0].kind == "sign" or after in ("!", "?") or inside.count("(") != inside.count(")"):
            return None
        if run[-1].kind == "sign" and run[-1].text not in "!?)%":
            return None
        short = len(run) <= _SHORT and all(piece.kind == "word" for piece in run)
        short = short and not any(piece.joining and piece.text.islower() for piece in (run[0], run[-1]))
        raw = self.source[run[0].start : run[-1].end]
        for piece in run:
            if piece.kind == "register":
                raw = raw.replace(self.source[piece.start : piece.end], piece.text)
        shown = self.between(first, last).replace('"', "'")
        return Candidate(f'"{shown}"', as_text(raw), bits(first, last), "text", "words" if short else "sentence")

    def listed(self, skip: int) -> Iterator[list[Candidate]]:
        """Two or more values with a comma, a slash or one joining word between each and the next."""
        items = [each for each in self.values if each.form in ("atom", "name", "words") and not each.covers & skip]

        def extend(chosen: list[Candidate]) -> Iterator[list[Candidate]]:
            end = chosen[-1].covers.bit_length()
            for item in items:
                gap = [piece.text for piece in self.pieces[end : item.first.bit_length() - 1]]
                if gap and set(gap) <= {",", "/", "and", "or"} and not self._crosses_a_joint(item):
                    yield [*chosen, item]
                    yield from extend([*chosen, item])

        for item in items:
            if not self._crosses_a_joint(item):
                yield from extend([item])

    def _crosses_a_joint(self, item: Candidate) -> bool:
        return item.form == "words" and any(item.covers >> at & 1 and word in ("and", "or") for at, word in self.words)


def covering(values: Sequence[Candidate], count: int, required: int, taken: int = 0) -> Iterator[tuple[Candidate, ...]]:
    """Ways to pick `count` values, in the line's order, that do not overlap and leave nothing required over."""
    left = required & ~taken
    if count == 0:
        if not left:
            yield ()
        return
    for index, value in enumerate(values):
        if left & (value.first - 1):
            return
        if not value.covers & taken:
            rest = values[index + 1 :] if count > 1 else ()
            if value.form == "sentence":  # one is enough, and more would multiply past all use
                rest = [each for each in rest if each.form != "sentence"]
            for others in covering(rest, count - 1, required, taken | value.covers):
                yield value, *others


def joined(values: Iterable[Candidate]) -> int:
    return sum(value.covers for value in values)


def fits(value: Candidate, kind: Kind) -> bool:
    """Whether a value could be of this kind."""
    if kind in ("any", "text") or value.kind in ("any", kind):
        return True
    return kind == "path" and value.kind == "text" and value.form != "sentence"
