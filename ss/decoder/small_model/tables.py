"""The embedded model's prompt for a line about a table, and the hints that choose and mend its SQL."""

import re
from calendar import month_name
from collections.abc import Iterator

from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, key, size, stems, words_of
from ss.decoder.scope import RESULT
from ss.decoder.shortlist import likely_tools
from ss.decoder.small_model.numerals import numerals_in
from ss.decoder.small_model.tools import new_tools
from ss.decoder.translate import prompt, schemas
from ss.decoder.translate.reply import SQL
from ss.lang.effects import Signature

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
_KEEPS = re.compile(
    r"(?i)\b(?:keep|only|just|filter|remove|delete|drop|exclude|rid|lose|leave|duplicates?|dedupe|sort|order|narrow)\b"
)
_NAMES = re.compile(r"(?i)\b(?:call|name|called|named|as|into|in|is|are|be|like)\b|=")
_SUMS_UP = re.compile(
    r"(?i)\bGROUP BY\b|^(?:UN)?PIVOT|^SELECT [^()]*\b(?:count|sum|avg|min|max|median)\((?!.*\bOVER\b)"
)
_MONTHS = {name[:length].lower(): at for at, name in enumerate(month_name) if name for length in (3, 9)}


def has_table_file(words: str) -> bool:
    return bool(_TABLE_FILE.search(words))


def asks(words: str) -> bool:
    """Whether these words ask for an answer, and not for a change."""
    return bool(_SHOWS.match(words) or words.rstrip().endswith("?") or _FINDS.match(words))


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
    shown = [f"Table: {schemas.described(line, name, private=False)}" for name in meant]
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


def placed(code: str, line: LooseLine) -> str:
    """The code with its last query's result shown, kept or put in its table's place, as the line's words suggest."""
    *_, found = None, *SQL.finditer(code := code.strip())
    if not found or not re.match(r"(?i)\(?SELECT|WITH|(?:UN)?PIVOT", sql := found["sql"]):
        return code
    source = re.search(r"(?i)(?:FROM|PIVOT) (\w+)", sql)
    table, into = source[1] if source else RESULT, found["into"] or ""
    is_saved = bool(code[found.end() :].strip())
    if not (into and into not in (table, RESULT) and key(into) in key(line.source) and _NAMES.search(line.unquoted)):
        into = RESULT if is_saved else _place(line, sql, table, into)
    rest = code[found.end() :]
    if is_saved and found["into"]:
        rest = re.sub(rf"\b{found['into']}\)", f"{into})", rest)
    return f"{code[: found.start()]}{into and f'{into} = '}{sql};{rest}"


def _place(line: LooseLine, sql: str, table: str, into: str) -> str:
    if _SHOWS.search(line.unquoted) or line.source.rstrip().endswith("?"):
        return ""
    sums_up, is_last = bool(_SUMS_UP.search(sql)), not line.below
    if _FINDS.match(line.source) or sums_up:
        is_figure = sums_up and not re.search(r"(?i)GROUP BY|PIVOT", sql)
        is_used = not is_last and bool(re.search(r"(?i)\b(?:it|that|result|answer)\b", line.below[0]))
        return "" if is_last or (is_figure and not is_used) else RESULT
    if line.scope.blocks and not _KEEPS.search(line.unquoted):
        return RESULT
    return table if _KEEPS.search(line.unquoted) or into != RESULT else RESULT


def misread(line: LooseLine, code: str) -> Iterator[str]:
    """The values in some SQL that neither the line nor its tables suggest, and the line's numbers that it lacks."""
    texts = re.findall(r"'((?:[^']|'')*)'", code)
    numbers = {
        size(float(each)) for each in re.findall(r"(?<![\w.])\d+(?:\.\d+)?", re.sub(r"'[^']*'|\"[^\"]*\"", "", code))
    }
    numerals = numerals_in(line.source)
    said = {value for numeral in numerals for value in numeral.values} | {0, 1}
    said |= {_MONTHS[word] for word in words_of(line.source) if word in _MONTHS}
    yield from (f"the line does not hold {number:g}" for number in sorted(numbers - said))
    for numeral in (each for each in numerals if each.required and not each.text[0].isdigit()):
        if not any(abs(value - number) <= 1 for value in numeral.values for number in numbers) and numeral.values != {
            2
        }:
            yield f"it drops {numeral.text}"
    for text in texts:
        if year := re.match(r"\d\d(\d\d)-\d\d", text):
            if not any(str(int(year[1]) + step).zfill(2) in line.source for step in (-1, 0, 1)):
                yield f"the line does not hold {year[0]}"
        elif not _is_suggested(line, text, code):
            yield f"the line does not hold '{text}'"


def _is_suggested(line: LooseLine, text: str, code: str) -> bool:
    is_setting = re.search(rf"(?:format|strftime|date|trunc)\([^()]*'{re.escape(text)}'", code)
    if is_setting or stems(text) <= stems(line.source) or bare(text).strip("%") in line.wording:
        return True
    columns = (known.cells for name in schemas.tables_meant(line) for _, known in line.scope.registers[name].row.fields)
    return any(cells and text.strip("%").casefold() in cells.spellings for cells in columns)
