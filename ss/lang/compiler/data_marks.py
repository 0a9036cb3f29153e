"""Marks the places where data is put into a path or a report's Markdown, so that it stays a name or a text there."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from ss.lang import file_names, markup
from ss.lang import opcodes as op
from ss.lang.access import PURE
from ss.lang.compiler import instructions as ins
from ss.lang.compiler.origins import ANY, Origins, Source
from ss.lang.effects import PureFunction, signature_of

# typed: in the program    given: an input, or the result of a command or a server, which may be anything
# path: a file that is there    markdown: a model's answer or a .md file    data: a cell, a field or a file's text
Kind: TypeAlias = Literal["typed", "given", "path", "markdown", "data"]

_HOLE = "\0"  # for a register in a quoted text
_LIKE_PATH = re.compile(r"(?!.*://)(?:.*[/\\].*|.*\.(?:\w{1,5}|\0))")
_MARKDOWN_FILE = re.compile(r"(?i)(?:^|\.)(?:md|markdown|json)$")  # a JSON file may hold a report's list of parts
_PATHS_FIELD, _FILE_COLUMN = "attachments", "file"  # of a mail that is sent, and of the rows of a folder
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
                elif each.tool.access.changes:
                    marks.path(given._replace(keys=(_PATHS_FIELD,)))
    if marks.changed or marks.wrapped:
        linked.pure = linked.pure | _WRAPPERS
        for _, each in origins.placed:
            vars(each).update({name: marks.applied(value) for name, value in vars(each).items() if name != "target"})


class _Marks:
    def __init__(self, origins: Origins, declared: list[op.Opcode]) -> None:
        self._origins = origins
        self._inputs: dict[str | None, Kind] = {
            each.into: "path" for each in declared if isinstance(each, op.Trigger) and each.on == "file"
        }
        self.changed: dict[int, tuple[type[op.Node], dict[str, object]]] = {}  # by id(), a node's new class and fields
        self.wrapped: dict[int, str] = {}
        self._known: dict[object, set[Kind]] = {}

    def applied(self, node: Any) -> Any:
        made = node
        if type(node) is tuple:
            made = tuple(map(self.applied, node))
        elif isinstance(node, dict):
            made = {name: self.applied(each) for name, each in node.items()}
        elif isinstance(node, op.Node):
            kind, added = self.changed.get(id(node), (type(node), {}))
            made = kind.model_construct(**self.applied(node.__dict__), **added)
            if tool := self.wrapped.get(id(node)):
                made = op.CallExpr.model_construct(tool=tool, named=(("value", made),))
        return made

    def path(self, start: Source) -> None:
        pending = [start]
        for each in pending:
            for source in self._origins.makers(each):
                if isinstance(node := source.maker, op.CallExpr) and id(node) not in self._known:
                    self._known[id(node)] = set()
                    pending += (source._replace(maker=given) for given in self._origins.worked_on(node))
                    for fields in self._records(node, source):
                        if not self._kinds(fields, for_path=True) & {"path", "given"}:
                            self.wrapped[id(fields.maker)] = "#fields_as_names"
                if not isinstance(node, op.Template) or id(node) in self.changed:
                    continue
                if node is start.maker or _LIKE_PATH.fullmatch(_outline(node.parts)):
                    pieces = dict(_pieces(source, node))
                    names = frozenset(at for at, piece in pieces.items() if self._is_name(piece, node, at))
                    self.changed[id(node)] = ins.PathTemplate, {"names": names}
                    pending += (piece for at, piece in pieces.items() if at not in names)

    def _is_name(self, piece: Source, whole: op.Template, at: int) -> bool:
        kinds = self._kinds(piece, for_path=True)
        before, after = _outline(whole.parts[:at]), _outline(whole.parts[at:])[1:]
        is_whole_step = before.endswith(("/", "\\")) and after[:1] in ("", "/", "\\")
        is_inside_name = before.strip(_HOLE) != "" and not is_whole_step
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
                pieces, lines = dict(_pieces(source, node)), _lines(node)
                data = frozenset(at for at, piece in pieces.items() if self._is_data(piece, lines[at] != _HOLE))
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
        kinds = self._kinds(source, for_path=False)
        return bool(kinds) and kinds <= ({"data", "path", "given"} if among_words else {"data", "path"})

    def _kinds(self, start: Source, for_path: bool) -> set[Kind]:
        """For a path, typed words count only if they hold a slash, or are all that there is."""
        node = start.maker
        key = (node if isinstance(node, (op.Register, op.Mention)) else id(node), *start[1:], for_path)
        if key in self._known:
            return self._known[key]
        kinds, pending, seen = set[Kind](), [start], set[int]()
        while pending:
            for source in self._origins.makers(pending.pop()):
                if id(node := source.maker) in seen and isinstance(node, (op.Template, op.CallExpr)):
                    continue
                seen.add(id(node))
                if isinstance(node, op.Template):
                    has_slash = bool(re.search(r"[/\\]", _outline(node.parts)))
                    kinds |= {"typed"} if not for_path else {"path"} if has_slash else set()
                    pending += (piece for _, piece in _pieces(source, node))
                elif isinstance(node, op.CallExpr) and self._origins.pure[node.tool].returns == "text":
                    last = node.named[-1][1] if node.named[1:] else None  # as in %join $steps "/"
                    kinds |= (
                        {"typed"} if for_path and isinstance(last, op.Constant) and "/" in str(last.value) else set()
                    )
                    pending += (source._replace(maker=each, keys=()) for each in self._origins.worked_on(node))
                elif kind := self._kind(source):
                    kinds.add(kind)
        self._known[key] = kinds
        return kinds

    def _kind(self, source: Source) -> Kind | None:
        match node := source.maker:
            case op.Constant():
                return (
                    None if not (node.value and isinstance(node.value, str)) else "data" if source.in_row else "typed"
                )
            case ins.Ask():
                return "markdown"
            case ins.TakeInput() if node.name in self._inputs:
                return self._inputs[node.name]
            case ins.Use() if node.tool.access.reads == "files":
                if node.tool.access.names_only or source.keys == (_FILE_COLUMN,):
                    return "path"
                is_whole_text = node.tool.returns == "text" and not source.keys
                return "markdown" if is_whole_text and self._may_be_markdown(node, source) else "data"
            case ins.Use() if node.tool.access.reads == "web" or node.tool.access.scout == "peek":
                return "data"
            case ins.Use() | ins.TakeInput() | None:
                return "data" if set(source.keys[: -1 if source.may_end else None]) - {ANY} else "given"
        return None

    def _may_be_markdown(self, read: ins.Use, source: Source) -> bool:
        """Whether the file's name or pattern is one for Markdown, or is left to an input."""
        pending, seen = [Source(each, source.routine) for each in read.arguments.values()], {id(read)}
        while pending:
            for found in self._origins.makers(pending.pop()):
                node = found.maker
                typed = _outline(node.parts) if isinstance(node, op.Template) else getattr(node, "value", "")
                if isinstance(node, ins.TakeInput) or (isinstance(typed, str) and _MARKDOWN_FILE.search(typed)):
                    return True
                if isinstance(node, ins.Use) and id(node) not in seen:
                    seen.add(id(node))
                    pending += (Source(each, found.routine) for each in [*node.arguments.values()][-1:])
        return False


def _pieces(source: Source, template: op.Template) -> Iterator[tuple[int, Source]]:
    for at, part in enumerate(template.parts):
        if not isinstance(part, str):
            is_last = isinstance(part, op.Mention) and at == len(template.parts) - 1
            yield at, Source(part, source.routine, may_end=is_last)


def _outline(parts: tuple[str | op.Register | op.Mention, ...]) -> str:
    """The typed text, with a hole for each register. In "$name.txt" the ending may be typed too."""
    ends = (f".{each.trail[-1]}" if isinstance(each, op.Mention) else "" for each in parts)
    return "".join(each if isinstance(each, str) else _HOLE + end for each, end in zip(parts, ends, strict=True))


def _is_cell(template: op.Template, at: int) -> bool:
    return _outline(template.parts[:at]).rpartition("\n")[2].lstrip(f" {_HOLE}").startswith("|")


def _lines(template: op.Template) -> dict[int, str]:
    """The outline of the line on which each register stands."""
    typed = "".join(each if isinstance(each, str) else _HOLE for each in template.parts)
    lines = (line.strip() for line in typed.split("\n") for _ in range(line.count(_HOLE)))
    return dict(zip((at for at, each in enumerate(template.parts) if not isinstance(each, str)), lines, strict=False))
