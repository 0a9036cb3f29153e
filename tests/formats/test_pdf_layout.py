"""Where a PDF's words stand in its text: tabs for ruled cells, spaces for all else, tick boxes and pictures."""

import random
import re

import pytest
from support.paths import SHARED
from support.pdf_files import build, grid, ruled, text, under_headings, width

from ss.formats.pdf.reader import pdf_text

STATEMENT = [
    ["Date", "Details", "Paid out", "Paid in", "Balance"],
    ["1 May", "Transfer to the savings account", "50.00", "", "950.00"],
    ["2 May", "Pay from the usual employer", "", "70.00", "1,020.00"],
    ["", "Fee for keeping the account", "1.00", "", ""],
]
PLACES, ALIGNS = [40, 100, 340, 420, 500], [0, 0, 1, 1, 1]
TABLE = grid(STATEMENT, PLACES, ALIGNS)
XS, YS = [35, 95, 280, 345, 425, 505], [712, 696, 680, 664, 648]
STRIPES = "BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00FFFF00> EI "
PUBLIC = SHARED / "public-pdfs"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr("ss.formats.scans.reader.is_installed", lambda: False)
    return lambda *contents, **options: pdf_text(build(tmp_path / "a.pdf", *contents, **options))


def phrases(page):
    return [re.split("  +", line.strip()) for line in page.split("\n")]


@pytest.mark.parametrize("seed", range(40))
def test_every_value_stands_under_its_heading(read, seed):
    chance = random.Random(seed)
    size, gap = chance.choice([6, 9, 12]), chance.choice([0.5, 1, 3])
    values = ["1", "12.50", "-1,250.00", "ill fit it", "WWW MM", "3 May", "", ""]
    headings = chance.sample(["No.", "Paid out", "Paid in", "Description", "Disc.%", "Tax"], 5)
    rows = [headings, *([str(n), *chance.choices(values, k=4)] for n in range(chance.randint(2, 8)))]
    page, x = text(30, 400, "A long note in small print, " * 6, 4), 30
    for column in zip(*rows, strict=True):
        room, align = max(width(cell, size) for cell in column), chance.choice([0, 0.5, 1])
        for n, cell in enumerate(column):
            page += text(x + align * room, 700 - 1.4 * size * n, cell, size, align)
        x += room + gap * size
    assert under_headings(read(page))[:-1] == rows


@pytest.mark.parametrize(
    "rules",
    [
        "",
        ruled([35, 280, 505], [712, 648]),
        ruled(XS, [712, 696, 648]),
        ruled([35, 505], YS),
        ruled([35, 280, 505], YS),
        ruled(XS, [712, 696, 664, 648]),
        ruled(XS, YS[1:]),
        ruled(XS, YS[:-1]),
        ruled(XS[1:], YS),
    ],
    ids=["none", "frame", "columns", "rows", "some columns", "some rows", "no heading", "no last row", "no labels"],
)
def test_a_table_that_is_not_fully_ruled_has_no_tabs(read, rules):
    assert under_headings(read(rules + TABLE)) == STATEMENT


def test_a_fully_ruled_table_has_tabs(read):
    assert [line.split("\t") for line in read(ruled(XS, YS) + TABLE).split("\n")] == STATEMENT


def test_ruled_cells_that_wrap_or_are_merged(read):
    rules = ruled([35, 95, 135, 175], [712, 696, 648]) + "95 664 m 175 664 l S "
    cells = grid(
        [["Site", "Item", "Qty"], ["", "Green", "3"], ["North", "tea", ""], ["", "Jam", "4"]], [40, 100, 140], [0] * 3
    )
    assert read(rules + cells) == "Site\tItem\tQty\nNorth\tGreen tea\t3\nNorth\tJam\t4"


def test_names_between_column_rules_are_not_one_cell(read):
    rows = [["Name", "Team"], ["Ann", "Sales"], ["Bob", "Stores"]]
    assert under_headings(read(ruled([35, 135, 235], [712, 696, 664]) + grid(rows, [40, 140], [0, 0]))) == rows


def test_a_ruled_column_keeps_its_heading_over_its_amounts(read):
    head = grid([["Item", "Out", "In"]], [40, 200, 300], [0, 0, 0])
    body = grid([["A", "5", ""], ["B", "", "7"]], [40, 290, 390], [0, 1, 1], top=684)
    got = read(ruled([35, 195, 295, 395], [712, 696, 660]) + head + body)
    assert under_headings(got) == [["Item", "Out", "In"], ["A", "5", ""], ["B", "", "7"]]


@pytest.mark.parametrize("rules", ["", ruled(XS, YS)])
def test_a_table_stays_under_its_headings_on_the_next_page(read, rules):
    got = read(rules + TABLE, grid([["", "", "", "7.00", "9.00"]], PLACES, ALIGNS))
    assert under_headings(got) == [*STATEMENT, ["", "", "", "7.00", "9.00"]]


@pytest.mark.parametrize("gap", [0, 1, 2.8, 6])
def test_close_cells_stay_apart(read, gap):
    rows = [["Qty", "Description"], ["1", "Copier paper"], ["12", "Toner"]]
    assert phrases(read(grid(rows, [100, 100 + gap], [1, 0]))) == rows


