"""Made-up tables for the benchmarks of rows. They are the same on every run."""

import csv
import random
from pathlib import Path

ROWS, NAMES = 100_000, 10_000
_SYLLABLES = [first + rest for first in "bdfghklmnprstvw" for rest in ("a", "en", "ir", "o", "ul", "ay")]
_TRADES = ["Trading", "Motors", "Joinery", "Logistics", "Florists", "Services", "Holdings", "Bakery"]


def _save(path: Path, header: str, rows: list[list]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def write_ledgers(folder: Path) -> list[str]:
    """Write invoices.csv and payments.csv, and give what rows.ss must print."""
    dice = random.Random(0)
    invoices = [
        [n, f"Customer {dice.randrange(1000)}", dice.randrange(100_000) / 100, dice.choice(["open", "paid", "void"])]
        for n in range(ROWS)
    ]
    payments = [[n, dice.randrange(100_000) / 100] for n in dice.sample(range(ROWS + ROWS // 10), ROWS)]
    _save(folder / "invoices.csv", "id customer amount status", invoices)
    _save(folder / "payments.csv", "id amount", payments)
    big = sum(amount > 500 and status != "void" for _, _, amount, status in invoices)
    first = sum(amount for _, customer, amount, _ in invoices if customer == invoices[0][1])
    matched = sum(n < ROWS for n, _ in payments)
    return [*map(str, (big, round(first), matched, ROWS - matched))]


def write_names(folder: Path) -> None:
    """Write ours.csv, and theirs.csv with the same names in capitals, each with a letter left out."""
    dice = random.Random(0)

    def word() -> str:
        return "".join(dice.choices(_SYLLABLES, k=3)).title()

    def misspelt(name: str) -> str:
        at = dice.choice([at for at, letter in enumerate(name) if letter.islower()])
        return (name[:at] + name[at + 1 :]).upper()

    ours = [[n, f"{word()} {word()} {dice.choice(_TRADES)}"] for n in range(NAMES)]
    _save(folder / "ours.csv", "id name", ours)
    _save(folder / "theirs.csv", "id name", [[n, misspelt(name)] for n, name in dice.sample(ours, NAMES)])
