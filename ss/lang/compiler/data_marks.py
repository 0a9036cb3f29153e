"""Marks the places where data is put into a path or a report's Markdown, so that it stays a name or a text there."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from ss.lang import file_names, markup
from ss.lang import opcodes as op
from ss.lang.access import PURE
from ss.lang.compiler import instructions as ins
from ss.lang.compiler.origins import ANY, Origins, Routine, Source
from ss.lang.compiler.sorts import HOLE, Sorts, is_field, outline, pieces_of, typed_in
from ss.lang.effects import PureFunction, signature_of

_LIKE_PATH = re.compile(r"(?!.*://)(?:.*[/\\].*|.*\.(?:\w{1,5}|\0))")
_PATHS_FIELD = "attachments"  # of a mail
_WRAPPERS = {
    f"#{each.__name__}": replace(signature_of(each, PURE), pure=PureFunction(each, safe=True))
    for each in (markup.as_data, markup.fields_as_data, file_names.fields_as_names)
}


def mark(linked: ins.Linked, declared: list[op.Opcode]) -> None:
    """Rewrite the instructions in place. `declared` has the program's inputs and triggers."""
    marks = _Marks(origins := Origins(linked), declared)
    for routine, each in origins.placed:
        if isinstance(each, ins.Hold) and each.output.file:
            marks.path(Source(each.output.file, routine))
        elif isinstance(each, ins.Use) and each.tool.is_standard:
            for param in (param for param in each.tool.params if param.name in each.arguments):
                given = Source(each.arguments[param.name], routine)
                if param.kind == "path":
                    marks.path(given)
                elif param.name == each.tool.access.markdown:
                    marks.markdown(given)
                elif param.name == _PATHS_FIELD and each.tool.access.sends:
                    marks.path(given)
                elif marks.is_mail(each, param.name, routine):
                    marks.path(given if param.name == _PATHS_FIELD else given._replace(keys=(_PATHS_FIELD,)))
    if marks.changed or marks.wrapped:
        linked.pure = linked.pure | _WRAPPERS
        for _, each in origins.placed:
            vars(each).update({name: marks.applied(value) for name, value in vars(each).items() if name != "target"})


