import re
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.office_files import PICTURE, lines, pdf
from support.pdf_files import HELVETICA, SCAN, build, grid, justified, mapping, stream, text, under_headings, width

from ss.formats.pdf.reader import pages, pdf_text
from ss.lang.diagnostics import Problem

PROSE = [
    "The committee considered all of the",
    "circumstances surrounding those",
    "talks, and it resolved that the office",
    "should prepare a fuller account of",
    "extraordinarily complicated",
    "matters before the end of the year",
]
STATEMENT = [
    ["Date", "Details", "Paid out", "Paid in", "Balance"],
    ["1 May", "Transfer to the savings account", "50.00", "", "950.00"],
    ["2 May", "Pay from the usual employer", "", "70.00", "1,020.00"],
    ["", "Fee for keeping the account", "1.00", "", ""],
]
SEEN = text(72, 700, "Seen")
SCANNED = "[Page 1 is a scan or a picture, and was not read.]"


@pytest.fixture(autouse=True)
def _no_ocr(monkeypatch):
    """test_ocr.py has the pages that are recognised."""
    monkeypatch.setattr("ss.formats.scans.reader.is_installed", lambda: False)


@pytest.fixture
def read(tmp_path):
    return lambda *contents, **options: pdf_text(build(tmp_path / "a.pdf", *contents, **options))


def test_pdf(run, folder):
    def value():
        got = run("%print (%read a.pdf)")
        assert got.status == 0, got.err
        return got.out.removesuffix("\n")

    def error():
        got = run("%read a.pdf")
        assert got.status == 1 and "Fix:" in got.err
        return got.err

    pdf("a.pdf", lines("One", "Two"), b"", lines("Three"))
    assert value() == "One\nTwo\n\nThree"
    data = (folder / "a.pdf").read_bytes()
    (folder / "a.pdf").write_bytes(data[:200])
    assert "damaged" in error()
    (folder / "a.pdf").write_bytes(re.sub(rb"(?s)(\nstream\n).{8}", rb"\1########", data, count=1))
    assert value() == "[Page 1 is damaged, and some or all of it was not read.]\n\nThree"
    (folder / "a.pdf").write_bytes(re.sub(rb"(?s)(\nstream\n).{8}", rb"\1########", data))
    assert "damaged" in error()
    pdf("a.pdf", lines("One"), PICTURE)
    assert value() == "One\n\n[Page 2 is a scan or a picture, and was not read.]"
    pdf("a.pdf", PICTURE, b"", PICTURE)
    assert "no text to read" in error()
    pdf("a.pdf", lines(r"of\256ce"))
    assert value() == "office"
    pdf("a.pdf", lines("One"), password="x")
    assert "password" in error()
    pdf("a.pdf", b" " * 80_000_000)
    assert "expands past" in error()


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("drop", [0, 5])
def test_justified_columns_are_read_one_by_one(read, count, drop):
    body = [
        justified(40 + 172 * column, 700 - 12 * row - drop * column, line, 160)
        for row, line in enumerate(PROSE)
        for column in range(count)
    ]
    page = text(300, 60, "7") + "".join(reversed(body)) + text(150, 740, "Minutes of the meeting", 16)
    assert [line.strip() for line in read(page).split("\n")] == ["Minutes of the meeting", *PROSE * count, "7"]


@pytest.mark.parametrize("turn", ["0 1 -1 0 842 0", "-1 0 0 -1 595 842", "0 -1 1 0 -400 842"])
@pytest.mark.parametrize("rotate", [0, 90])
def test_turned_pages(read, turn, rotate):
    table = grid(STATEMENT, [40, 100, 340, 420, 500], [0, 0, 1, 1, 1])
    assert under_headings(read(f"{turn} cm {table}", page=f"/Rotate {rotate}")) == STATEMENT


def test_slanted_text_comes_after_the_page(read):
    assert read(f"q .7 .7 -.7 .7 60 660 cm {text(0, 0, 'DRAFT', 30)} Q " + text(72, 700, PROSE[0])) == (
        f"{PROSE[0]}\nDRAFT"
    )


@pytest.mark.parametrize(
    ("mark", "rise", "right"), [("2", 4, "10²"), ("-13", 4, "10⁻¹³"), ("a", 4, "10^a"), ("2", -2, "10₂")]
)
def test_scripts_are_no_part_of_a_number(read, mark, rise, right):
    assert read(text(72, 700, "10") + text(72 + width("10"), 700 + rise, mark, 7)) == right


