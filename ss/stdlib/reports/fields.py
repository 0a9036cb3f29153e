"""The record that fills a Word template, and which of its lists a table row is repeated for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ss.lang.diagnostics import Problem, listed, shorten
from ss.lang.values import Value
from ss.stdlib.texts import templates

Record = dict[str, Value]


@dataclass
class Fields:
    record: Record
    template: str  # its name, for messages

    def fillings(self, text: str) -> Iterator[tuple[int, int, str]]:
        return templates.fillings(text, self.record, f"The template {self.template}")

    def for_rows(self, rows: list[str]) -> list[list["Fields"]]:
        """For the text of each row of a table, what fills each of its copies.

        A row is repeated if it names a field that the record lacks and one of its lists has. An empty list has no
        fields to go by, so it stands for one row of the table: the first whose fields are not found.
        """
        spare = [name for name, items in self._lists.items() if not items]
        copies = []
        for text in rows:
            name = self._list_for(text, spare)
            items = [{}] if name is None else [_both_ways(name, item) for item in self._lists[name]]
            copies.append([Fields(_over(self.record, item), self.template) if item else self for item in items])
        return copies

    @cached_property
    def _lists(self) -> dict[str, list[Record]]:
        lists = {name: items for name, items in self.record.items() if isinstance(items, list)}
        records = {name: [item for item in items if isinstance(item, dict)] for name, items in lists.items()}
        return {name: items for name, items in records.items() if len(items) == len(lists[name])}

    def _list_for(self, text: str, spare: list[str]) -> str | None:
        if not (wanted := templates.lacking(text, self.record)):
            return None
        left = {}
        for name, items in self._lists.items():
            fields = _both_ways(name, {field: "" for item in items for field in item})
            left[name] = len(templates.lacking(text, self.record | fields))
        fewest = min(left.values(), default=len(wanted))
        if fewest < len(wanted):
            best = [name for name in left if left[name] == fewest]
            if len(best) > 1:
                title = f"A table row of {self.template} names {{{shorten(wanted[0])}}}, which {listed(best)} all have."
                raise Problem(title, f"Say which list the row is for, as in {{{best[0]}.{wanted[0]}}}.")
            return best[0]
        owners = (each.partition(".")[0] for each in wanted if "." in each)
        if named := next(filter(None, (templates.field_named(owner, *self._lists) for owner in owners)), None):
            return named
        return spare.pop() if spare else None


def _both_ways(name: str, item: Record) -> Record:
    """An item's fields, as `amount` and as `invoices.amount`."""
    return item | {f"{name}.{field}": value for field, value in item.items()}


def _over(record: Record, item: Record) -> Record:
    """The item's fields, and those of the record that it does not have under any spelling."""
    return item | {name: value for name, value in record.items() if templates.field_named(name, *item) is None}
