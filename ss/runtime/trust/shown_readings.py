"""Which locked readings this user has been shown. A lock file cannot say: it comes with the program."""

from ss.host.console import Console
from ss.lang.syntax import printer
from ss.runtime.loading.entries import Entry
from ss.runtime.trust import agreements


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
