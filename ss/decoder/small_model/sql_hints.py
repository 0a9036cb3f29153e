"""Hints that mend the embedded model's SQL, say where its result goes, and turn it down."""

import re
from calendar import month_name
from collections.abc import Iterator

from ss.decoder import schemas
from ss.decoder.line import LooseLine
from ss.decoder.pieces import bare, key, size, stems, within, words_of
from ss.decoder.scope import RESULT
from ss.decoder.small_model import tables
from ss.decoder.small_model.numerals import numerals_in

_QUERY = re.compile(
    r"(?is)(?:CREATE (?:\w+ )?TABLE (?P<into>\S+) AS\s+)?(?P<sql>(?:\(?SELECT|WITH|(?:UN)?PIVOT)\b.*?);?"
)
_KEEPS = re.compile(
    r"(?i)\b(?:keep|only|just|filter|remove|delete|drop|exclude|rid|lose|leave|duplicates?|dedupe|sort|order|narrow)\b"
)
_NAMING = (
    r"(?i)\b(?:call|name|called|named|as|into|in|like|under|list|make|let|table)\b(?: \w+){{0,3}}? \W?{0}\b|^\W?{0}\b"
)
_SUMS_UP = re.compile(
    r"(?i)\bGROUP BY\b|^(?:UN)?PIVOT|^SELECT [^()]*\b(?:count|sum|avg|min|max|median)\((?!.*\bOVER\b)"
)
_MONTHS = {name[:length].lower(): at for at, name in enumerate(month_name) if name for length in (3, 4, 9)}
_PICKS_ROWS = r"(?:where|whose|who|that|which|with|ones|those|rows|any\w+|over|under|above|below|more|less)"
_REMOVES = r"(?:remove|drop|delete|get rid of|lose|ditch|discard|exclude|leave out|take out|throw|filter out|hide)\b"
_DEDUPES = r".*\b(?:(?:remove|drop|delete|rid of|no|without|out)(?: \w+){0,2} (?:duplicat|dupe|repeat)|de-?dup)"
_AS_COLUMN = re.compile(r"\b(?:by|on) ([A-Z]\w+(?: [A-Z]\w+)*)|\bthe ([A-Z]\w+(?: [A-Z]\w+)*) column")
# The words that a line starts with, and how its code must then start. Unled, the model may delete what is to be kept.
_OPENINGS = (
    (_DEDUPES, "SELECT DISTINCT"),
    (r"(?:\w+ ){0,3}(?:pivot|cross.?tab)|.*\b(?:across|along) the top", "PIVOT"),
    (r"unpivot", "UNPIVOT"),
    (r"rename\b", "ALTER TABLE"),
    (rf"{_REMOVES}(?!.*\b(?:from|where|with|whose)\b).*\bcolumns?\b", "ALTER TABLE"),
    (rf"{_REMOVES}.*\b(?:rows?|ones|those|any\w*|every\w*|where|whose|that)\b", "DELETE FROM"),
    (r"(?:add|create|insert|new)\b(?! up\b)(?: \w+){0,4} column\b", "UPDATE"),
    (r"(?:save|write|export)\b", "COPY"),
    (rf"(?:keep|only|filter)\b(?!.*\bcolumns?\b).*\b{_PICKS_ROWS}\b", "SELECT * FROM"),
    (r"(?:keep|only|just|filter|sort|order|group|subtotal|sumif|add up|total|sum)\b", "SELECT"),
)
# A line's words, a part of the code that does not go with them, and why.
_MISFITS = (
    (r"(?:keep|only|just)\b", r"^(?:DELETE|UPDATE)", "it does not keep what the line says"),
    (r"(?:which|who)\b(?!.*\b(?:rows?|all|detail|information|ones|records))", r"^SELECT \*", "it does not say which"),
    (r"(?:subtotal|sumif|total|sum|add up|count|average)\b(?!.*\b(?:running|column))", r" OVER\b", "it does not group"),
)
_GIVES_NAME = re.compile(
    r"(?i)\b(?:as|into|(?<=it )in|(?<=put )in|called|named|name|like) (?!\w+ order\b)[\w ]+\W*$|^[\w ]+ (?:=|is|are) "
)
_CALLED = re.compile(r"(?i)\b(?:call|name) (?:it|them|that|those|this|the \w+) \W?(\w+(?: \w+){0,3})\W*$")
_NAMES_RESULT = (  # other ways to say it
    r"^(?:let |the )?(\w+(?: \w+){0,2}?) (?:= |(?:is|are|be) (?:the|all|those|every)\b)",
    r"^(?:make|create|build|start) (?:a |the )?(?:new )?(?:list|table) (?:called |named )?(\w+) (?:with|of|from)\b",
    r"^(?:record|store|save|keep) as (\w+)",
    r"\b(?:record|store|save|keep)(?: (?:it|them|that|those|the result))? (?:as|like|under) (\w+(?: \w+){0,2})\W*$",
)
_AT_TOP = re.compile(
    r"(?i)\b(?:(lowest|smallest|cheapest|fewest)|highest|largest|biggest)(?: \w+){0,2} (?:first|at the top|on top)\b"
)
_GROUPED = re.compile(r"(?i)(?:CREATE TABLE \w+ AS )?SELECT ((?:count|sum|avg|min|max)\(.*?) FROM .* GROUP BY (\w+);")
_SAVES_THEM = re.compile(r"(?i)\s*(?:save|export|write) (?:them|those|these|that)\b")
_ONE_FIGURE = re.compile(r"(?i)UPDATE (\w+) SET (\w+) = (\w+\([\w*]+\)) OVER \(\);?")
_NO_NAME = stems("where whose that if only column spreadsheet workbook csv excel file")
_MOST_UNSAID = 2  # cells that a draft may use although the line has other words for them
_CASES = {
    "lower": r"lower|small letters",
    "upper": r"upper|\b(?:all |in )(?:capitals|caps)",
    "proper": r"(?:proper|title).?case",
}
_WHOLE_MONTH = re.compile(r"(?i)(\w+) BETWEEN '\d{4}-(\d\d)-01' AND '\d{4}-\2-(?:28|29|30|31)'")
_ROUNDED = re.compile(r"(?i)\bround\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*?)(?:, \d)?\)")


