"""Reads lines with the embedded model: step by step, each with the prompt for tables, for Python or for triggers."""

import re
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from ss.decoder import refusals
from ss.decoder.line import LooseLine
from ss.decoder.pieces import words_of
from ss.decoder.reader import Reader, prove, refusal_after, refuse_at_once
from ss.decoder.refusals import Choice, Objection, Reading, Unclear
from ss.decoder.schemas import cells_meant, columns_meant
from ss.decoder.small_model import sql_hints, tables
from ss.decoder.small_model.actions import better_start
from ss.decoder.small_model.drafts import Draft
from ss.decoder.small_model.hints import check_draft
from ss.decoder.small_model.steps import steps_of
from ss.decoder.small_model.triggers import may_be_trigger, opens_as_trigger
from ss.decoder.small_model.weighing import LONG_SHOT, SURE, Budget, weigh
from ss.decoder.small_model.writer import EmbeddedWriter
from ss.decoder.translate import prompt
from ss.decoder.translate.prompt import Tries
from ss.decoder.translate.reply import SQL, opcodes_of
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Span

_TRIES = _RESTARTS = 2
_SURE_OF_SQL = 0.012  # a query can be spelled in so many ways that only very low odds say anything
_SHORT = 80  # characters. Longer code has more ways to be spelled, so it needs lower odds


class EmbeddedReader(Reader):
    def __init__(self, writer: EmbeddedWriter) -> None:
        self._writer = writer

    async def read(self, line: LooseLine) -> Reading:
        refuse_at_once(line)
        if len(steps := steps_of(line)) > 1:
            return await self._in_steps(line, steps)
        if file := tables.file_looked_in(line):
            return await self._with_file(line, file)
        if not may_be_trigger(line) or (line.scope.in_hand and tables.is_about(line)):
            return await self._as_order(line)
        try:
            reading = await self._as_order(line)
        except Unclear as refusal:
            if trigger := await self._as_trigger(line, refusal):
                return trigger
            raise
        doubt = refusals.unsure(line, [reading])
        return (opens_as_trigger(line, reading) and await self._as_trigger(line, doubt)) or reading

    async def _in_steps(self, line: LooseLine, steps: list[str]) -> Reading:
        scope, reading = line.scope.copy(), Reading()
        for at, step in enumerate(steps):
            own = LooseLine(step, scope.copy(), depth=0, program=[*steps, *line.below], place=at)
            try:
                opcodes = await self._as_order(own)
            except Choice as choice:  # a part of a reading cannot be chosen
                raise Unclear(
                    f'In "{step}": {choice.diagnostic.title}', "Put that step on a line of its own."
                ) from None
            except Unclear as refusal:
                raise type(refusal)(f'In "{step}": {refusal.diagnostic.title}', refusal.diagnostic.hint) from None
            for opcode in opcodes:
                scope.advance(Line(Span("", at, step), opcode))
            reading += opcodes
        try:
            prove(line, reading)
        except Objection as objection:
            raise refusal_after(line, [objection]) from None
        return reading

    async def _with_file(self, line: LooseLine, file: str) -> Reading:
        """The model is shown the file as a table that is open already, and is not in hand."""
        scope, name = line.scope.copy(), "_".join(words_of(PurePath(file).stem))
        if not name.isidentifier() or name in scope.registers:
            return await self._as_order(line)
        [opening] = opcodes_of(f"{name} = read_table({file!r})", line, {})
        scope.advance(Line(Span("", 0, file), opening))
        scope.tables, scope.last = (name, *line.scope.tables), line.scope.last
        return (opening, *await self._as_order(replace(line, source=line.source.replace(file, name), scope=scope)))

    async def _as_order(self, line: LooseLine) -> Reading:
        if tables.is_about(line):
            try:
                reading = await self._about_tables(line, budget := Budget())
            except Unclear as refusal:
                if isinstance(refusal, Choice) or tables.speaks_of_one(line):
                    raise
                with suppress(Unclear):
                    return await self._as_python(line, budget)
                raise
            return reading or await self._as_python(line, Budget())
        try:
            return await self._as_python(line, budget := Budget())
        except Unclear as refusal:
            if isinstance(refusal, Choice) or not tables.may_be_about(line):
                raise
            try:
                if reading := await self._about_tables(line, budget):
                    return reading
            except Unclear:
                pass  # the first refusal says more
            raise

    async def _about_tables(self, line: LooseLine, budget: Budget) -> Reading | None:
        """None if the model says that the line is of another kind."""

        def write(start: str) -> Awaitable[Draft]:
            return self._writer.sql(line, start or sql_hints.opening(line))

        if (await write("")).code.strip() in (tables.SKIP, ""):
            return None
        verdicts = await weigh(line, write, partial(_of_sql, line), budget, first_wins=True)
        if not verdicts:
            raise refusal_after(line, [verdicts.objection or Objection("")])
        reading = verdicts.decide(_SURE_OF_SQL, verdicts.objection)
        cells = {small for each in cells_meant(line) for small in each.spellings}
        is_guess = cells & {*map(str.casefold, sql_hints.unsaid_texts(line, verdicts.accepted))}
        if is_guess and (await self._writer.python(line, (), "")).code.startswith("judgement"):  # SQL cannot say so
            raise refusals.needs_infer(line)
        return reading

    async def _as_python(self, line: LooseLine, budget: Budget) -> Reading:
        line = _with_table_in_hand(line)

        async def write(tries: Tries, start: str) -> Draft:
            draft = await self._writer.python(line, tries, start or tables.python_opening(line))
            for _ in range(_RESTARTS):
                if better := better_start(line, draft.code):
                    draft = await self._writer.python(line, tries, better)
            return draft

        tries: Tries = ()
        objections: list[Objection] = []
        while len(tries) < _TRIES:
            verdicts = await weigh(line, partial(write, tries), partial(_of_python, line), budget)
            objections += filter(None, [verdicts.objection])
            if verdicts:
                sure = SURE * min(1, _SHORT / len(verdicts.code or " ")) / (2 if line.tools else 1)
                return verdicts.decide(sure, next(iter(objections), None))
            tries = (*tries, (verdicts.code, objections[-1].reason))
        raise refusal_after(line, objections)

    async def _as_trigger(self, line: LooseLine, doubt: Unclear) -> Reading | None:
        """The trigger that a line stands for, if any. Raises `doubt` if it seems to be one but has no reading."""
        tries: Tries = ()
        while len(tries) < _TRIES:
            draft = await self._writer.trigger(line, tries)
            if (written := draft.code.strip()) == "unclear" and draft.odds >= SURE:
                raise refusals.or_trigger(doubt)
            if not (written.startswith("trigger") and draft.odds >= LONG_SHOT):
                break
            code, _, action = written.partition("\n")
            try:
                check_draft(line, reading := opcodes_of(code, line, {}))
            except Objection as objection:
                tries = (*tries, (written, objection.reason))
                continue
            if " " in action:
                raise refusals.trigger_and_action(reading)
            return reading
        if tries:
            raise refusals.or_trigger(doubt)
        return None


