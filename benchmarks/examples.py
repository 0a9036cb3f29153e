"""Label public data from examples, as a whole process: examples.py FOLDER [OPTIONS]

FOLDER has train.csv and test.csv, with the columns text and category. The examples are drawn from the first, and the
second is scored. With --accuracy, a stand-in server that is always right takes the other rows.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.model_server import ModelServer

PROGRAM = """$given = %from_json (%read given.json)
for each $text in $given.texts:
    %print [(infer "{question} $text" as one of $given.labels with examples=$given.examples {more})]
end
"""


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["text"].strip(), row["category"]) for row in csv.DictReader(file)]


def measure(args, seed):
    by_label, scored = defaultdict(list), rows_of(args.folder / "test.csv")[:: args.every]
    for text, label in rows_of(args.folder / "train.csv"):
        by_label[label].append(text)
    dice, known = random.Random(seed), {f"{args.question} {text}": label for text, label in scored}
    examples = [
        {"text": text, "answer": name} for name, own in by_label.items() for text in dice.sample(own, args.each)
    ]
    given = {"labels": [*by_label], "examples": examples, "texts": [text for text, _ in scored]}

    def always_right(body):
        return json.dumps({"answer": known[body["messages"][0]["content"].partition("\n\nTo guide you")[0]]})

    with tempfile.TemporaryDirectory() as folder, ModelServer(always_right) as server:
        more = f"accuracy={args.accuracy}" if args.accuracy else "confidence=true"
        Path(folder, "main.ss").write_text(PROGRAM.format(question=args.question, more=more), encoding="utf-8")
        Path(folder, "given.json").write_text(json.dumps(given), encoding="utf-8")
        Path(folder, "config.toml").write_text(server.config if args.accuracy else "")
        began = time.monotonic()
        done = subprocess.run([sys.executable, "-m", "ss", "main.ss"], cwd=folder, stdout=subprocess.PIPE, check=True)
    answers = [json.loads(line)[0] for line in done.stdout.splitlines()]
    right = [
        (each if args.accuracy else each["answer"]) == label for each, (_, label) in zip(answers, scored, strict=True)
    ]
    figures = {"right": sum(right) / len(right), "seconds a row": (time.monotonic() - began) / len(right)}
    if args.accuracy:
        return figures | {"sent": len(server.requests) / len(right)}
    ranked = sorted(zip((each["confidence"] for each in answers), right, strict=True), key=lambda each: each[0])
    in_fifth = sum(not is_right for _, is_right in ranked[: len(ranked) // 5]) / max(right.count(False), 1)
    return figures | {
        "mean confidence": sum(each for each, _ in ranked) / len(ranked),
        "errors in the least sure fifth": in_fifth,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--question", default="What is this message to a bank about?")
    for name, default in {"each": 10, "every": 2, "draws": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--accuracy", type=float)
    given = parser.parse_args()
    for draw in range(given.draws):
        print(json.dumps({name: round(each, 3) for name, each in measure(given, draw).items()}), flush=True)