def opening(line: LooseLine) -> str:
    """How the code must start, where the model would otherwise go astray."""
    words = tables.plainly(line.unquoted)
    start = next((start for pattern, start in _OPENINGS if re.match(pattern, words, re.IGNORECASE)), "")
    start = start or ("SELECT" if (tables.asks(line.source) or tables.asks(words)) and line.scope.in_hand else "")
    if re.match(r"(?i)v?look ?up\b", words) and schemas.tables_meant(line)[1:] and not _name_given(line):
        return "UPDATE"
    sheets = [name for name in line.named if name in line.scope.tables]
    if start == "COPY" and "sheets" in words_of(words) and sheets[1:]:
        return f"COPY {', '.join(sheets)} TO"
    name = _GIVES_NAME.search(words)
    if _name_given(line) and not _CALLED.search(line.source):
        return start if start.startswith(("SELECT", "PIVOT")) else "SELECT"
    said = name[0] if name and not _CALLED.search(line.source) else ""
    may_name = tables.other_words(line) & stems(said)
    return (
        ""
        if may_name
        and start.startswith(("SELECT", "PIVOT"))
        and not tables.shows(line.source)
        and not _is_cell(line, said)
        else start
    )


def _name_given(line: LooseLine) -> str:
    """The name that the line gives to its result, where that is plain."""
    if called := _CALLED.search(line.source):
        return called[1]
    columns = {key(name) for name in schemas.columns_meant(line)}
    is_formula = any(key(each) in columns for each in re.findall(r"(\w+) ?(?:[-+*/]|times|plus|minus)", line.unquoted))
    found = (re.search(each, tables.plainly(line.source), re.IGNORECASE) for each in _NAMES_RESULT)
    names = (each[1] for each in found if each and not is_formula and not tables.asks(each[1]))
    return next((name for name in names if not (stems(name) & _NO_NAME or key(name) in columns)), "")