def test_a_word_or_a_number_that_is_drawn_in_pieces_stays_whole(read):
    rows = [["A", "cute"], ["D", "iarrhoeal"], ["1", "250.00"], ["3", "400.00"]]
    drawn = [text(100, 700 - 12 * n, a, align=1) + text(100, 700 - 12 * n, b) for n, (a, b) in enumerate(rows)]
    assert read("".join(drawn)).split() == ["Acute", "Diarrhoeal", "1250.00", "3400.00"]


def test_uneven_spaces_in_prose_are_still_spaces(read):
    drawn = "BT /F 10 Tf 72 700 Td [(The) -330 (rent) -330 (is) -500 (due.) -900 (It) -330 (is) -330 (late)] TJ ET"
    assert read(drawn) == "The rent is due. It is late"


def test_texts_that_overlap_are_not_shuffled(read):
    got = read(text(40, 700, "A name too long for its cell") + text(100, 700, "Paid in May"))
    assert phrases(got) == [["A name too long for its cell", "Paid in May"]]


@pytest.mark.parametrize("drop", [0, 8])
def test_blocks_side_by_side_stay_apart(read, drop):
    bill, ship = ["Bill to:", "Ann Lee", "Oslo"], ["Ship to:", "Bob Roe", "Rome"]
    lines = read(grid(zip(bill), [40], [0]) + grid(zip(ship), [300], [0], top=700 - drop)).split("\n")
    assert [line[:30].strip() for line in lines if line[:30].strip()] == bill
    assert [line[30:].strip() for line in lines if line[30:]] == ship


def test_a_table_of_sentences_is_not_taken_for_columns_of_prose(read):
    rows = [
        ["The supplier shall deliver all the goods", "We agree to deliver within that time"],
        ["within thirty days.", "but for special orders."],
    ] * 3
    assert phrases(read(grid(rows, [40, 300], [0, 0]))) == rows


BOX = "100 698 9 9 re S "
RING = "109 702 m 109 704.5 107 706.5 104.5 706.5 c 102 706.5 100 704.5 100 702 c "
RING += "100 699.5 102 697.5 104.5 697.5 c 107 697.5 109 699.5 109 702 c S "
SIDES = "100 698 9 .5 re f 100 707 9 .5 re f 100 698 .5 9 re f 109 698 .5 9 re f "
TICK = "102 702 m 104 699.5 l 108 706 l S "


@pytest.mark.parametrize(
    ("drawn", "sign"),
    [
        (BOX, "☐ "),
        (SIDES, "☐ "),
        (RING, "☐ "),
        (BOX + "100 698 m 109 707 l 100 707 m 109 698 l S ", "☒ "),
        (BOX + TICK, "☒ "),
        (SIDES + text(102, 700, "X", 8), "☒ "),
        (RING + "102.5 700 4 4 re f ", "☒ "),
        (f"q 100 698 9 9 re f 1 G {TICK} Q ", "☒ "),
        ("100 698 9 9 re B ", "■ "),
        (TICK, "✓ "),
        ("100 698 9 9 re f ", ""),
        ("q 100 698 9 9 re f 1 g 104 699 1 6 re f Q ", ""),
        ("82 698 9 9 re S 91 698 9 9 re S " + BOX, ""),
    ],
)
def test_drawn_tick_boxes(read, drawn, sign):
    assert read(drawn + text(113, 700, "Refused")) == f"{sign}Refused"


def test_a_box_after_its_label_stays_with_it(read):
    got = read(text(97, 700, "Yes", align=1) + BOX + TICK + text(124, 700, "No") + "140 698 9 9 re S")
    assert phrases(got) == [["Yes ☒", "No ☐"]]


def test_a_picture_beside_text_is_marked(read):
    above, below = text(72, 700, "Please pay into this account"), text(72, 500, "Thank you")
    strips = "".join(f"q 200 0 0 30 72 {y} cm {STRIPES} Q " for y in (600, 630))
    assert read(above + strips + below) == "Please pay into this account\n[picture, not read]\nThank you"
    assert read(f"q 200 0 0 60 60 480 cm {STRIPES.replace('00FF', '90FF')} Q " + above + below).endswith("not read]")
    assert "picture" not in read(above + f"q 200 0 0 60 72 600 cm {STRIPES.replace('00FFFF00', 'C0' * 4)} Q ")


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public files are not here")
@pytest.mark.parametrize(
    ("name", "heading", "row"),
    [
        ("REPAIR-2022-INV-001_multipage", "Hours", ["", "10.20%", "278.46", "Sales Tax"]),
        ("SPARSE-2024-INV-1234_borderless_table", "Location", ["", "B-07", "", "289", "-23", ""]),
        ("missing_values", "RURAL", ["Any Injury .....", "1.9", "2.1", "", ""]),
    ],
)
def test_public_files(name, heading, row):
    assert row in under_headings(pdf_text(PUBLIC / f"{name}.pdf").split("\n\n")[0], heading)
