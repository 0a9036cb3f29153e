"""Label public support messages, and see whether low confidence finds the errors: labels.py test.csv [FLAGS FOR run]

test.csv is banking_data/test.csv from github.com/PolyAI-LDN/task-specific-datasets. docs/models.md has the credit.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

LABELS, EACH = 10, 12

by_label = defaultdict(list)
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    for row in csv.DictReader(file):
        by_label[row["category"].replace("_", " ")].append(row["text"].strip())
labels = [*by_label][:LABELS]
messages = [{"text": text, "known": label} for label in labels for text in by_label[label][:EACH]]

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "given.json").write_text(json.dumps({"labels": labels, "messages": messages}), encoding="utf-8")
    command = [sys.executable, "-m", "ss", Path(__file__).resolve().with_name("programs") / "labels.ss", *sys.argv[2:]]
    sys.exit(subprocess.run(command, cwd=folder, check=False).returncode)
