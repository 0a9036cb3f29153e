"""Which lines the embedded model is asked for SQL about, and what it is shown."""

import re
from collections import Counter
from keyword import iskeyword

from ss.decoder import schemas
from ss.decoder.line import LooseLine
from ss.decoder.pieces import key, stems
from ss.decoder.scope import RESULT
from ss.decoder.shortlist import likely_tools
from ss.decoder.small_model.actions import new_actions
from ss.decoder.small_model.tools import new_tools
from ss.decoder.translate import prompt
from ss.decoder.translate.expressions import STEP
from ss.lang.effects import Signature

SKIP = "SKIP;"  # the model's reply to a line of another kind

_TABLE_FILE = re.compile(r"(?i)\.(?:csv|tsv|xlsx|xlsm|xls|ods)\b")
_TABLE_WORDS = re.compile(r"(?i)\b(?:table|sheets|spreadsheets?|workbooks|(?:csv|excel) files?|csvs)\b")
_OTHER_WORK = re.compile(r"(?i)\b(?:match|pair|line up|reconcile|score|review|chart|report|post|send|sample|compare)\b")
_NO_QUERY = re.compile(  # a chart, a list of parts, or one row as a record
    r"(?i)\b(?:a|bar|line|pie) (?:chart|graph)\b|,.* in(?:to)? a list\b"
    r'|a list of [^,]*"[^,]*,|\b(?:take|get|pick|is) the (?:first|last) of\b'
)
_SAVES = re.compile(r"(?i)(?:save|export)(?: it| that| this| them| the result)? (?:as|to|in|into) (\w[\w/-]*\.\w+)\W*")
_LOOKS_IN = re.compile(r"(?i)(?:v?look ?up|bring|get|fetch|pull|find|keep|remove)\b.*\b(?:in|from) ([\w/-]+\.\w+)")
_LEADS_ON = re.compile(r"(?i)(?::|\bfollowing|\bas follows|\bdo this)\W*$")
_FILE_WORK = re.compile(r"(?i)(?:open|load|read|import|save|write|export)\b")
_NO_TABLE_WORK = re.compile(r"(?i)(?:if|while|unless|let|start|begin|initiali[sz]e|say|otherwise|else|end|stop)\b")
_POLITE = (
    r"(?:(?:please|kindly|now|then|and|so|okay|ok|finally|also|can you|could you|i (?:want|need|would like)(?: to)?"
    r"|(?:of|from) (?:those|these|them))\b[, ]*)*"
)
_SHOWS = re.compile(
    rf"(?i)^{_POLITE}(?:what|which|who|whose|when|where (?:is|are|do)|how|is|are|does|do|did|list|give(?! each| every)"
    r"|tell|return|state|describe)\b|\b(?:show|display|print|let me see|tell me|give me)\b"
)
_FINDS = re.compile(
    rf"(?i)^{_POLITE}(?:find|determine|identify|count|get(?! rid)"
    r"|take(?! out| away| off)|pick|select|grab|pull|look for|collect)\b"
)
# Words that say what to do with a table, and so stand for none of its values.
_ORDINARY = stems(
    """a an the all any each every of in on at to for from by with and or but not no is are was were be been do does did
    has have had there this that these those it its them their they we us our me my i you please can could would what
    which who whose how many much show display print list give tell find get return count number total sum add up
    average mean highest lowest largest smallest biggest most least more less than over under above below between top
    first last maximum minimum max min different distinct keep only just remove delete drop rid out sort order sorted
    ordered ascending descending alphabetical then row column table one call name named called as into per group
    altogether where when so now also left remaining result save put make new take pick overall grand"""
)


def has_table_file(words: str) -> bool:
    return bool(_TABLE_FILE.search(words))


def file_looked_in(line: LooseLine) -> str:
    """The file of a second table, which the line uses without opening it first."""
    found = _LOOKS_IN.match(plainly(line.source))
    is_second = found and line.scope.in_hand and has_table_file(found[1]) and may_be_about(line)
    return found[1] if found and is_second and any(schemas.columns_said(line, t) for t in line.scope.tables) else ""


def plainly(words: str) -> str:
    """A line from its first word that says anything."""
    return re.sub(f"(?i)^{_POLITE}", "", words)


