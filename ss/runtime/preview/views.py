"""A preview as text and as JSON."""

from collections.abc import Callable, Iterator
from typing import Any

from ss.formats.mail.showing import in_lines
from ss.formats.tables.display import readable, width_of
from ss.host.secrets import with_texts
from ss.lang import values
from ss.lang.diagnostics import counted, harmless, shorten
from ss.lang.syntax import printer
from ss.runtime.inspection.explain import WAITS
from ss.runtime.preview.outcomes import Outcome
from ss.runtime.preview.tables import SAMPLE, Table

Hide = Callable[[str], str]

_WIDTH, _CELL = 100, 28


def as_text(outcome: Outcome, hide: Hide, exact: bool = False) -> Iterator[str]:
    """What stands under a statement. With `exact`, a loose one has its exact lines too."""
    entry = outcome.explained.entry
    lines = [f"read as: {printer.line(opcode)}" for opcode in entry.opcodes if exact and entry.loose]
    lines += [f"→ {' '.join(outcome.explained.sentences)}"] if entry.opcodes and entry.opcodes[0].op != "END" else []
    lines += [WAITS] * entry.waits + [" ".join(outcome.said)] * bool(outcome.said)
    if outcome.record.mails:
        lines += (
            f"{'  ' if at else '- '}{line}" for mail in outcome.record.mails for at, line in enumerate(in_lines(mail))
        )
    elif outcome.table and outcome.table.rows and not outcome.record.files:
        lines += _drawn(outcome.table, hide)
    lines += [*(f"Note: {each}" for each in outcome.notes), *(f"CHECK: {each}" for each in outcome.doubts)]
    if problem := outcome.problem:
        lines.append(problem.title if problem.severity == "warning" else f"STOPS HERE: {problem.title}")
    return (harmless(hide(line)) for line in lines)


def _drawn(table: Table, hide: Hide) -> Iterator[str]:
    """A few rows. A new column is marked with +, and a changed cell has what it was beside it."""

    def cell(at: int, name: str) -> str:
        text = shorten(" ".join(hide(readable(table.rows[at].get(name))).split()), _CELL)
        return text if (was := table.was(at, name)) is None else f'{text} (was "{shorten(hide(was), _CELL)}")'

    places = table.examples()
    touched = {*table.added, *(name for at in places for name in table.changed.get(at, ()))}
    texts = {
        name: [shorten("+" * (name in table.added) + hide(name), _CELL), *(cell(at, name) for at in places)]
        for name in table.columns
    }
    widths, room = dict[str, int](), _WIDTH
    for name in sorted(table.columns, key=lambda each: each not in touched):
        if (width := max(map(width_of, texts[name]))) < room or not widths:
            widths[name], room = width, room - width - 3
    shown = [name for name in table.columns if name in widths]
    for at in range(len(places) + 1):
        padded = (texts[name][at] + " " * (widths[name] - width_of(texts[name][at])) for name in shown)
        yield f"  {' | '.join(padded)}".rstrip()
    if len(shown) < len(table.columns):
        yield f"  and {counted(len(table.columns) - len(shown), 'more column')}"


def as_json(outcome: Outcome, hide: Hide) -> dict[str, Any]:
    entry, table, record = outcome.explained.entry, outcome.table, outcome.record
    items = table.rows if table else outcome.value if isinstance(outcome.value, list) else None
    found: dict[str, Any] = {
        "line": entry.span.line,
        "source": entry.span.source,
        "english": " ".join(outcome.explained.sentences),
        "exact": [*map(printer.line, entry.opcodes)],
        "result": " ".join(outcome.said),
        "count": outcome.count,
        "sample": values.plain(list[values.Value](items[:SAMPLE])) if items is not None else None,
        "value": values.plain(outcome.value) if not isinstance(outcome.value, (list, dict)) else None,
        "before": len(table.before) if table and table.before is not None else None,
        "added": table.added if table else [],
        "gone": table.gone if table else [],
        "changed": _changes(table) if table else [],
        "files": [*record.files],
        "mails": record.mails,
        "calls": record.infers + record.calls,
        "cost": record.cost or None,
        "hangs_on": outcome.hangs_on,
        "sampled": record.is_sampled,
        "doubts": outcome.doubts,
        "notes": outcome.notes,
    }
    found |= {"error": f"{problem.title} {problem.hint}".strip()} if (problem := outcome.problem) else {}
    return dict(with_texts(found | ({"waits": WAITS} if entry.waits else {}), hide))


def _changes(table: Table) -> list[dict[str, Any]]:
    cells = ((at, name) for at in table.examples() for name in table.changed.get(at, ()))
    return [
        {"row": at + 1, "column": name, "was": table.was(at, name), "is": values.to_text(table.rows[at].get(name))}
        for at, name in cells
    ]
