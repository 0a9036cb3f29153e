"""Measure Strusky against its speed targets. The method is in docs/speed.md. Exits with 1 if one is missed."""

import argparse
import compileall
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import tables
from timing import Contender, Timing, measure, model_server

import ss
from ss.host.config import cache_home

PROGRAMS = Path(__file__).resolve().parent / "programs"
STRUSKY = Path(sys.executable).with_name("strusky")
PEERS = {"langgraph": ["langgraph", "langchain-openai"], "pdl": ["prompt-declaration-language"]}


@dataclass(frozen=True)
class Row:
    ours: Contender
    baselines: list[Contender]
    target: float
    rounds: int
    delay: float = 0
    megabytes: float | None = None
    warm_up: bool = True
    times: int = 1  # the baseline counts this many times


def strusky(program: str | Path, *words: str) -> list[str | Path]:
    return [STRUSKY, "run", PROGRAMS / program, *words, "--config", "config.toml"]


def growth(program: str, turns: int) -> Row:
    def contender(count: int) -> Contender:
        return Contender(f"{count:,} turns", strusky(f"growth/{program}.ss", f"turns={count}"), [str(count)])

    return Row(contender(10 * turns), [contender(turns)], target=10, rounds=3, warm_up=False)


def long_source(data: Path, lines: int) -> Contender:
    tables.write_sources(data, lines)
    return Contender(f"{lines:,} lines", strusky(data / f"long{lines}.ss"), [str(lines)])


def embedded_rows(data: Path) -> dict[str, Row]:
    teams = tables.write_messages(data)
    shutil.copy(PROGRAMS / "instruction.txt", data)
    model = next(cache_home().glob("models/*SmolLM3*.gguf"), "(run examples/hello.ss first)")

    def classifying(name: str, *command: str | Path) -> Contender:
        return Contender(name, [*command], teams, embedded=True, least_right=0.5)

    def decoding(name: str, program: str) -> Contender:
        return Contender(name, [STRUSKY, "explain", PROGRAMS / program], [], "empty.txt", embedded=True)

    (data / "empty.txt").touch()
    ours = classifying("Strusky", STRUSKY, "run", PROGRAMS / "classify.ss")
    plain, tuned = (classifying(f"xllamacpp, {way}", *python("classify.py"), model, way) for way in ("plain", "tuned"))
    return {
        "plain": Row(ours, [plain], target=0.4, rounds=3, megabytes=4000, warm_up=False),
        "tuned": Row(ours, [tuned], target=1.1, rounds=3, megabytes=4000, warm_up=False),
        "decode": Row(decoding("20 lines", "twenty.ss"), [decoding("1 line", "one_loose.ss")], 0.8, 3, times=20),
    }


def answers(count: int) -> list[str]:
    return [f"{'odd' if i % 2 else 'even'} {i}" for i in range(1, count + 1)]


def many(count: int) -> Contender:
    return Contender(f"Strusky, {count:,}", strusky("many.ss", f"items={count}"), answers(count), "answers.txt")


def python(program: str) -> list[str | Path]:
    return [sys.executable, PROGRAMS / program]


