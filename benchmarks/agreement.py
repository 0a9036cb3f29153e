"""How often `--decode always` reads the exact lines of examples/ as the grammar does. Uses the configured model."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from ss.lang.syntax.parser import parse

tally = Counter()
for program in sorted((Path(__file__).parent.parent / "examples").glob("*.ss")):
    command = [sys.executable, "-m", "ss", "explain", "--json", "--decode", "always", str(program)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    exact = [entry for entry in json.loads(done.stdout) if parse(entry["source"])]
    agreed = sum(entry.get("via") == "model" for entry in exact)
    counts = {"lines": len(exact), "agreed": agreed, "differed": done.stderr.count("reads this exact line as")}
    tally.update(counts)
    print(done.stderr, end="", file=sys.stderr)
    print(program.name, json.dumps(counts), flush=True)
print(json.dumps(tally))