def test_accents_and_hyphens(read):
    assert read(r"BT /F 10 Tf 72 700 Td [(caf\264) 440 (e au lait)] TJ ET") == "café au lait"
    assert read(text(72, 700, "a well-") + text(72, 688, "known fact")) == "a well-\nknown fact"


@pytest.mark.parametrize(
    ("letters", "drawn", "right"),
    [
        ("שלום", "(dcba)", "שלום"),
        ("שלום", "(12.5 dcba)", "שלום 12.5"),
        (["لا", "س", "م"], "(cab)", "سلام"),
        ("日本語", "(a) -300 (b) -300 (c)", "日本語"),
        (["😀", "ﬃ"], "(xayb)", "x😀yffi"),
    ],
)
def test_other_scripts(read, letters, drawn, right):
    font = "/U" + HELVETICA.replace(">>", "/ToUnicode 3 0 R>>")
    assert read(f"BT /U 10 Tf 72 700 Td [{drawn}] TJ ET", more=[mapping(letters)], fonts=font) == right


@pytest.mark.parametrize(
    "unseen",
    [
        text(72.3, 700, "Seen"),
        text(73, 699, "Seen", before="0.5 g"),
        text(72, 600, "No", before="3 Tr"),
        text(72, 600, "No", before="1 g"),
        text(72, 20, "No"),
        f"q 0 0 50 50 re W n {text(72, 600, 'No')} Q ",
        text(72, 600, "No") + "60 590 100 30 re f ",
        text(72, 700, "Gone") + "q 1 g 60 690 100 30 re f Q ",
        f"/OC /L BDC {text(72, 600, 'No')} EMC ",
    ],
)
def test_text_is_given_once_and_as_seen(read, unseen):
    layer = {"more": ["<</Type/OCG/Name(L)>>"], "root": "/OCProperties<</OCGs[3 0 R]/D<</OFF[3 0 R]>>>>"}
    assert read(unseen + SEEN, page="/CropBox[0 100 595 842]", resources="/Properties<</L 3 0 R>>", **layer) == "Seen"


def test_white_on_black_is_seen(read):
    assert read("60 690 100 30 re f 1 g " + SEEN) == "Seen"


def test_scans(read, tmp_path):
    assert read(SCAN + text(72, 700, "Recognised", before="3 Tr")) == "Recognised"
    assert read(text(72, 700, "Recognised") + SCAN) == "Recognised"
    assert read(SCAN + text(300, 40, "Page 1")) == f"{SCANNED}\nPage 1"
    found = pages(build(tmp_path / "b.pdf", SCAN, ""))
    assert [(page.number, page.text, page.unread) for page in found] == [(1, "", True), (2, "", False)]


def test_a_font_with_no_mapping_says_so(read):
    names = "/Encoding<</Differences[1/g1/g2/g3]>>/FirstChar 1/LastChar 3/Widths[600 600 600]"
    font = f"/U<</Type/Font/Subtype/Type3/FontBBox[0 0 600 600]/FontMatrix[.001 0 0 .001 0 0]{names}"
    options = {"fonts": font + "/CharProcs<</g1 3 0 R/g2 3 0 R/g3 3 0 R>>>>"}
    options["more"] = [stream("600 0 0 0 500 500 d1 0 0 500 500 re f")]
    junk = text(72, 600, r"\001\002\003", font="U")
    assert re.fullmatch(r"\[Page 1 has text in a font .* not read.\]\nSeen", read(SEEN + junk, **options))
    with pytest.raises(Problem, match="its fonts"):
        read(junk, **options)


def test_outlines_say_so(read):
    shape = "72 600 m 75 610 78 610 80 600 c 78 603 75 603 74 600 c h f "
    assert "drawn as shapes" in read(SEEN, shape).split("\n")[-1]


def test_xfa_says_so(read):
    with pytest.raises(Problem, match="XFA"):
        read(text(72, 700, "Please wait..."), more=[stream("<xdp/>")], root="/AcroForm<</Fields[]/XFA 3 0 R>>")