def _is_cell(line: LooseLine, words: str) -> bool:
    return any(
        within(small, words.casefold()) for cells in schemas.cells_meant(line) for small in cells.spellings
    ) or bool(_MONTHS.keys() & words_of(words))


def mended(line: LooseLine, code: str) -> str:
    """The code without the slips that the model makes by habit."""
    code = re.sub(r"(?i)\b(PIVOT \w+) (GROUP BY .*?) (ON .*?)(;|$)", r"\1 \3 \2\4", code.strip())  # as people say it
    if re.match(_DEDUPES, line.unquoted, re.IGNORECASE) and not tables.asks(line.source):  # whole rows are kept
        code = re.sub(r"(?i)SELECT DISTINCT (?!ON\b)([\w, ]+) FROM", r"SELECT DISTINCT ON (\1) * FROM", code)
    if (figure := _ONE_FIGURE.fullmatch(code)) and "column" not in line.stems:
        code = figure.expand(r"CREATE TABLE \2 AS SELECT \3 FROM \1;")
    if way := _AT_TOP.search(line.unquoted):
        code = re.sub(r"(?i)(ORDER BY \w+)(?: ASC| DESC)?(?=;| LIMIT)", rf"\1{'' if way[1] else ' DESC'}", code)
    if (grouped := _GROUPED.fullmatch(code)) and key(grouped[2]) not in key(grouped[1]):  # figures with no labels
        code = code.replace("SELECT ", f"SELECT {grouped[2]}, ", 1)
    if "both" in line.stems:
        code = re.sub(r"(?i)(sum\(\w+\)) \+ (sum\(\w+\))(?: AS \w+)?", r"\1, \2", code)
    if not re.search(r"(?i)round|decimal|nearest|whole|\bdp\b|penn|cent\b", line.unquoted):
        code = _ROUNDED.sub(r"(\1)", code)
    if re.search(r"(?i)contain|mention|includ|substring", line.unquoted):
        code = re.sub(r"(?i)(LIKE )'%?([^%']+)%?'", r"\1'%\2%'", code)
    if len(cases := [name for name, words in _CASES.items() if re.search(words, line.unquoted, re.IGNORECASE)]) == 1:
        code = re.sub(r"(?i)\b(?:lower|upper|proper|title)\(", f"{cases[0]}(", code)
    if not re.search(r"\b(?:19|20)\d\d\b", line.source):  # a month with no year is that month of any year
        code = _WHOLE_MONTH.sub(lambda found: f"month({found[1]}) = {int(found[2])}", code)
    code = re.sub(r"(?i)(ORDER BY (\w+))(?: (?:ASC|DESC))?(?=;| LIMIT)", lambda found: _in_time(line, found), code)
    if (group := _group_said(line)) and re.fullmatch(
        r"(?is)SELECT (?:count|sum|avg|min|max)\(((?!GROUP|OVER|ORDER|\(SELECT).)*", code
    ):
        code = f"SELECT {group}, {code.removeprefix('SELECT ').rstrip(';')} GROUP BY {group};"
    return re.sub(r"(\w+)(?= (?:=|!=|<>) '([^']+)')", lambda found: _holder(line, found[1], found[2], code), code)


