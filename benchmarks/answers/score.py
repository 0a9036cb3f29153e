"""How often the configured model gives the right `one of` or `yes/no` answer: score.py [CASES] [FLAGS FOR run]

The cases are model-labelled.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

source = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("held-out.jsonl")
cases = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
lines = ["input $cases as json"]
for number, case in enumerate(cases):
    shape = f"one of {json.dumps(case['options'], ensure_ascii=False)[1:-1]}" if case["options"] else "yes/no"
    lines += [f'$answer = infer "${{cases[{number}].prompt}}" as {shape}', "%print [$answer]"]

with tempfile.TemporaryDirectory() as folder:
    program = Path(folder, "cases.ss")
    program.write_text("\n".join(lines), encoding="utf-8")
    command = [sys.executable, "-m", "ss", str(program), f"cases={json.dumps(cases)}", "--no-journal", *sys.argv[2:]]
    start = time.monotonic()
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds = (time.monotonic() - start) / len(cases)

asked, right = Counter(), Counter()
for case, line in zip(cases, printed.splitlines(), strict=True):
    kind, (answer,) = "one of" if case["options"] else "yes/no", json.loads(line)
    asked[kind] += 1
    right[kind] += answer == case["answer"]
    if answer != case["answer"]:
        print(f"wrong  {case['prompt']!r}  =>  {answer}")
print(json.dumps({**{kind: f"{right[kind]}/{asked[kind]}" for kind in asked}, "seconds_each": round(seconds, 2)}))
