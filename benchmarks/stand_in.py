"""How often the decoder's checks believe a model that is always right: stand_in.py CASES..."""

import json
import sys
import tempfile
from pathlib import Path

import ss

sys.path.append(str(Path(__file__).with_name("plain-lines")))
from score import program


class Oracle:
    name = "oracle"

    def __init__(self, case):
        self.case = case

    async def complete(self, messages, schema, max_tokens):
        return json.dumps({"code": "\n".join(self.case["expect"])})


def believed(files, folder):
    """How many of the cases that have a reading are believed, and how many there are."""
    cases = [json.loads(row) for file in files for row in file.read_text(encoding="utf-8").splitlines()]
    cases, refused = [case for case in cases if case["expect"]], 0
    for case in cases:
        path = folder / f"{case['id']}.ss"
        path.write_text(program(case, case["before"], [case["line"]]), encoding="utf-8")
        try:
            ss.load(path, model=Oracle(case), journal=False)
        except ss.StruskyError as error:
            refused += 1
            print(error)
    return len(cases) - refused, len(cases)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("{} of {} believed".format(*believed([*map(Path, sys.argv[1:])], Path(scratch))))
