"""Made-up data for the benchmarks. They are the same on every run."""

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


def write_messages(folder: Path) -> list[str]:
    """Write 64 short messages to messages.txt, and give the team for each."""
    goods = ["kettle", "lamp", "toaster", "blender"]
    forms = {
        "billing": [
            "I was charged twice for the {}.",
            "Please send an invoice for my {}.",
            "The refund for the {} has not come.",
            "My voucher was not taken off the price of the {}.",
        ],
        "delivery": [
            "My {} has still not been delivered.",
            "What is the tracking number for my {}?",
            "The courier left the {} next door.",
            "When will the {} that I ordered get here?",
        ],
        "repairs": [
            "The {} stopped working after a week.",
            "My new {} has a crack in it.",
            "The {} came with a part missing.",
            "The switch on the {} is broken.",
        ],
        "account": [
            "I want a {} but forgot my password.",
            "Stop the {} newsletters, please.",
            "I cannot sign in to look at the {}.",
            "I sold the {}, so delete my personal data.",
        ],
    }
    cases = [(form.format(item), team) for team in forms for form in forms[team] for item in goods]
    random.Random(0).shuffle(cases)
    (folder / "messages.txt").write_text("".join(f"{text}\n" for text, _ in cases))
    return [team for _, team in cases]


def write_sources(folder: Path, lines: int) -> None:
    """Write a long exact program, which prints how many lines it has."""
    body = "".join(f"$n{at + 1} = $n{at} + 1\n" for at in range(lines))
    (folder / f"long{lines}.ss").write_text(f"$n0 = 0\n{body}%print $n{lines}\n")