def values_named(line: LooseLine) -> list[str]:
    """The registers of numbers and texts that the line names, other than as a column."""
    columns = {key(name) for table in schemas.tables_meant(line) for name, _ in line.scope.registers[table].row.fields}
    named = Counter(line.spoken.values())
    is_one = (name for name in named if line.scope.registers[name].kind not in ("list", "record") and name != RESULT)
    return [name for name in is_one if named[name] > (key(name) in columns) and not STEP.fullmatch(name)]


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
    opens_block = line.indents or line.depth or _LEADS_ON.search(line.source)
    return has_table and not (line.infers or line.tools or opens_block)


def _is_row(line: LooseLine) -> bool:
    return any(line.scope.registers[name].kind == "record" for name in line.named)


def is_about(line: LooseLine) -> bool:
    """Whether it should be tried first."""
    if not may_be_about(line) or _OTHER_WORK.search(_verbs(line)) or likely_tools(line, 1, 1) or new_actions(line):
        return False
    if _NO_QUERY.search(line.source) or other_words(line) & stems("review reconcile"):
        return False
    meant, words = schemas.tables_meant(line), plainly(line.source)
    names_table = any(name in line.named for name in meant)
    in_names = stems(" ".join(values_named(line)))  # "total fines" does not speak of Fine
    has_column = any(not stems(each) <= in_names for name in meant for each in schemas.columns_said(line, name))
    if _FILE_WORK.match(words) and not re.search(r"(?i)\b(?:all|every|each)\b.*\bfolder", words):
        saves_some = has_column and re.search(r"(?i)\b(?:where|whose|with|columns?|only|by|over|under)\b", words)
        return has_table_file(words) and bool(saves_some or re.search(r"(?i)\bsheets\b(?! \w+ from)", words))
    if any(piece.kind == "path" for piece in line.pieces):
        return has_table_file(words) and has_column
    if _TABLE_WORDS.search(line.unquoted):
        return True
    in_loop = any(block.kind == "FOR_EACH" for block in line.scope.blocks)
    if in_loop and re.match(r"(?i)(?:add|append)\b", words) and _is_row(line):  # SQL has no word for the loop's row
        return False
    if _NO_TABLE_WORK.match(words) or (in_loop and not names_table and not re.search(r"(?i)\brows\b", words)):
        return False
    if (sets := re.match(r"(?i)set (.*?) to\b", words)) and not any(
        line.scope.registers[name].row.has(re.sub(r"(?i)^the | column$", "", sets[1])) for name in meant
    ):
        return names_table and bool(re.search(r"(?i)\b(?:per|by|each|every|where|whose)\b", words))
    last = line.scope.last
    is_in_hand = not line.named and (last is None or last in (*line.scope.tables, RESULT))
    return names_table or (bool(meant) and (has_column or is_in_hand))


def speaks_of_one(line: LooseLine) -> bool:
    """Whether it names a table or a column, and was not merely taken to mean the table in hand."""
    is_named = (name in line.named or schemas.columns_said(line, name) for name in schemas.tables_meant(line))
    return any(is_named) or bool(_TABLE_WORDS.search(line.unquoted))


def _verbs(line: LooseLine) -> str:
    """The first words of a line, which say what to do."""
    return " ".join(plainly(line.unquoted).split()[: 3 if " is " in line.source else 1])


def question(line: LooseLine) -> str:
    scope, meant = line.scope, schemas.tables_meant(line)
    few = bool(other_words(line)) and not values_named(line)
    shown = [f"Table: {schemas.described(line, name, private=False, few=few)}" for name in meant]
    if not re.search(r"(?i)count|number|many|times|often|most|least|fewer|rows", line.unquoted):
        shown = [each.replace(", count, ", ", ") for each in shown]  # which %totals gives unasked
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


def python_opening(line: LooseLine) -> str:
    """How the Python starts for a line that only opens or saves a table. The adapter has seen few with no name."""
    saves = _SAVES.fullmatch(plainly(line.source))
    if saves and has_table_file(saves[1]) and line.scope.last in line.scope.tables:
        return f'write("{saves[1]}", {RESULT})'
    opens = re.fullmatch(
        r"(?i)(?:open|load|read|import|use)(?: up| in| the| my| file| spreadsheet| workbook)* (.+?)\W*",
        plainly(line.source),
    )
    if not (opens and has_table_file(opens[1]) and re.search(r"\.\w+$", opens[1])):
        return ""
    name = "_".join(re.findall(r"[^\W_]+", opens[1].rpartition("/")[2].rpartition(".")[0])).lower()
    return f"{name if name.isidentifier() and not iskeyword(name) else RESULT} = read_table"
