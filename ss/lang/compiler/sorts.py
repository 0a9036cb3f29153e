"""Sorts a value by its origins: whether it may be typed, a path, Markdown or mere data."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from ss.lang import opcodes as op
from ss.lang.compiler import instructions as ins
from ss.lang.compiler.origins import ANY, Origins, Source

# typed: in the program    given: an input, or the result of a command or a server, which may be anything
# path: a file that is there    markdown: a model's answer or a .md file    data: a cell, a field or a file's text
Kind: TypeAlias = Literal["typed", "given", "path", "markdown", "data"]

HOLE = "\0"  # for a register in a quoted text
_MARKDOWN_FILE = re.compile(r"(?i)(?:^|\.)(?:md|markdown|json)$")  # a JSON file may hold a report's list of parts
_FILE_COLUMN = "file"  # of the rows of a folder


class Sorts:
    def __init__(self, origins: Origins, declared: list[op.Opcode]) -> None:
        self._origins = origins
        self._inputs: dict[str | None, Kind] = {
            each.into: "path" for each in declared if isinstance(each, op.Trigger) and each.on == "file"
        }
        self._known: dict[object, set[Kind]] = {}

    def of(self, start: Source, for_path: bool) -> set[Kind]:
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
                    has_slash = bool(re.search(r"[/\\]", outline(node.parts)))
                    kinds |= {"typed"} if not for_path else {"path"} if has_slash else set()
                    pending += (piece for _, piece in pieces_of(source, node))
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
                return "data" if is_field(source) else "given"
        return None

    def _may_be_markdown(self, read: ins.Use, source: Source) -> bool:
        """Whether the file's name or pattern is one for Markdown, or is left to an input."""
        pending, seen = [Source(each, source.routine) for each in read.arguments.values()], {id(read)}
        while pending:
            for found in self._origins.makers(pending.pop()):
                node = found.maker
                if isinstance(node, ins.TakeInput) or _MARKDOWN_FILE.search(typed_in(node)):
                    return True
                if isinstance(node, ins.Use) and id(node) not in seen:
                    seen.add(id(node))
                    pending += (Source(each, found.routine) for each in [*node.arguments.values()][-1:])
        return False


def is_field(source: Source) -> bool:
    return bool(set(source.keys[: -1 if source.may_end else None]) - {ANY})


def typed_in(node: object) -> str:
    return outline(node.parts) if isinstance(node, op.Template) else str(getattr(node, "value", ""))


def pieces_of(source: Source, template: op.Template) -> Iterator[tuple[int, Source]]:
    for at, part in enumerate(template.parts):
        if not isinstance(part, str):
            is_last = isinstance(part, op.Mention) and at == len(template.parts) - 1
            yield at, Source(part, source.routine, may_end=is_last)


def outline(parts: tuple[str | op.Register | op.Mention, ...]) -> str:
    """The typed text, with a hole for each register. In "$name.txt" the ending may be typed too."""
    ends = (f".{each.trail[-1]}" if isinstance(each, op.Mention) else "" for each in parts)
    return "".join(each if isinstance(each, str) else HOLE + end for each, end in zip(parts, ends, strict=True))
