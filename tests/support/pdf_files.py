"""Small PDFs written out object by object, so that a test says exactly what is drawn and in what order."""

import re
import zlib

from pypdf._codecs.core_font_metrics import CORE_FONT_METRICS

HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
SCAN = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID E0> EI Q "


def width(words, size=10):
    return sum(CORE_FONT_METRICS["Helvetica"].character_widths[letter] for letter in words) * size / 1000


def text(x, y, words, size=10, align=0, before="", font="F"):
    """`align` is 0 for the left, 0.5 for the centre and 1 for the right."""
    x -= align and align * width(words, size)
    return f"q BT /{font} {size} Tf {before} {x:.2f} {y} Td ({words}) Tj ET Q "


def justified(x, y, words, measure):
    return text(x, y, words, before=f"{(measure - width(words)) / words.count(' '):.3f} Tw")


def grid(rows, places, aligns, top=700):
    """A table's cells, drawn last to first."""
    cells = [
        text(x, top - 16 * number, cell, align=align)
        for number, row in enumerate(rows)
        for cell, x, align in zip(row, places, aligns, strict=True)
        if cell
    ]
    return "".join(reversed(cells))


def ruled(xs, ys):
    """Lines through all these places, each from the first to the last of the others."""
    upright = "".join(f"{x} {ys[0]} m {x} {ys[-1]} l S " for x in xs)
    return upright + "".join(f"{xs[0]} {y} m {xs[-1]} {y} l S " for y in ys)


def under_headings(page, heading=""):
    """The cells of text that is laid out with spaces, by the first line that has `heading` in it.

    A phrase is in the cell of each heading that it stands under. One that is under none follows its row's cells.
    """
    assert "\t" not in page
    lines = [list(re.finditer(r"\S+(?: \S+)*", line)) for line in page.split("\n") if line]
    first = next(n for n, line in enumerate(lines) if any(heading in phrase[0] for phrase in line))

    def meet(a, b):
        return a.start() < b.end() and b.start() < a.end()

    return [
        ["|".join(phrase[0] for phrase in line if meet(phrase, head)) for head in lines[first]]
        + [phrase[0] for phrase in line if not any(meet(phrase, head) for head in lines[first])]
        for line in lines[first:]
    ]


def stream(contents, entries=""):
    data = zlib.compress(contents.encode("latin-1"), 1).decode("latin-1")
    return f"<<{entries}/Filter/FlateDecode/Length {len(data)}>>\nstream\n{data}\nendstream"


def mapping(letters):
    """A ToUnicode stream, in which a, b, c... stand for these letters."""
    pairs = "".join(f"<{97 + n:02x}> <{letter.encode('utf-16-be').hex()}>\n" for n, letter in enumerate(letters))
    space = "1 begincodespacerange <00> <ff> endcodespacerange"
    return stream(f"begincmap {space} {len(letters)} beginbfchar\n{pairs}endbfchar endcmap")


def build(path, *pages, more=(), page="", resources="", fonts="", root=""):
    """The objects in `more` are numbered from 3. The other options are entries for those dictionaries."""
    first = 3 + len(more)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    objects = [f"<</Type/Catalog/Pages 2 0 R{root}>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>", *more]
    for contents in pages:
        own = f"/Resources<</Font<</F{HELVETICA}{fonts}>>{resources}>>/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{own}{page}>>")
        objects.append(contents if contents.startswith("<<") else stream(contents))
    body, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, entry in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{entry}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_bytes((body + table + end).encode("latin-1"))
    return path