def test_form_xobjects_are_read_and_limited(read):
    def form(contents, inner=3):
        own = f"/Resources<</Font<</F{HELVETICA}>>/XObject<</X {inner} 0 R>>>>"
        return stream(contents, f"/Subtype/Form/BBox[0 0 595 842]{own}")

    drawn = {"resources": "/XObject<</X 3 0 R>>"}
    assert read(SEEN + "1 0 0 1 0 120 cm /X Do", more=[form(text(72, 600, "Above"))], **drawn) == "Above\nSeen"
    with pytest.raises(Problem, match="expands past"):
        read("/X Do", more=[*(form("/X Do " * 100, n) for n in range(4, 9)), form(SEEN)], **drawn)


def test_fields_and_typed_on_text(read):
    widgets = [
        "/FT/Tx/T(name)/V(Ann)",
        "/FT/Tx/T(name)/V(Ann)",
        "/FT/Tx/T(hidden)/V(No)/F 2",
        "/FT/Tx/T(odd)/V(x)/F(odd)",
        "/FT/Ch/T(size)/V(l)/Opt[[(s)(Small)][(l)(Large)]]",
        "/FT/Ch/T(days)/V[(Mon)(Tue)]",
    ]
    notes = [f"/Subtype/Widget/Rect[0 0 9 9]{widget}" for widget in widgets]
    notes += [
        "/Subtype/Widget/Rect[58 598 68 608]/FT/Btn/T(paid)/V/Yes/AS/Yes",
        "/Subtype/Widget/Rect[58 578 68 588]/FT/Btn/T(sent)/V/Off/AS/Off",
        "/Subtype/FreeText/Rect[72 640 200 660]/Contents(Typed on)",
        "/Subtype/FreeText/Rect[72 540 200 560]/Contents(No)/F 32",
    ]
    page = SEEN + text(72, 600, "Paid") + text(72, 580, "Sent")
    assert read(page, page=f"/Annots[{''.join(f'<<{note}>>' for note in notes)}]").split("\n") == [
        *("  Seen", "  Typed on", "☒ Paid", "☐ Sent", "name: Ann"),
        *("[A form field or a note is damaged, and was not read.]", "size: Large", "days: Mon, Tue", "paid: Yes"),
    ]


def test_reads_from_many_threads(tmp_path):
    paths = [build(tmp_path / f"{n}.pdf", text(72, 700, f"File {n}")) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(pdf_text, paths)) == [f"File {n}" for n in range(16)]


def test_a_typewritten_table(read):
    rows = ["Item      Qty   Price", "Green tea   3   25.00", "Jam             12.00"]
    page = "".join(text(72, 700 - 12 * n, row, font="C") for n, row in enumerate(rows))
    got = read(page, fonts="/C" + HELVETICA.replace("Helvetica", "Courier"))
    assert got.split("\n") == rows


@pytest.mark.parametrize(("words", "spacing"), [("It is a fee of 1250 in all", 0), ("SPACED HEADING", 2)])
def test_letters_drawn_one_by_one(read, words, spacing):
    drawn = [text(72 + width(words[:n]) + spacing * n, 700, letter) for n, letter in enumerate(words) if letter != " "]
    assert read("".join(drawn)) == words
    assert read("".join(reversed(drawn))) == words


@pytest.mark.parametrize("direction", ["H", "V"])
def test_chinese_in_a_font_that_the_file_does_not_hold(read, direction):
    face = "/BaseFont/STSong-Light/FontDescriptor<</FontName/STSong-Light/Flags 6>>"
    face += "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 0>>"
    font = f"/U<</Type/Font/Subtype/Type0/Encoding/UniGB-UCS2-{direction}"
    font += f"/DescendantFonts[<</Type/Font/Subtype/CIDFontType0{face}>>]>>"
    letters = " ".join(f"<{ord(letter):04x}> Tj" for letter in "名称和价格")
    assert read(f"BT /U 10 Tf 72 700 Td {letters} ET", fonts=font) == "名称和价格"


def test_a_stream_that_is_cut_short_says_so(read):
    data = zlib.compress("".join(text(72, 700 - 12 * n, f"Line {n**3}") for n in range(40)).encode())[:-60]
    cut = f"<</Filter/FlateDecode/Length {len(data)}>>\nstream\n{data.decode('latin-1')}\nendstream"
    assert read(SEEN, cut).startswith("Seen\n\n[Page 2 is damaged")


def test_a_small_scan_with_a_page_number_says_so(read):
    assert read(SCAN.replace("595 0 0 842 0 0", "300 0 0 400 50 400") + text(300, 40, "7")) == f"{SCANNED}\n7"
