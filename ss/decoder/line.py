"""A loose line in its place, and which of the names in scope it may speak of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

from ss.decoder.pieces import Piece, bare, cut, key, stems
from ss.decoder.scope import RESULT, Scope
from ss.lang import opcodes as op
from ss.lang.compiler.blocks import ARMS, OPENERS

# A line with one of these is shown the last result, and is read again if that changes.
_POINTING = frozenset(("it", "its", "them", "their", "that", "this", "these", "those", "result", "answer", "same"))
_LONGEST_NAME = 5  # in words
_EXACTLY = re.compile(r"\bexact(?:ly)?\b|case.sensitiv|[=!]=", re.IGNORECASE)


@dataclass(frozen=True)
class LooseLine:
    source: str
    scope: Scope
    depth: int | None = None  # how many blocks it must leave open, where the rest of the file settles that
    follows_if: bool = False  # the line above is a whole `if`, to which this one may add an arm
    is_last: bool = False  # the next line is an `end`
    indents: bool | None = None  # whether the next line is set further in, if this file is indented at all
    program: Sequence[str] = ()  # the file's statements with their comments
    place: int = 0  # of this one among them

    def looks_unlike(self, reading: Sequence[op.Opcode]) -> bool:
        """Indentation means nothing to the language, but it is a hint of whether this line heads a block."""
        return self.indents is not None and self.indents != (reading[-1].op in (*OPENERS, *ARMS))

    def opening(self, depth: int | None, indents: bool | None, is_last: bool = False) -> "LooseLine":
        return replace(self, depth=depth, indents=indents, is_last=is_last)

    def goes_on_with(self, reading: Sequence[op.Opcode]) -> bool:
        """As "otherwise show ..." does after "if ... show ...". It then closes that block too."""
        return self.follows_if and len(reading) > 1 and reading[0].op in ("ELIF", "ELSE") and reading[-1].op == "END"

    @cached_property
    def pieces(self) -> list[Piece]:
        return cut(self.source)

    @property
    def below(self) -> Sequence[str]:
        return self.program[self.place + 1 :]

    @cached_property
    def says_exactly(self) -> bool:
        """Whether capitals count where it compares words."""
        return bool(_EXACTLY.search(self.unquoted))

    def spelling(self, name: str) -> str:
        """A new column's name as the line has it, given the model's spelling, such as Days_Late."""
        for piece in self.pieces:
            if piece.kind == "quoted" and key(piece.text) == key(name):
                return piece.text[1:-1]
        pattern = r"[\W_]{0,3}".join(map(re.escape, re.findall(r"[^\W_]+", name)))
        found = re.findall(rf"(?i)(?<!\w){pattern}(?!\w)", self.source) if pattern else []
        return (
            max(found, key=lambda each: (key(each) == key(name), each[0].isupper()))
            if found
            else name.replace("_", " ")
        )

    @cached_property
    def wording(self) -> str:
        """Its words for comparing with a text, also as they would be if `a dot csv` had been typed, not dictated."""
        said = bare(self.source)
        return f"{said} {said.replace(' dot ', '.')}"

    @cached_property
    def unquoted(self) -> str:
        return " ".join(piece.text for piece in self.pieces if piece.kind != "quoted")

    @cached_property
    def words(self) -> str:
        """The line's plain words alone."""
        return " ".join(piece.text for piece in self.pieces if piece.kind == "word")

    @cached_property
    def stems(self) -> set[str]:
        return stems(self.unquoted)

    @cached_property
    def word_stems(self) -> set[str]:
        """Those of its words and quoted texts, without its paths."""
        return stems(" ".join(piece.text for piece in self.pieces if piece.kind != "path"))

    @cached_property
    def tools(self) -> list[str]:
        """The tools that it names with a `%`."""
        lower = {name.lower(): name for name in self.scope.tools}
        named = (piece.text[1:] for piece in self.pieces if piece.kind == "tool")
        return [n if n in self.scope.tools else lower.get(n.lower(), n) for n in named if n.lower() != "infer"]

    @cached_property
    def infers(self) -> int:
        return sum(each.kind in ("word", "tool") and each.text.lower().lstrip("%") == "infer" for each in self.pieces)

    @cached_property
    def marked(self) -> list[str]:
        """The names that it writes with a `$`, in texts too."""
        return [name for piece in self.pieces for name in re.findall(rf"(?<!\\)\$\{{?({op.NAME})", piece.exact)]

    @cached_property
    def points_back(self) -> bool:
        return any(piece.text.lower() in _POINTING for piece in self.pieces)

    def register(self, name: str) -> str | None:
        """The register that has this name, give or take case and spacing."""
        if name in self.scope.registers:
            return name
        alike = self._by_key.get(key(name), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.scope.registers:
            found.setdefault(key(name), []).append(name)
        return found

    @cached_property
    def spoken(self) -> dict[range, str]:
        """The registers that it names in full with no `$`, by their places among the pieces. The longest name wins."""
        found, at = {}, 0
        while at < len(self.pieces):
            runs = (range(at, min(end, len(self.pieces))) for end in range(at + _LONGEST_NAME, at, -1))
            run, name = next(((run, name) for run in runs if (name := self._name_at(run))), (range(at, at + 1), None))
            if name:
                found[run] = name
            at = run.stop
        return found

    def _name_at(self, run: range) -> str | None:
        pieces = self.pieces[run.start : run.stop]
        name = self.register("_".join(p.text for p in pieces)) if all(p.kind == "word" for p in pieces) else None
        return None if name == RESULT and self.scope.last not in (RESULT, None) else name  # "it" is the last result

    @cached_property
    def named(self) -> list[str]:
        """The registers in scope that it names in full."""
        return list(dict.fromkeys([*filter(None, map(self.register, self.marked)), *self.spoken.values()]))

    @cached_property
    def hinted(self) -> list[str]:
        """Those that its other words may mean: by a part, a plural, a slip of the keys, a kind or a field."""
        taken = {at for run in self.spoken for at in run}
        kinds = ("word",) if self.points_back else ("word", "path")  # "save it as sales.csv" does not mean sales
        rest = (piece for at, piece in enumerate(self.pieces) if at not in taken and piece.kind in kinds)
        said = stems(" ".join(piece.text if piece.kind == "word" else piece.text.split(".")[0] for piece in rest))
        said |= {word[0] for word in said if word[1:] == "th"}  # the ith item
        long_words = [word for word in said if len(word) > 3]
        found = []
        for name, known in self.scope.registers.items():
            parts = {part for part in stems(name) if len(part) > 2 or part == name}
            by_field = known.kind == "record" and any(stems(field) <= said for field, _ in known.fields)
            if parts & said or by_field or (len(name) > 3 and get_close_matches(key(name), long_words, 1, 0.8)):
                found.append(name)
        for kind in said & {"list", "record", "table"}:
            alike = [name for name in self.scope.registers if self.kind_of(name) == kind]
            found += alike if len(alike) == 1 and not self.named else []
        if not any(self.scope.registers[name].row.fields for name in (*self.named, *found)) and self.it != RESULT:
            found += self._tables_with(said)
        return [name for name in dict.fromkeys(found) if name not in self.named]

    def _tables_with(self, said: set[str]) -> list[str]:
        """The tables that have the most of these words as columns."""
        tables = self.scope.registers.items()
        counts = {name: sum(stems(field) <= said for field, _ in known.row.fields) for name, known in tables}
        return [name for name, count in counts.items() if count == max(1, *counts.values())]

    def kind_of(self, name: str) -> str:
        known = self.scope.registers[name]
        return "table" if known.kind == "list" and known.row.fields else known.kind

    @cached_property
    def it(self) -> str | None:
        """The last result, if the line may mean it."""
        return (
            self.scope.last
            if self.scope.last in self.scope.registers and (self.points_back or not self.named)
            else None
        )

    def shortened(self, width: int) -> dict[str, Piece]:
        """Its long texts, by the start that stands for each. To copy one out would cost time and invite slips."""
        found: dict[str, Piece] = {}
        for piece in self.pieces:
            if piece.kind == "quoted" and len(piece.text) > width:
                found[" ".join(re.findall(r"[\w$]+", piece.text)[:5])[:40] + "." * (3 + len(found))] = piece
        return found
