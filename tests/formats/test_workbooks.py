import re
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart
from support.workbook_files import STRICT, parts_of, save

from ss.formats import format_of
from ss.formats.tables.grids import Options
from ss.lang.diagnostics import Problem

pytestmark = pytest.mark.usefixtures("folder")
SHEET, STYLES = "xl/worksheets/sheet1.xml", "xl/styles.xml"
RECALCULATE = '<calcPr fullCalcOnLoad="1"/>'
DATED = [["a", "b"], ['<c t="s"><v>0</v></c>', '<c s="1"><v>45335</v></c>']]
TEA = [{"a": "tea", "b": "2024-02-13"}]


def read(parts=None, **options):
    if parts:
        save("a.xlsx", parts)
    return format_of("a.xlsx").table(Path("a.xlsx"), replace(Options("", 0, "", "", "", [], "", "", ""), **options))


def refusal(parts=None, **options):
    with pytest.raises(Problem) as caught:
        read(parts, **options)
    return f"{caught.value.diagnostic.title} {caught.value.diagnostic.hint}"


def one(cell, **more):
    return read(parts_of([["a", "b"], ["x", cell]], **more))[0]["b"]


def dated(**more):
    return parts_of(DATED, texts="<si><t>tea</t></si>", formats=[14], **more)


@pytest.mark.parametrize("code", [*range(14, 23), *range(27, 37), 45, 47, *range(50, 59), *range(71, 79), 80, 81])
def test_every_built_in_date_format(code):
    assert one('<c s="1"><v>45335.5</v></c>', formats=[code]) == "2024-02-13 12:00:00"
    assert one('<c s="1"><v>0.25</v></c>', formats=[code]) == "06:00:00"


@pytest.mark.parametrize(
    ("code", "stored", "value"),
    [
        (46, 1.5, "36:00:00"),
        (79, -0.25, "-6:00:00"),
        (20, 1.5, "36:00:00"),
        (47, 62.5 / 86400, "00:01:02.500"),
        (22, 45335.99999999, "2024-02-14"),
        (14, 59, "1900-02-28"),
        (14, 60, 60),
        (14, 1e20, 10**20),
        (14, -3, -3),
        (14, "soon", "soon"),
        (0, "NaN", "NaN"),
        (59, 45335, 45335),
        ("[$-411]ggge年m月d日;@", 45335, "2024-02-13"),
        ("[mm]:ss", 0.5, "12:00:00"),
        ("h:mm AM/PM", 0.75, "18:00:00"),
        ('0.0 "days"', 3, 3),
        ("#,##0 USD", 3, 3),
        ("[Red]General", 3, 3),
        ("00000", "501.0", "00501"),
        (r"000\-00\-0000", 12345678, "012-34-5678"),
        ("000", 1.5, 1.5),
    ],
)
def test_number_formats(code, stored, value):
    assert one(f'<c s="1"><v>{stored}</v></c>', formats=[code]) == value


@pytest.mark.parametrize("flag", ["1", "true"])
def test_the_1904_calendar(flag):
    assert read(dated(settings=f'<workbookPr date1904="{flag}"/>'))[0]["b"] == "2028-02-14"


@pytest.mark.parametrize(
    ("stored", "value"),
    [
        ("2024-02-13", "2024-02-13"),
        ("1850-02-13T10:30:00Z", "1850-02-13 10:30:00"),
        ("2024-02-13T10:29:59.9999997", "2024-02-13 10:30:00"),
        ("2024-02-13T10:30:00+02:00", "2024-02-13 10:30:00+02:00"),
        ("10:30:00", "10:30:00"),
        ("PT36H5M", "36:05:00"),
        ("2024-13-45", "2024-13-45"),
    ],
)
def test_iso_dates(stored, value):
    assert one(f'<c t="d"><v>{stored}</v></c>') == value


@pytest.mark.parametrize(
    ("stored", "text"),
    [("a_x000D_\nb", "a\nb"), ("_x005F_x000D_", "_x000D_"), ("_xD83D__xde00_", "😀"), ("ax005F_b", "ax005F_b")],
)
def test_escapes(stored, text):
    assert one(stored) == text
    assert one('<c t="s"><v>0</v></c>', texts=f"<si><t>{stored}</t></si>") == text
    assert one(f'<c t="str"><f>A1</f><v>{stored}</v></c>') == text


def test_text_like_an_escape_reads_back():
    rows = [{"a_x0041_": text} for text in ("_x000D_", "_x005F_x0041_", "_x0041_x0042_", "_x0041\rb")]
    Path("a.xlsx").write_bytes(format_of("a.xlsx").write(Path("a.xlsx"), rows))
    assert read() == rows


def test_phonetic_runs_are_left_out():
    runs = "<r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh>"
    assert one('<c t="s"><v>0</v></c>', texts=f"<si>{runs}</si>") == "東京"
    assert one(f'<c t="inlineStr"><is>{runs}</is></c>') == "東京"


@pytest.mark.parametrize(
    "layout", [{"spaces": STRICT}, {"book": "book.xml"}, {"book": "a/b.xml", "to": "/a/"}, {"to": "../X%4C/./"}]
)
def test_package_layouts(layout):
    assert read(dated(**layout)) == TEA


def test_prefixes_and_utf_16():
    parts = dated()
    parts[SHEET] = re.sub(r"<(/?)", r"<\1x:", parts[SHEET]).replace("xmlns=", "xmlns:x=").encode("utf-16")
    assert read(parts) == TEA


def test_odd_fields_cost_nothing():
    parts = dated(merges="nonsense") | {"docProps/core.xml": "<broken"}
    parts[STYLES] = parts[STYLES].replace("<font/>", '<font><family val="99"/><color rgb="red"/></font>')
    assert read(parts) == TEA
    assert one('<c s="99"><v>4</v></c>') == 4
    assert one('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>') == "#DIV/0!"