def _in_time(line: LooseLine, order: re.Match[str]) -> str:
    """An order by date, going the way that the line's first word about age says. The oldest has the earliest."""
    word = re.search(r"(?i)\b(?:(oldest|earliest)|youngest|newest|latest|most recent)\b(?! last)", line.unquoted)
    dated = {
        key(name)
        for name, known in schemas.columns_meant(line).items()
        if (known.cells and known.cells.kind == "date") or "birth" in key(name)
    }
    return f"{order[1]}{'' if word[1] else ' DESC'}" if word and key(order[2]) in dated else order[0]


def _group_said(line: LooseLine) -> str:
    """The column in "for each region"."""
    after = re.search(r"(?i)\b(?:for each|for every|per|in each|of each) (.*)", line.unquoted)
    said = [name for name in schemas.columns_meant(line) if after and key(after[1]).startswith(key(name))]
    return schemas.sql_name(max(said, key=len)) if said else ""


def _holder(line: LooseLine, written: str, value: str, code: str) -> str:
    """The column in which to seek a value: the one that was written, unless just one other has that value."""
    columns = schemas.columns_meant(line)
    having = [name for name, known in columns.items() if known.cells and value.casefold() in known.cells.spellings]
    is_slip = len(having) == 1 and key(written) in {key(name) for name in columns} and not stems(written) <= line.stems
    return schemas.sql_name(having[0]) if is_slip and schemas.sql_name(having[0]) + " =" not in code else written


def placed(line: LooseLine, code: str) -> str:
    """The code with a query's result shown, kept or put in its table's place, as the line's words suggest."""
    if not (found := _QUERY.fullmatch(code)) or ";" in re.sub(r"'[^']*'", "", sql := found["sql"]):
        return code
    source = re.search(r"(?i)(?:FROM|PIVOT) (\w+)", sql)
    table, into = source[1] if source else RESULT, (found["into"] or "").strip('"')
    into = (called := _name_given(line)) or into
    named = _NAMING.format(r"[\W_]*".join(map(re.escape, words_of(into))))
    is_named = called or (key(into) not in ("", key(table)) and re.search(named, line.source))
    into = "_".join(re.findall(r"\w+", line.spelling(into))) if is_named else _place(line, sql, table)
    sql = re.sub(rf"(?i) (?:AS )?{re.escape(into)}(?= FROM .* GROUP BY [\w, ]+$)", "", sql) if called else sql
    if not into and line.below and _SAVES_THEM.match(line.below[0]) and not _SUMS_UP.search(sql):
        return f"{RESULT} = {sql};\nprint({RESULT})"
    return f"{into and f'{into} = '}{sql};"


def _place(line: LooseLine, sql: str, table: str) -> str:
    if folder := re.fullmatch(r"(?i)SELECT \* FROM '(?:\./)?(\w+)[^']*'", sql):
        return folder[1] if folder[1].isidentifier() else RESULT
    if tables.shows(line.source):
        return ""
    sums_up, is_last = bool(_SUMS_UP.search(sql)), not line.below
    if tables.finds(line.source) or sums_up:
        is_figure = sums_up and not re.search(r"(?i)GROUP BY|PIVOT", sql)
        is_used = not is_last and bool(re.search(r"(?i)\b(?:it|that|result|answer)\b", line.below[0]))
        return "" if is_last or (is_figure and not is_used) else RESULT
    return table if _KEEPS.search(line.unquoted) or not line.scope.blocks else RESULT


