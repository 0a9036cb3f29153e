"""What in a preview is likely a mistake."""

from collections.abc import Iterator

from ss.lang import opcodes as op
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Span, counted
from ss.lang.notices import Doubt
from ss.lang.values import Value
from ss.runtime.preview.pending import Evaluable
from ss.runtime.preview.probes import Record
from ss.runtime.preview.tables import Table, names, rows_of


def doubts(record: Record, table: Table | None, opcodes: tuple[op.Opcode, ...], overwrites: bool) -> Iterator[str]:
    """A sample may lack the rows that would settle a doubt, so it raises none."""
    if record.is_sampled:
        return
    if record.tested and not record.kept:
        yield "No row passes this test."
    elif record.tested > 1 and record.kept == record.tested:
        yield "Every row passes this test, so it picks nothing out."
    yield from (text for text in record.notices.values() if isinstance(text, Doubt))
    if table and (blank := table.blank_columns()):
        yield f"{names(blank)} {'are' if blank[1:] else 'is'} blank in every row."
    if table and table.in_place and table.rows and not (table.changed or table.added or table.gone):
        yield "It changes no cell."
    value: Value = record.values.get(1)
    if isinstance(value, dict) and value.get("matched") == [] and value.get("left_only"):
        yield "No row found a partner."
    is_replaced = op.register_set(opcodes[-1]) in op.registers_read(opcodes[-1])
    if is_replaced and rows_of(record.before) and record.values and rows_of(value) is None:
        yield "The table is replaced by something that is no table."
    if overwrites and (again := [path for path, times in record.places.items() if times > 1]):
        yield f"{again[0]} is written {counted(record.places[again[0]], 'time')}, each over the last."


def misfits(program: DecodedProgram, evaluable: Evaluable) -> dict[Span, str]:
    """The lines that hang on an answer, and would fail whatever it is, given its shape."""
    if not evaluable.hangs:
        return {}
    from ss.decoder.proofs.fitting import misfit
    from ss.decoder.scope import Scope

    scope, found = Scope(program.main.tools(program.builtins)), dict[Span, str]()
    for line in program.main.lines:
        if line.span in evaluable.hangs and (reason := misfit(scope, line.opcode)):
            held = (scope.registers[name].row for name in op.registers_read(line.opcode) if name in scope.registers)
            fields = [name for each in held for name, _ in each.fields]
            has = f" The fields there are {names(fields)}." if fields else ""
            found.setdefault(line.span, f"This will fail: {reason.replace('$', '')}.{has}")
        scope.advance(line)
    return found