def _of_python(line: LooseLine, code: str) -> Reading:
    for path in re.findall(r'"([^"]+_[^"]+\.\w+)"', code):  # the model does not expect spaces in a file's name
        code = code.replace(f'"{path}"', f'"{spaced}"') if (spaced := path.replace("_", " ")) in line.source else code
    code = code.replace("read_table(", "read(") if line.tools == ["read"] else code
    check_draft(line, reading := opcodes_of(code, line, line.shortened(prompt.TIGHT.text)))
    return reading


def _of_sql(line: LooseLine, code: str) -> Reading:
    if not SQL.match(code := sql_hints.mended(line, code)):
        raise Objection("it is not valid SQL")
    prove(line, reading := opcodes_of(sql_hints.placed(line, code), line, {}))
    if missing := sql_hints.missing_column(line, code):
        raise refusals.no_column(missing, [*columns_meant(line)], line)
    for reason, blamed in sql_hints.misread(line, code):
        raise Objection(reason, blames=blamed)
    return reading


def _with_table_in_hand(line: LooseLine) -> LooseLine:
    """What goes into a spreadsheet is the table in hand, even if a question about it has been answered since."""
    scope = line.scope
    is_figure = scope.last in scope.registers and scope.registers[scope.last or ""].kind not in (
        "list",
        "record",
        "any",
    )
    if scope.in_hand and tables.has_table_file(line.source) and (is_figure or not scope.last) and not scope.blocks:
        return replace(line, scope=replace(scope, last=scope.in_hand))
    return line