def misread(line: LooseLine, code: str) -> Iterator[tuple[str, str]]:
    """Why some SQL may not be what its line says, each with the part of the code that is to blame, if any is."""
    bare_code = re.sub(r"'[^']*'|\"[^\"]*\"", "", code)
    numbers = {each: size(float(each)) for each in re.findall(r"(?<![\w.])\d+(?:\.\d+)?", bare_code)}
    numerals = numerals_in(line.source)
    said = {value for numeral in numerals for value in numeral.values} | {0, 1}
    said |= {_MONTHS[word] for word in words_of(line.source) if word in _MONTHS}
    yield from ((f"the line does not hold {text}", text) for text, number in numbers.items() if number not in said)
    for numeral in (each for each in numerals if each.required and not each.text[0].isdigit()):
        if (
            not any(abs(value - each) <= 1 for value in numeral.values for each in numbers.values())
            and {2, code.count(",") + 1}.isdisjoint(numeral.values)  # it may count columns or sheets
        ):
            yield f"it drops {numeral.text}", ""
    for text in re.findall(r"'((?:[^']|'')*)'", code):
        if year := re.match(r"\d\d(\d\d)-\d\d", text):
            if not any(str(int(year[1]) + step).zfill(2) in line.source for step in (-1, 0, 1)):
                yield f"the line does not hold {year[0]}", year[0][:4]
        elif not _is_suggested(line, text, code):
            yield f"the line does not hold '{text}'", f"'{text}"
    if len(texts := unsaid_texts(line, code)) > _MOST_UNSAID:
        yield f"the line does not hold '{min(texts)}'", ""
    yield from ((f"it drops {words}", "") for words in _dropped(line, code))
    if tables.shows(line.source) and code.startswith("SELECT *"):
        asked = (
            name
            for name in schemas.columns_meant(line)
            if within(f"the {bare(name)}", line.wording) and not line.register(name)
        )
        yield from (
            (f"it drops {name}", "*") for name in asked if key(name) not in {*map(key, re.findall(r"\w+", code))}
        )
    for words, part, reason in _MISFITS:
        if re.match(words, tables.plainly(line.unquoted), re.IGNORECASE) and (found := re.search(part, code)):
            yield reason, found[0]


def unsaid_texts(line: LooseLine, code: str) -> set[str]:
    """The texts of some SQL for which the line has other words, or none."""
    return {text for text in re.findall(r"'([^\W\d][^']*)'", code) if not stems(text) & stems(line.source)}


def missing_column(line: LooseLine, code: str) -> str:
    """What the line names as a column with a capital, if the table lacks it and the code takes another in silence."""
    names = stems(" ".join([code, *line.scope.registers, *schemas.columns_meant(line)]))
    said = (first or second for first, second in _AS_COLUMN.findall(line.unquoted))
    return next(
        (each for each in said if schemas.columns_meant(line) and not stems(each) & names and not _is_cell(line, each)),
        "",
    )


def _is_suggested(line: LooseLine, text: str, code: str) -> bool:
    is_setting = re.search(rf"(?i)(?:format|strftime|date|trunc|extract)\([^()]*'{re.escape(text)}'", code)
    if is_setting or stems(text) - {"xlsx", "csv"} <= stems(line.source) or bare(text).strip("%") in line.wording:
        return True
    starts = {stem[:4] for stem in stems(line.source)}
    is_cell = any(text.strip("%").casefold() in cells.spellings for cells in schemas.cells_meant(line))
    return is_cell and (bool(tables.other_words(line)) or {stem[:4] for stem in stems(text)} <= starts)


def _dropped(line: LooseLine, code: str) -> Iterator[str]:
    """The cells that the line quotes in words, and the columns that it names with their own capitals."""
    written, names = stems(code), stems(" ".join(line.scope.registers))
    for name in (each for each in tables.values_named(line) if not re.search(rf"(?<!AS )\b{each}\b", code)):
        yield name.replace("_", " ")
    for cells in (each for each in schemas.cells_meant(line) if each.kind == "text"):
        for small in (each for each in cells.spellings if len(each) > 2 and each in line.wording):
            if within(small, line.wording) and stems(small) <= tables.other_words(line) and not stems(small) & written:
                yield small
    for column in (each for table in schemas.tables_meant(line) for each in schemas.columns_said(line, table)):
        is_marked = not column.islower() and within(column, line.source[1:])
        if (
            is_marked
            and not stems(column) <= written | names
            and not re.search(r"SELECT \* FROM \w+;|EXCLUDE|DROP", code)
        ):
            yield column
