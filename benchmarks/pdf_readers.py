"""Compare PDF readers on faithfulness and speed, on files built here. The method is in docs/speed.md.

Needs pdfplumber, which Strusky itself does not use. PDFs that are named as arguments are timed too.
"""

import sys
import tempfile
import time
from pathlib import Path

import pdfplumber
import pypdf
import pypdfium2

from ss.formats.pdf.reader import pdf_text

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.pdf_files import SCAN, build, grid, justified, ruled, text, width

LEFT = [
    "the committee considered all of the",
    "circumstances surrounding those",
    "talks, and it resolved that the office",
]
RIGHT = [
    "should prepare a fuller account of",
    "these matters before the end of the",
    "year, and send it to every member",
]
TABLE = [["Item", "Out", "In"], ["A", "50", ""], ["B", "", "70"]]
COLUMNS = "".join(
    justified(x, 700 - 12 * row, side[row], 160) for row in range(3) for x, side in ((40, LEFT), (220, RIGHT))
)
SEEN = text(72, 700, "Seen")
CASES = {  # what is drawn, and the words that a reader sees
    "lines out of order": (text(72, 680, "two") + text(72, 700, "one"), "one two"),
    "cells right to left": (grid([["Tea", "3", "25"]], [40, 100, 160], [0, 0, 0]), "Tea 3 25"),
    "two columns": (COLUMNS, " ".join(LEFT + RIGHT)),
    "turned": ("0 1 -1 0 842 0 cm " + text(72, 680, "two") + text(72, 700, "one"), "one two"),
    "superscript": (text(72, 700, "10") + text(72 + width("10"), 704, "2", 7), "10²"),
    "accent": (r"BT /F 10 Tf 72 700 Td [(caf\264) 440 (e)] TJ ET", "café"),
    "drawn twice": (SEEN + text(72.3, 700, "Seen"), "Seen"),
    "white on white": (SEEN + text(72, 600, "No", before="1 g"), "Seen"),
    "clipped": (SEEN + f"0 0 9 9 re W n {text(72, 600, 'No')}", "Seen"),
    "covered": (SEEN + text(72, 600, "No") + "60 590 99 30 re f", "Seen"),
    "recognised scan": (SCAN + text(72, 700, "Seen", before="3 Tr"), "Seen"),
}


def plumbed(path):
    with pdfplumber.open(path) as document:
        return "\n".join(page.extract_text() for page in document.pages)


READERS = {
    "pypdf": lambda path: "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages),
    "pypdfium2": lambda path: "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)),
    "pdfplumber": plumbed,
    "Strusky": pdf_text,
}


def seconds(read, paths):
    start = time.process_time()
    for path in paths:
        read(path)
    return time.process_time() - start


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {case: build(folder / f"{case}.pdf", drawn) for case, (drawn, _) in CASES.items()}
        prose = "".join(text(40, 800 - 14 * row, " ".join(LEFT)) for row in range(50))
        table = grid(TABLE * 14, [40, 200, 300], [0, 1, 1])
        lined = ruled([35, 150, 250, 310], range(712, 24, -16)) + table
        timed = {
            "built": [build(folder / "long.pdf", *[prose, table, lined] * 4)],
            "named": list(map(Path, sys.argv[1:])),
        }
        base = {}
        for reader, read in READERS.items():
            wrong = [case for case, (_, right) in CASES.items() if read(files[case]).split() != right.split()]
            print(f"{reader}: {len(CASES) - len(wrong)} of {len(CASES)} right. Wrong: {', '.join(wrong) or 'none'}")
            for kind, paths in timed.items():
                if paths:
                    took = min(seconds(read, paths) for _ in range(3))
                    print(f"  {kind} files: {took:.2f} s, {took / base.setdefault(kind, took):.1f} times pypdf's time")


if __name__ == "__main__":
    main()
