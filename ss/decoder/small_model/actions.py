"""Hints that a line asks for an outside action which the adapter was not taught. They use the tools' own words."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems, words_of
from ss.decoder.proofs.uses import Uses
from ss.decoder.shortlist import likely_tools
from ss.decoder.taught import is_new, is_taught, taught_about
from ss.lang.effects import Signature
from ss.lang.syntax import printer

NEW_NAME = re.compile(r"(?i)\b(?:call|name) (?:it|them|that) .*")
_SMALL_WORDS = stems("a an the and or of to in as from each your new file text path replace")
_LAST_STATEMENT = re.compile(r"(?s)\A((?:.*\n)? *)(\w+ = |)(?:write\(((?:f?\"[^\"]*\")|\w+), )?")


def new_actions(line: LooseLine) -> list[Signature]:
    """The new tools that the line is about, and older ones with the sentence on the new use that it speaks of."""
    if likely_tools(line, 1, 1):  # the program's own come first
        return []
    words = _words(line)
    standard = [tool for tool in line.scope.tools.values() if tool.is_standard]
    taught, found = [tool for tool in standard if not is_new(tool)], []
    for tool in (tool for tool in standard if tool.access.is_action):
        if is_new(tool):
            found += [tool] if _is_meant(words, tool, taught) else []
        elif tool.access.changes and stems(" ".join(words)) & _verbs(tool):
            endings = (each for each in re.findall(r"\.\w+", line.unquoted) if each not in taught_about(tool))
            cues = [f" {each} " for each in (*endings, _new_parameter(words, tool)) if each]
            sentences = (each for each in tool.about.split(". ") if any(cue in _spaced(each) for cue in cues))
            found += [replace(tool, about=sentence)] if (sentence := next(sentences, "")) else []
    return found


def better_start(line: LooseLine, code: str) -> str:
    """The adapter falls back on what it was taught. This begins its draft again, up to the new tool or parameter."""
    if line.tools or line.infers or code.rstrip().endswith(":") or not (meant := new_actions(line)):
        return ""
    tool = next((each for each in meant if re.search(rf"\b{each.name}\(", code)), meant[0])
    return _with_tool(line, code, tool) if is_new(tool) else _with_parameter(line, code, tool)


def _with_tool(line: LooseLine, code: str, tool: Signature) -> str:
    above, target, path = _LAST_STATEMENT.findall(code)[0]
    names, through = [each.name for each in tool.params], tool.access.through
    if (split := re.search(rf'\b{through}="([^".]*?)/?", (\w+)=', code)) and through and split[2] not in names:
        return f'{code[: split.start()]}{through}=f"{split[1]}/{{'  # it gave a folder, and the file's name apart
    if re.search(rf"\b{tool.name}\(", code) and not (path and through):
        return ""
    first = (each.name for each in tool.params if each.required or each.name in _words(line))
    written = f"{through}={path}, " if path and through else ""
    return f"{above}{target if tool.returns else ''}{tool.name}({written}{next(first, '')}"


def _with_parameter(line: LooseLine, code: str, tool: Signature) -> str:
    name, call = _new_parameter(_words(line), tool), re.search(rf"\b{tool.name}\((.*)\)\Z", code)
    if not (name and call):
        return ""
    paths = [piece.text for piece in line.pieces if piece.kind == "path"]
    if len(paths) == 1 and not re.match(rf'(?:\w+=)?"{re.escape(paths[0])}", [^"]', call[1]):
        return f'{code[: call.start(1)]}{tool.access.through}="{paths[0]}", {tool.access.content}'
    return "" if f"{name}=" in call[1] else f"{code[:-1]}, {name}"


def repeats(line: LooseLine, uses: Uses) -> Iterator[str]:
    """Given a tool with many parameters, it fills one that the line leaves out with the value of another."""
    texts = Counter(printer.quote(use.value) for use in uses.constants if isinstance(use.value, str))
    quoted = Counter(piece.exact for piece in line.pieces if piece.kind == "quoted")
    if (repeated := [text for text, times in quoted.items() if texts[text] > times]) and new_actions(line):
        yield f"the line has {repeated[0]} only once"
    for call in (call for call in uses.calls if any(tool.name == call.tool for tool in new_actions(line))):
        given = Counter(map(printer.value, (*call.args, *dict(call.named).values())))
        yield from (f"it uses {each} twice" for each, times in given.items() if times > 1 and each not in quoted)


def _words(line: LooseLine) -> list[str]:
    return words_of(re.sub(r"\S*/|\S+@\S+", " ", NEW_NAME.sub("", line.unquoted)))  # a folder's name says nothing


def _spaced(sentence: str) -> str:
    return f" {re.sub(r'[,;]', ' ', sentence.rstrip('.'))} "


def _is_meant(words: list[str], tool: Signature, taught: list[Signature]) -> bool:
    """The line starts with what the tool does, or has its verb and a word that sets it apart from older tools."""
    said, verbs = stems(" ".join(words)), _verbs(tool)
    own = stems(f"{tool.name} {tool.about.split('. ')[0].partition(', as ')[0]}") - _SMALL_WORDS
    if not tool.access.changes:
        return len(said & own) > 1
    others = stems(" ".join(each.about for each in taught if _verbs(each) & verbs and each.is_pure))
    opening = stems(" ".join([tool.name, *tool.about.split()[:3]])) - _SMALL_WORDS - others
    starts = stems(" ".join(words[:1])) & opening - {verb for each in taught for verb in _verbs(each)}
    parts = stems(" ".join(param.name for param in tool.params)) - _SMALL_WORDS
    return bool(starts - verbs) or bool(said & verbs and said & (own | parts) - verbs - others)


def _new_parameter(words: list[str], tool: Signature) -> str:
    """One that the lessons lacked, if the line names it once."""
    added = (param.name for param in tool.params if not is_taught(tool, param.name))
    return next((name for name in added if words.count(name) == 1 and name in words_of(tool.about)), "")


def _verbs(tool: Signature) -> set[str]:
    return stems(f"{tool.name.partition('_')[0]} {tool.about.partition(' ')[0]}") - _SMALL_WORDS