def test_charts_and_what_is_hidden():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["a"], [1], [2]):
        sheet.append(row)
    sheet.row_dimensions[2].hidden = True
    book.create_chartsheet("Chart", 0).add_chart(BarChart())
    book.save("a.xlsx")
    assert read() == [{"a": 1}, {"a": 2}]
    book.create_sheet("Empty")
    sheet.sheet_state = "hidden"
    book.save("a.xlsx")
    assert 'sheet="Sheet"' in refusal()


@pytest.mark.parametrize(
    ("cell", "settings"),
    [
        ("<c><f>1+1</f></c>", ""),
        ("<c><f>1+1</f><v/></c>", ""),
        ('<c t="str"><f>1+1</f></c>', ""),
        ("<c><f>1+1</f><v>0</v></c>", RECALCULATE),
        ('<c s="1"><f>1+1</f><v>0</v></c>', RECALCULATE),
        ('<c t="str"><f>1+1</f><v/></c>', RECALCULATE),
    ],
)
def test_a_formula_that_was_never_worked_out(cell, settings):
    said = refusal(parts_of([["a", "b"], ["x", cell]], settings=settings, formats=[14]))
    assert "B2 of a.xlsx is a formula with no saved value" in said


def test_real_zeros_and_empty_results():
    zero = "<c><f>1-1</f><v>0</v></c>"
    assert (one(zero), one(0, settings=RECALCULATE), one('<c t="str"><f>""</f><v/></c>')) == (0, 0, "")
    assert read(parts_of([["a", "b"], [zero, "<c><f>1+1</f><v>2</v></c>"]], settings=RECALCULATE)) == [{"a": 0, "b": 2}]


def test_a_copied_sum_is_a_total():
    first, copy = '<c><f t="shared" si="0">SUM(B2:B2)</f><v>1</v></c>', '<c><f t="shared" si="0"/><v>2</v></c>'
    rows = [["a", "b"], ["x", 1], ["East", first], ["y", 2], ["West", copy]]
    assert read(parts_of(rows), totals="skip") == [{"a": "x", "b": 1}, {"a": "y", "b": 2}]


def test_merged_down_under_a_merged_title():
    rows = [["Sales"], [], ["year", "region", "n"], [2024, "North", 1], [None, "old", 2], [None, "Subtotal", 3]]
    assert read(parts_of(rows, "A1:C2 A4:A6 B4:B5"), totals="skip") == [
        {"year": 2024, "region": "North", "n": 1},
        {"year": 2024, "region": "North", "n": 2},
    ]


def test_a_merged_amount():
    parts = parts_of([["item", "fee"], ["tea", 10], ["jam"]], "B2:B3")
    assert "Lines 2 to 3 of a.xlsx share the number 10" in refusal(parts)
    assert [row["fee"] for row in read(merged="once")] == [10, ""]
    assert [row["fee"] for row in read(merged="repeat")] == [10, 10]
    assert 'merged="once"' in refusal(merged="yes")
    assert read(parts_of([["item", "fee"], ["tea", 10], []], "A2:A3 B2:B3")) == [{"item": "tea", "fee": 10}]


@pytest.mark.parametrize(
    ("top", "second", "merges"), [("Item", None, "A1:A2"), ("Item", None, ""), (None, "Item", "")], ids=str
)
def test_a_header_of_two_rows(top, second, merges):
    rows = [[top, "Q1", None, "Q2"], [second, "n", "sum", "n", "sum"], ["tea", 1, 2, 3, 4]]
    records = [{"Item": "tea", "Q1 n": 1, "Q1 sum": 2, "Q2 n": 3, "Q2 sum": 4}]
    assert read(parts_of(rows, f"B1:C1 D1:E1 {merges}")) == read(header=1) == records


def test_a_header_of_three_rows():
    rows = [["Item", "Sales"], [None, "A", None, "B"], [None, 2023, 2024, 2023, 2024], ["tea", 1, 2, 3, 4]]
    (record,) = read(parts_of(rows, "A1:A3 B1:E1 B2:C2 D2:E2"))
    assert record == {"Item": "tea", "Sales A 2023": 1, "Sales A 2024": 2, "Sales B 2023": 3, "Sales B 2024": 4}


def test_a_merged_heading_does_not_swallow_a_record():
    rows = [["Name", None, "Age"], ["Ann", "Lee", 30]]
    assert read(parts_of(rows, "A1:B1")) == [{"Name": "Ann", "column 2": "Lee", "Age": 30}]
    rows = [["Name", None, "Note"], ["Ann", "Lee"], ["Bob", "Roe", "new"]]
    assert "could be a record or more of the header" in refusal(parts_of(rows, "A1:B1"))
    assert len(read(header=1)) == 2


def test_far_away_cells_and_huge_merges():
    far = '<row r="1048576"><c r="XFD1048576"><v>2</v></c></row>'
    assert read(parts_of([["a", "b"], [1, 1], far], "C3:XFC1048576"))[1] == {"a": "", "b": "", "column 16384": 2}
    assert "10,000,000 cells" in refusal(parts_of(['<row><c r="XFD"><v>1</v></c></row>'] * 700))


def test_damage_is_named():
    parts = dated()
    assert "damaged" in refusal(parts | {SHEET: '<!DOCTYPE a [<!ENTITY b "c">]>' + parts[SHEET]})
    assert "damaged" in refusal(parts | {SHEET: parts[SHEET][:-40]})
    assert "damaged" in refusal(parts | {STYLES: "<styleSheet><"})
    assert "text of cell" in refusal(parts_of(DATED))
