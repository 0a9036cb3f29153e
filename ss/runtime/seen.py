"""Which locked readings this user has been shown. A lock file cannot say: it comes with the program."""

from ss.console import Console
from ss.loading.entries import Entry
from ss.runtime import agreements
from ss.syntax import printer


def _subject(entry: Entry) -> str:
    return agreements.subject("reading", entry.span.source, *map(printer.line, entry.reading))


def find_unseen(locked: list[Entry]) -> None:
    subjects = [*map(_subject, locked)]
    shown = agreements.answers(subjects)
    for entry, subject in zip(locked, subjects, strict=True):
        entry.seen = subject in shown


def confirm(entries: list[Entry], console: Console) -> None:
    for entry in entries:
        entry.confirmed = entry.seen = True
    agreements.remember(map(_subject, entries), True, console)