def rows(peers: Path, data: Path) -> dict[str, Row]:
    evens, fan, total = answers(256)[1::2], answers(64), ["500000500000"]
    ledgers = tables.write_ledgers(data)
    tables.write_names(data)
    (data / "notes.txt").write_bytes((data / "invoices.csv").read_bytes()[:700_000])
    return {
        "branch": Row(
            Contender("Strusky", strusky("branch.ss", "--jobs", "32"), evens),
            [Contender("asyncio and openai", python("branch.py"), evens)],
            target=1.05,
            rounds=5,
            delay=0.2,
        ),
        "peers": Row(
            Contender("Strusky", strusky("fan.ss", "--jobs", "64"), fan),
            [
                Contender("LangGraph", [peers / "langgraph/bin/python", PROGRAMS / "fan_langgraph.py"], fan),
                Contender("PDL", [peers / "pdl/bin/pdl", "--stream", "none", PROGRAMS / "fan.pdl"], fan),
            ],
            target=0.6,
            rounds=5,
            delay=0.2,
        ),
        "start": Row(
            Contender("Strusky", strusky("one.ss"), ["1"]),
            [Contender("import openai", [sys.executable, "-c", "import openai"], [])],
            target=0.45,
            rounds=11,
        ),
        "bare": Row(
            Contender("Strusky, no config", [STRUSKY, PROGRAMS / "one.ss"], ["1"], embedded=True),
            [Contender("import openai", [sys.executable, "-c", "import openai"], [])],
            target=0.45,
            rounds=11,
        ),
        "count": Row(
            Contender("Strusky", strusky("count.ss"), total),
            [Contender("CPython", python("count.py"), total)],
            target=4,
            rounds=11,
        ),
        "scale": Row(many(100_000), [many(10_000)], target=11, rounds=1, megabytes=300, warm_up=False),
        "rows": Row(
            Contender("Strusky", strusky("rows.ss"), ledgers),
            [Contender("plain Python", python("rows.py"), ledgers)],
            target=3,
            rounds=5,
            megabytes=500,
        ),
        "fuzzy": Row(
            Contender("Strusky", strusky("fuzzy.ss"), ["true"]),
            [Contender("rapidfuzz's cdist", python("fuzzy.py"), ["true"])],
            target=2,
            rounds=5,
        ),
        "update": Row(
            Contender("update each", strusky("update.ss", "--jobs", "32"), answers(256)),
            [Contender("for each", strusky("gather.ss", "--jobs", "32"), answers(256))],
            target=1.05,
            rounds=5,
            delay=0.2,
        ),
        **{name: growth(name, 10_000) for name in ("text", "list", "tally", "skill", "seen")},
        "csv": growth("csv", 2_000),
        "read": growth("read", 100),
        "source": Row(long_source(data, 40_000), [long_source(data, 4_000)], target=10, rounds=3, warm_up=False),
        **embedded_rows(data),
    }


def install_peers(folder: Path) -> None:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    for name, packages in PEERS.items():
        if not (venv := folder / name).exists():
            subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
        subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", venv, *packages], check=True)


def run_row(name: str, row: Row, rounds: int, data: Path) -> bool:
    contenders = [row.ours, *row.baselines]
    timings: dict[str, list[Timing]] = {each.name: [] for each in contenders}
    with model_server(row.delay) as url:
        for each in contenders if row.warm_up else []:
            measure(each, url, data)
        for turn in range(rounds):
            for each in reversed(contenders) if turn % 2 else contenders:
                timings[each.name].append(measure(each, url, data))
    ours, *others = ([timing.seconds for timing in each] for each in timings.values())
    ratios = [mine / theirs / row.times for mine, theirs in zip(ours, min(others, key=median), strict=True)]
    peaks = {who: max(timing.megabytes for timing in each) for who, each in timings.items()}
    met = median(ratios) <= row.target and (row.megabytes is None or peaks[row.ours.name] < row.megabytes)
    target = f"at most {row.target}x" + (f", under {row.megabytes} MB" if row.megabytes else "")
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}, n={rounds}"
    print(f"{name}: {median(ratios):.2f}x ({spread}); target {target}: {'met' if met else 'MISSED'}")
    for who, each in timings.items():
        right = f"  {min(timing.right for timing in each)} right" if row.ours.least_right < 1 else ""
        print(f"  {who:<20}{median(timing.seconds for timing in each):9.3f} s{peaks[who]:6.0f} MB{right}", flush=True)
    return met


def main(data: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="those of docs/speed.md (default: all)")
    parser.add_argument("--rounds", type=int, help="how many times to run each pair")
    parser.add_argument("--peers", type=Path, default=Path.home() / ".cache/strusky-peers", help="their venvs' folder")
    args = parser.parse_args()
    every = rows(args.peers.absolute(), data)
    if unknown := set(args.rows) - set(every):
        parser.error(f"there is no row called {min(unknown)}")
    chosen = args.rows or list(every)
    if "peers" in chosen:
        install_peers(args.peers)
    compileall.compile_dir(Path(ss.__file__).parent, quiet=1)  # as an install would have
    met = [run_row(name, every[name], args.rounds or every[name].rounds, data) for name in chosen]
    return 0 if all(met) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