class _Marks:
    def __init__(self, origins: Origins, declared: list[op.Opcode]) -> None:
        self._origins = origins
        self._sorts = Sorts(origins, declared)
        self.changed: dict[int, tuple[type[op.Node], dict[str, Any]]] = {}  # by id(), a node's new class and fields
        self.wrapped: dict[int, str] = {}
        self._followed: set[int] = set()  # the calls whose arguments are paths

    def applied(self, node: Any) -> Any:
        made: Any = node
        if type(node) is tuple:
            made = tuple(map(self.applied, node))
        elif isinstance(node, dict):
            made = {name: self.applied(each) for name, each in node.items()}
        elif isinstance(node, op.Node):
            kind, added = self.changed.get(id(node), (type(node), {}))
            made = kind.model_construct(**self.applied(node.__dict__), **added)
            if tool := self.wrapped.get(id(node)):
                made = op.CallExpr.model_construct(tool=tool, named=(("value", cast(op.Expr, made)),))
        return made

    def is_mail(self, use: ins.Use, parameter: str, routine: Routine) -> bool:
        """Whether this argument is sent, or saved as a draft."""
        if parameter != (access := use.tool.access).content:
            return access.sends
        paths = self._origins.makers(Source(use.arguments[access.through], routine))
        return any(typed_in(each.maker).lower().endswith(".eml") for each in paths)

    def path(self, start: Source) -> None:
        pending = [start]
        for each in pending:
            for source in self._origins.makers(each):
                if is_field(source):  # a text has no fields, so this one is not what was asked for
                    continue
                if isinstance(node := source.maker, op.CallExpr) and id(node) not in self._followed:
                    self._followed.add(id(node))
                    pending += (source._replace(maker=given) for given in self._origins.worked_on(node))
                    for fields in self._records(node, source):
                        if not self._sorts.of(fields, for_path=True) & {"path", "given"}:
                            self.wrapped[id(fields.maker)] = "#fields_as_names"
                if not isinstance(node, op.Template) or id(node) in self.changed:
                    continue
                if node is start.maker or _LIKE_PATH.fullmatch(outline(node.parts)):
                    pieces = dict(pieces_of(source, node))
                    names = frozenset(at for at, piece in pieces.items() if self._is_name(piece, node, at))
                    self.changed[id(node)] = ins.PathTemplate, {"names": names}
                    pending += (piece for at, piece in pieces.items() if at not in names)

    def _is_name(self, piece: Source, whole: op.Template, at: int) -> bool:
        kinds = self._sorts.of(piece, for_path=True)
        before, after = outline(whole.parts[:at]), outline(whole.parts[at:])[1:]
        is_whole_step = before.endswith(("/", "\\")) and after[:1] in ("", "/", "\\")
        is_inside_name = before.strip(HOLE) != "" and not is_whole_step
        return "path" not in kinds and (is_inside_name or not kinds & {"typed", "given"})

    def markdown(self, start: Source) -> None:
        pending, seen = [start], set[object]()
        while pending:
            source = pending.pop()
            if (key := (id(node := source.maker), *source[1:])) in seen:
                continue
            seen.add(key)
            if isinstance(node, (op.Register, op.CallExpr)) and not source.keys and self._is_data(source):
                self.wrapped[id(node)] = "#as_data"
            elif isinstance(node, op.Template) and id(node) not in self.changed:
                pieces, lines = dict(pieces_of(source, node)), _lines(node)
                data = frozenset(at for at, piece in pieces.items() if self._is_data(piece, lines[at] != HOLE))
                cells = frozenset(at for at in pieces if _is_cell(node, at))
                self.changed[id(node)] = ins.MarkdownTemplate, {"data": data, "cells": cells}
                pending += (piece for at, piece in pieces.items() if at not in data)
            elif isinstance(node, op.CallExpr) and self._origins.pure[node.tool].returns == "text":
                self.changed[id(node)] = ins.MarkdownCall, {}
                pending += self._into_text(node, source)
            elif isinstance(node, op.Constant) and source.in_row and isinstance(node.value, str):
                self.wrapped[id(node)] = "#as_data"
            else:
                pending += self._origins.before(source) or ()

    def _into_text(self, call: op.CallExpr, source: Source) -> Iterator[Source]:
        records = {id(fields.maker): fields for fields in self._records(call, source)}
        for _, given in call.named:
            if id(given) not in records:
                yield source._replace(maker=given, keys=(), in_row=False)
            elif self._is_data(records[id(given)], among_words=True):
                self.wrapped[id(given)] = "#fields_as_data"
            else:
                yield records[id(given)]

    def _records(self, call: op.CallExpr, source: Source) -> list[Source]:
        """The fields of each record that a tool such as %fill puts into its text."""
        records = {each.name for each in self._origins.pure[call.tool].params if each.kind == "record"}
        return [Source(given, source.routine, (ANY,), in_list=True) for name, given in call.named if name in records]

    def _is_data(self, source: Source, among_words: bool = False) -> bool:
        kinds = self._sorts.of(source, for_path=False)
        return bool(kinds) and kinds <= ({"data", "path", "given"} if among_words else {"data", "path"})


def _is_cell(template: op.Template, at: int) -> bool:
    return outline(template.parts[:at]).rpartition("\n")[2].lstrip(f" {HOLE}").startswith("|")


def _lines(template: op.Template) -> dict[int, str]:
    """The outline of the line on which each register stands."""
    typed = "".join(each if isinstance(each, str) else HOLE for each in template.parts)
    lines = (line.strip() for line in typed.split("\n") for _ in range(line.count(HOLE)))
    return dict(zip((at for at, each in enumerate(template.parts) if not isinstance(each, str)), lines, strict=False))
