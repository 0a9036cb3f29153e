"""Which lines the embedded model is asked for SQL about, and what it is shown."""

import re

from ss.decoder import schemas
from ss.decoder.line import LooseLine
from ss.decoder.pieces import stems
from ss.decoder.scope import RESULT
from ss.decoder.shortlist import likely_tools
from ss.decoder.small_model.tools import new_tools
from ss.decoder.translate import prompt
from ss.lang.effects import Signature

SKIP = "SKIP;"  # the model's reply to a line of another kind

_TABLE_FILE = re.compile(r"(?i)\.(?:csv|tsv|xlsx|xlsm|xls|ods)\b")
_TABLE_WORDS = re.compile(r"(?i)\b(?:table|sheets|spreadsheets?|workbooks|(?:csv|excel) files?|csvs)\b")
_OTHER_WORK = re.compile(r"(?i)\b(?:match|pair|line up|reconcile|score|review|chart|report|post|send|sample|compare)\b")
_POLITE = (
    r"(?:(?:please|kindly|now|then|and|so|okay|ok|finally|also|can you|could you|of (?:those|these|them))\b[, ]*)*"
)
_SHOWS = re.compile(
    rf"(?i)^{_POLITE}(?:what|which|who|whose|when|where (?:is|are|do)|how|is|are|does|do|did|list|give(?! each| every)"
    r"|tell|return|state|describe)\b|\b(?:show|display|print|let me see|tell me|give me)\b"
)
_FINDS = re.compile(
    rf"(?i)^{_POLITE}(?:find|count|get(?! rid)|take(?! out| away| off)|pick|select|grab|pull|look for|collect)\b"
)
# Words that say what to do with a table, and so stand for none of its values.
_ORDINARY = stems(
    """a an the all any each every of in on at to for from by with and or but not no is are was were be been do does did
    has have had there this that these those it its them their they we us our me my i you please can could would what
    which who whose how many much show display print list give tell find get return count number total sum add up
    average mean highest lowest largest smallest biggest most least more less than over under above below between top
    first last maximum minimum max min different distinct keep only just remove delete drop rid out sort order sorted
    ordered ascending descending alphabetical then row column table one call name named called as into per group
    altogether where when so now also left remaining result save put make new"""
)


def has_table_file(words: str) -> bool:
    return bool(_TABLE_FILE.search(words))


def shows(words: str) -> bool:
    return bool(_SHOWS.search(words)) or (words.rstrip().endswith("?") and not re.match(r"(?i)(?:can|could) ", words))


def finds(words: str) -> bool:
    """Whether these words pick something out, and leave their table as it is."""
    return bool(_FINDS.match(words))


def asks(words: str) -> bool:
    """Whether these words start by asking for an answer, and not for a change."""
    return bool(_SHOWS.match(words)) or words.rstrip().endswith("?") or finds(words)


def other_words(line: LooseLine) -> set[str]:
    """The line's words that are no name, no column and no everyday word about tables. They may stand for values."""
    names = (each for name, known in line.scope.registers.items() for each in (name, *dict(known.row.fields)))
    return {stem for stem in stems(line.source) - _ORDINARY - stems(" ".join(names)) if not stem.isdigit()}


def may_be_about(line: LooseLine) -> bool:
    """Whether the prompt for tables could read the line."""
    has_table = bool(line.scope.in_hand or _TABLE_WORDS.search(line.unquoted) or _is_row(line))
    return has_table and not (line.infers or line.tools or line.indents)


def _is_row(line: LooseLine) -> bool:
    return any(line.scope.registers[name].kind == "record" for name in line.named)


def is_about(line: LooseLine) -> bool:
    """Whether it should be tried first."""
    if not may_be_about(line) or _OTHER_WORK.search(_verbs(line)) or likely_tools(line, 1, 1):
        return False
    meant = schemas.tables_meant(line)
    names_table = any(name in line.named for name in meant)
    has_column = any(schemas.columns_said(line, name) for name in meant)
    if any(piece.kind == "path" for piece in line.pieces):
        return has_table_file(line.source) and (has_column or bool(re.search(r"(?i)\bsheets\b", line.source)))
    if _TABLE_WORDS.search(line.unquoted) or (names_table and not re.match(r"(?i)(?:if|while|unless)\b", line.source)):
        return True
    if any(block.kind == "FOR_EACH" for block in line.scope.blocks) or re.match(
        r"(?i)(?:if|while|unless)\b", line.source
    ):
        return False
    last = line.scope.last
    return bool(meant) and (has_column or (not line.named and (last is None or last in (*line.scope.tables, RESULT))))


def _verbs(line: LooseLine) -> str:
    """The first words of a line, which say what to do."""
    return " ".join(re.sub(f"(?i)^{_POLITE}", "", line.unquoted).split()[: 3 if " is " in line.source else 1])


def question(line: LooseLine) -> str:
    scope, meant = line.scope, schemas.tables_meant(line)
    shown = [f"Table: {schemas.described(line, name, private=False, few=bool(other_words(line)))}" for name in meant]
    others = (name for name in dict.fromkeys([*line.named, *line.hinted]) if name not in meant)
    held = [prompt.described(line, name, prompt.TIGHT.fields) for name in others if not scope.registers[name].is_table]
    examples = prompt.tables()[1]
    untaught = (tool for tool in new_tools(line) if not any(f"{tool.name}(" in code for _, code in examples))
    rows = [
        *(f"Function: {prompt.heading(tool, prompt.TIGHT.about)}" for tool in untaught if not _takes_table(tool)),
        *shown,
    ]
    return "\n".join(
        [
            *(rows or ["Table: none yet"]),
            *([f"Known: {', '.join(held)}"] if held else []),
            f"> {' '.join(line.source.split())}",
        ]
    )


def _takes_table(tool: Signature) -> bool:
    return bool(tool.params) and tool.params[0].kind == "list" and tool.returns == "list"
