"""Runs tests/language/**/*.ss. Files whose names start with `_` are only imported.

`# prints: TEXT` is the next line of standard output, `# error: WORDS` an error on that line, `# with: WORDS` the
command's arguments. Programs in refused/ must exit with 2, those in fails/ with 1, and the others with 0.
"""

import re
import shlex
from pathlib import Path

import pytest

HERE = Path(__file__).parent / "language"


@pytest.mark.parametrize("path", sorted(HERE.rglob("[!_]*.ss")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_program(path, strusky):
    source = path.read_text(encoding="utf-8")
    words = shlex.split(" ".join(re.findall(r"# with: (.*)", source)))
    got = strusky(path, "--decode", "never", *words)
    lines = enumerate(source.split("\n"), 1)
    wanted = [(number, text) for number, line in lines for text in line.split(" # error: ")[1:]]
    reports = re.findall(r"(?m)^.*:(\d+): error.*?: (.*)\n.*\n  Fix: (.+)", got.err)
    assert [int(line) for line, *_ in reports] == [line for line, _ in wanted], got.err
    for (_, title, fix), (_, text) in zip(reports, wanted, strict=True):
        assert text.strip() in f"{title} {fix}"
    assert got.out.splitlines() == re.findall(r"# prints: ?(.*)", source)
    assert got.status == {"refused": 2, "fails": 1}.get(path.parent.name, 0)


def test_a_file_from_a_word_processor(run):
    source = "\ufeff$a\xa0=\xa0“it’s\xa0→”\r\n%length $a → $n\r\n%print “$a $n”\r\n%print ‘$a’\r\n"
    assert run(source, "--decode", "never").out == "it’s\xa0→ 6\n$a\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("if true\n" * 51 + "end\n" * 51, "nested more than 50"),
        ("$a = " + "[" * 500 + "]" * 500, "more than 100 brackets"),
        ("$a = 1" + " + 1" * 2000, "more than 100 brackets"),
        ("$a = " + "9" * 301, "300 digits"),
        ("#" * 1_000_001, "1,000,000 bytes"),
        ('$a = "' + '\\"' * 200_000, "never closed"),
    ],
    ids=["blocks", "brackets", "chain", "number", "source", "escapes"],
)
def test_source_limits(run, source, words):
    got = run(source, "--decode", "never")
    assert got.status == 2 and words in got.err
