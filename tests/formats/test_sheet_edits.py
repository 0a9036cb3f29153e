"""Writing a sheet or adding a row changes that sheet, and keeps the rest of the workbook."""

import datetime
import json
import random
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from support import workbook_files
from support.workbook_files import STRICT, calculated, changed_parts, edit, office_book, parts_in, parts_of, save

from ss.formats.xlsx.editing.references import copied, pieces

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # openpyxl names what it would drop
SHEET = "xl/worksheets/sheet1.xml"
SALE = '{"customer": "=Dee", "due_date": "2026-02-01", "qty": 4, "price": "£2.50"}'


def make(rows, more=lambda book, sheet: None, **options):
    """b.xlsx, with these rows on the sheet Data. Each formula has the result 1."""
    with calculated("b.xlsx", **options) as book:
        sheet = book.add_worksheet("Data")
        for line, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if str(cell).startswith("="):
                    sheet.write_formula(line, column, cell, None, 1)
                else:
                    sheet.write(line, column, cell)
        more(book, sheet)


def sheet_of(name="Data", path="b.xlsx", **options):
    return openpyxl.load_workbook(path, **options)[name]


def cells(name="Data", **options):
    return [[*row] for row in sheet_of(name, **options).values]


@pytest.fixture
def do(run):
    def call(source):
        got = run(source)
        assert got.status == 0, got.err
        return got

    return call


@pytest.fixture
def refused(run):
    def call(source):
        before = Path("b.xlsx").read_bytes()
        got = run(source)
        assert got.status == 1 and Path("b.xlsx").read_bytes() == before
        return got.err

    return call


@pytest.mark.parametrize("name", ["b.xlsx", "b.xlsm"])
def test_a_weekly_log_leaves_the_rest_alone(do, name):
    office_book(name)
    before = parts_in(name)
    for _ in range(3):
        got = do(
            f'$rows = %read_table {name} "Sales" totals="skip"\n%print $rows[1].Amount\n'
            f'%append_to_file {name} {{"when": "2026-03-01 09:30", "what": "chased"}} sheet="log"'
        )
        assert got.out == "£40.00\n"
    assert changed_parts(before, parts_in(name)) == {"sheet4.xml", "styles.xml", "workbook.xml"}
    assert cells("Log", path=name)[1:] == [[datetime.datetime(2026, 3, 1, 9, 30), "chased"]] * 3
    assert not sheet_of("Log", name)["B2"].font.b and b'fullCalcOnLoad="1"' in parts_in(name)["xl/workbook.xml"]


def test_a_row_goes_above_the_total(do, run):
    office_book("b.xlsx")
    do(f'%append_to_file b.xlsx [{SALE}, {SALE}] sheet="Sales"')
    sales, parts = sheet_of("Sales"), parts_in("b.xlsx")
    assert cells("Sales")[7:] == [
        ["=Dee", datetime.datetime(2026, 2, 1), 4, 2.5, "=C8*D8"],
        ["Total", None, None, None, "=SUM(E4:E8)"],
    ]
    assert [each._style for each in sales[8]] == [each._style for each in sales[6]] and sales["A8"].data_type == "s"
    assert (sales.auto_filter.ref, parts[SHEET].count(b"C4:C8")) == ("A3:E8", 3)
    assert b"Sales!$E$4:$E$8" in parts["xl/charts/chart1.xml"]
    assert b"<xdr:row>10<" in parts["xl/drawings/drawing1.xml"]
    assert cells("Summary")[1][1] == "=Sales!E9" and not any(b"calcChain" in each for each in parts.values())
    assert [row[1] for row in cells("Summary", data_only=True)] == [0.2, None, None, 13]
    assert "Cell E7 of b.xlsx is a formula with no saved" in run('%read_table b.xlsx "Sales" totals="skip"').err


def test_an_excel_table_grows_and_its_pivot_table_is_refreshed(do, run):
    office_book("b.xlsx")
    do('%append_to_file b.xlsx {"item": "oil", "count": 2} sheet="Stock"')
    table = sheet_of("Stock").tables["Goods"]
    assert (table.ref, table.autoFilter.ref) == ("A1:C5", "A1:C4")
    assert cells("Stock")[3] == ["oil", 2, "=Goods[[#This Row],[Count]]*2"]
    cache = parts_in("b.xlsx")["xl/pivotCache/pivotCacheDefinition1.xml"]
    assert b'ref="A1:B4"' in cache and b'refreshOnLoad="1"' in cache
    assert "pivot table on the sheet" in run('%read_table b.xlsx "Pivot"').err
    assert [row[1] for row in cells("Summary", data_only=True)] == [0.2, 82, 98.4, None]


def test_a_new_sheet(do):
    office_book("b.xlsx")
    before = parts_in("b.xlsx")
    rows = [{"name": " _x0041_ <é>", "due": "2026-01-31", "n": 0.1 + 0.2, "ok": True}]
    got = do(
        f'%write b.xlsx {json.dumps(rows, ensure_ascii=False)} sheet="Cole/Dunn"\n'
        '%print (%read_table b.xlsx "Cole-Dunn")'
    )
    assert json.loads(got.out) == rows and sheet_of("Cole-Dunn").freeze_panes == "A2"
    changed = {"sheet6.xml", "styles.xml", "workbook.xml", "workbook.xml.rels", "[Content_Types].xml"}
    assert changed_parts(before, parts_in("b.xlsx")) == changed


@pytest.mark.parametrize("name", ["new/b.xlsx", "b.xlsm"])
@pytest.mark.parametrize("tool", ["write", "append_to_file"])
def test_a_missing_workbook_is_made(do, name, tool):
    do(f'%{tool} {name} [{{"a": 1}}] sheet="Jan"\n%append_to_file {name} {{"a": 2}}')
    assert openpyxl.load_workbook(name).sheetnames == ["Jan"] and cells("Jan", path=name) == [["a"], [1], [2]]
    assert (b"macroEnabled" in parts_in(name)["[Content_Types].xml"]) == name.endswith("m")


HEAD, TWO = ["n", "v", "w"], [["a", 1], ["b", 2]]


@pytest.mark.parametrize(
    ("rows", "end"),
    [
        ([["Title"], [], HEAD, *TWO], [["z", 9, None]]),
        ([HEAD, ["a", 1, "=B2"], ["b", 2, "=C2+B3"]], [["z", 9, "=C3+B4"]]),
        (
            [HEAD, ["a", 1, "=SUM(B$2:B2)"], ["b", 2, "=SUM(B$2:B3)"]],
            [["b", 2, "=SUM(B$2:B3)"], ["z", 9, "=SUM(B$2:B4)"]],
        ),
        ([HEAD, ["a", 1, "=B2/SUM(B$2:B$3)"], ["b", 2, "=B3/SUM(B$2:B$3)"]], [["z", 9, "=B4/SUM(B$2:B$4)"]]),
        ([HEAD, ["a", 1, "=MAX(C$1:C1)+1"], ["b", 2, "=MAX(C$1:C2)+1"]], [["z", 9, "=MAX(C$1:C3)+1"]]),
        ([HEAD, ["a", 1], ["b", "=1+1"]], [["z", 9, None]]),
        ([HEAD, ["a", 1, "=B2"], ["", "", "=B3"], ["", "", "=B4"]], [["z", 9, "=B3"], [None, None, "=B4"]]),
        ([HEAD, *TWO, [], ["Total", "=SUM(B2:B3)"]], [["z", 9, None], [None] * 3, ["Total", "=SUM(B2:B4)", None]]),
        ([HEAD, *TWO, [], [], ["", "=SUM(B2:B5)"]], [["z", 9, None], [None] * 3, [None, "=SUM(B2:B5)", None]]),
        ([HEAD, [], ["Total", "=SUM(B2:B2)"]], [["z", 9, None], ["Total", "=SUM(B2:B2)", None]]),
        (
            [HEAD, *TWO, ["Net", "=SUM(B2:B3)"], ["Tax", "=B4*0.2"]],
            [["Net", "=SUM(B2:B4)", None], ["Tax", "=B5*0.2", None]],
        ),
        ([HEAD, *TWO, [], ["Made by Ann"]], [["z", 9, None], [None] * 3, ["Made by Ann", None, None]]),
        ([HEAD, ["a", 1], [], ["Total Wine", 2]], [["Total Wine", 2, None], ["z", 9, None]]),
        ([HEAD, ["a", 1, 1], ["b", 2, "=MAX(C$1:C2)+1"]], [["z", 9, "=MAX(C$1:C3)+1"]]),
        ([HEAD, ["a", 1, "=B2"], ["Consumer", 2, "=C2+B3"]], [["z", 9, "=C3+B4"]]),
        (
            [HEAD, *TWO, ["Total", "=SUM(B2:OFFSET(B4,-1,0))"]],
            [["z", 9, None], ["Total", "=SUM(B2:OFFSET(B5,-1,0))", None]],
        ),
        ([HEAD, *TWO, ["Total", "=SUM(Amounts)"]], [["z", 9, None], ["Total", "=SUM(Amounts)", None]]),
        ([["", *HEAD], ["", "a", 1]], [[None, "z", 9, None]]),
    ],
)
def test_where_a_row_goes(do, rows, end):
    make(rows)
    do('%append_to_file b.xlsx {"n": "z", "v": 9}')
    assert cells()[-len(end) :] == end


def test_shared_formulas(do):
    make([HEAD, ["a", 1, "=B2*$B$4"], ["b", 2, "=B3*$B$4"], ["Total", "=SUM(B2:B3)"]])
    edit("b.xlsx", SHEET, "<f>B2*", '<f t="shared" ref="C2:C3" si="0">B2*')
    edit("b.xlsx", SHEET, "<f>B3*$B$4</f>", '<f t="shared" si="0"/>')
    do('%append_to_file b.xlsx {"n": "z", "v": 9}')
    assert [row[2] for row in cells()[1:4]] == ["=B2*$B$5", "=B3*$B$5", "=B4*$B$5"]


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize(
    ("code", "given", "back", "kept"),
    [
        ("d mmm yyyy", '"2026-02-01"', "2026-02-01", True),
        ("d mmm yyyy", '"31/01/2026"', "2026-01-31", True),
        ("General", '"2026-02-01"', "2026-02-01", False),
        ("d mmm yyyy", "5", 5, False),
        ("@", '"007"', "007", True),
        ("00000", '"00123"', "00123", True),
        ("hh:mm", '"09:30"', "09:30:00", True),
        ('"£"0.00', '"€5.00"', 5, False),
        ("0.0%", "0.25", 0.25, True),
    ],
)
def test_a_value_suits_its_cell(do, code, given, back, kept, from_1904):
    make(
        [["n", "v"], ["a"]],
        lambda b, s: s.write_blank("B2", "", b.add_format({"num_format": code})),
        date_1904=from_1904,
    )
    got = do(f'%append_to_file b.xlsx {{"n": "z", "v": {given}}}\n%print (%read_table b.xlsx header=1)')
    assert json.loads(got.out)[1]["v"] == back and (sheet_of()["B3"].number_format == code) == kept


def test_stripes_merged_cells_and_rows_formatted_ahead(do):
    def more(book, sheet):
        for line in range(1, 5):
            sheet.merge_range(line, 1, line, 2, line, book.add_format({"italic": line % 2}))
        sheet.write_blank("A6", "", book.add_format({"bold": True}))
        sheet.write_blank("A90", "", book.add_format({"bold": True}))

    make([["n", "v"], *[["a"]] * 4], more)
    do('%append_to_file b.xlsx [["y", 8], ["z", 9]]')
    sheet = sheet_of()
    assert (sheet["A6"].value, sheet["A6"].font.b, sheet["B6"].font.i, sheet["B7"].font.i) == ("y", True, True, False)
    assert "B7:C7" in sheet.merged_cells


@pytest.mark.parametrize(
    ("formula", "is_stale"),
    [
        ("SUM(Data!B:B)", True), ("Data!B4", True), ("Data!B2", False), ("SUM(Data!E:E)", False), ("Far!A1", True),
        ("Far!A2", False), ("SUM(All)", True), ('INDIRECT("Data!B"&4)', True), ("INDIRECT(C1)", True),
        ('INDIRECT("Far!A2")', True), ('INDIRECT("C"&1)', False), ("SUM(OFFSET(Data!B1,0,0,9))", True),
        ("SUM(Data:Far!B4)", True), ("SUM(Data!B2:INDEX(Data!B2:B3,2))", True), ('"Data!B4"', False),
        ("TODAY()", False),
    ],
)  # fmt: skip
def test_only_results_that_the_change_reaches_are_dropped(run, formula, is_stale):
    def more(book, _):
        book.add_worksheet("Far").write_formula("A1", "=COUNT(Data!B:B)", None, 2)
        (sheet := book.add_worksheet("Other")).write("A1", "figure")
        sheet.write_formula("A2", formula, None, 0)
        book.define_name("All", "=Data!$B:$B")

    make([HEAD, *TWO], more)
    got = run('%append_to_file b.xlsx {"n": "z", "v": 9} sheet="Data"\n%print (%read_table b.xlsx "Other" header=1)')
    assert "a program has changed the cells it uses" in got.err if is_stale else got.out == '[{"figure": 0}]\n'


def test_placeholders_stay_refused(run):
    make([HEAD, ["a", 1, "=B2"]], lambda book, _: book.add_worksheet("Log"))
    edit("b.xlsx", SHEET, "</f><v>1<", "</f><v>0<")
    edit("b.xlsx", "xl/workbook.xml", "<calcPr ", '<calcPr fullCalcOnLoad="1" ')
    assert "only a placeholder" in run('%append_to_file b.xlsx {"a": 1} sheet="Log"\n%read_table b.xlsx "Data"').err


def test_a_stale_title_or_skipped_total_is_not_needed(do, run):
    make([["Count:", "=COUNT(B4:B99)"], [], HEAD, *TWO, ["Total", "=SUM(B4:B5)"]])
    got = do('%append_to_file b.xlsx {"n": "z", "v": 9}\n%print (%column (%read_table b.xlsx totals="skip") "v")')
    assert got.out == "[1, 2, 9]\n" and "no saved value" in run('%read_table b.xlsx totals="keep"').err


def test_a_range_that_stops_short_is_named(do):
    make([HEAD, *TWO], lambda book, _: book.add_worksheet("Sum").write_formula("A1", "=SUM(Data!B2:B3)", None, 3))
    assert 'the formula in A1 of "Sum" stops at row 3' in do('%append_to_file b.xlsx {"n": "z"} sheet="Data"').err
    assert cells("Sum", data_only=True) == [[3]]


@pytest.mark.parametrize(
    ("rows", "more", "says"),
    [
        ([["n", "x"], ["a", 1]], None, 'has no column "v"'),
        ([HEAD, ["a", "=C2"], ["b", "=C3"]], None, 'a formula works out its column "v"'),
        ([HEAD, *TWO, ["Total", 3]], None, "a total that was typed in"),
        ([HEAD, *TWO, ["Total", "=B2+B3"]], None, "one by one"),
        ([HEAD, *TWO, ["Sub", "=SUM(B2:B3)"], *TWO, ["Sub", "=SUM(B5:B6)"]], None, "no clear place"),
        ([HEAD, *TWO, [], ["place", "size"], ["c", 3]], None, "another table"),
        ([HEAD, *TWO, ["Total", "=SUM(B2:B3)"]], lambda b, s: s.write_comment("A4", "x"), "cannot be moved"),
        ([HEAD, *TWO], lambda b, s: s.protect(), "it is protected"),
        ([HEAD, *TWO], lambda b, s: s.merge_range("A4:B4", ""), "merged cells A4:B4"),
        ([HEAD, *TWO], lambda b, s: s.write_array_formula("C2:C3", "{=B2:B3*2}"), "an array formula"),
        ([HEAD, *TWO], lambda b, s: b.add_worksheet("Feb"), "several sheets: Data, Feb"),
    ],
)
def test_refused_appends(refused, rows, more, says):
    make(rows, more or (lambda *_: None))
    assert says in refused('%append_to_file b.xlsx {"n": "z", "v": 9}')


def test_a_list_needs_a_clear_header(refused):
    make([["Visits"], ["n", "v"], *TWO])
    assert "which row is its header" in refused('%append_to_file b.xlsx ["z", 9]')


def test_a_column_is_widened_for_a_date(do):
    make([HEAD], lambda _, sheet: sheet.set_column("A:C", 5))
    do('%append_to_file b.xlsx {"v": "2026-01-31"}')
    assert [round(each.width) for each in sheet_of().column_dimensions.values()] == [6, 13, 6]


def test_refused_workbooks(refused):
    line = '%append_to_file b.xlsx {"n": "z"} sheet="New"'
    make([HEAD])
    for name in ("~$b.xlsx", ".~lock.b.xlsx#"):
        Path(name).touch()
        assert "it is open in Excel" in refused(line)
        Path(name).unlink()
    edit("b.xlsx", "xl/workbook.xml", "<bookViews>", '<workbookProtection lockStructure="1"/><bookViews>')
    assert "list of sheets is protected" in refused(line)
    save("b.xlsx", parts_in("b.xlsx") | {"_xmlsignatures/sig1.xml": "<a/>"})
    assert "digitally signed" in refused(line)
    Path("b.xlsx").write_text("n,v\n")
    assert "is damaged" in refused(line)
    assert "Only a sheet of an .xlsx" in refused('%write b.csv [] sheet="Jan"')


@pytest.mark.parametrize("count", [0, 1, 3, 5])
def test_a_written_sheet_keeps_its_title_formulas_and_total(do, count):
    office_book("b.xlsx")
    do(f'%write b.xlsx [{", ".join([SALE] * count)}] sheet="Sales"')
    rows, total = cells("Sales"), 3 + max(count, 3)
    assert rows[0][0] == "Sales this year" and rows[total][::4] == ["Total", f"=SUM(E4:E{total})"]
    assert [row[2:] for row in rows[3:total] if row[0]] == [[4, 2.5, f"=C{n}*D{n}"] for n in range(4, 4 + count)]
    do(f'%append_to_file b.xlsx {SALE} sheet="Sales"')
    assert cells("Sales")[3 + count][4] == f"=C{4 + count}*D{4 + count}"


@pytest.mark.parametrize(
    ("rows", "after", "ref"),
    [
        ('[{"v": 9, "n": "z"}]', [["n", "v"], ["z", 9]], "A1:B2"),
        (
            '[{"n": "z", "v": 9, "x": 1}, {}, {"n": "y"}]',
            [["n", "v", "x"], ["z", 9, 1], [None] * 3, ["y", None, None]],
            "A1:C4",
        ),
    ],
)
def test_a_written_table_takes_its_new_size(do, rows, after, ref):
    make([], lambda _, sheet: sheet.add_table("A1:B3", {"columns": [{"header": "n"}, {"header": "v"}], "data": TWO}))
    do(f'%write b.xlsx {rows} sheet="Data"')
    table = sheet_of().tables["Table1"]
    assert (cells(), table.ref, table.column_names) == (after, ref, after[0])


@pytest.mark.parametrize(
    ("rows", "more", "says"),
    [
        ([["n", "v"], ["a", "=1+1"]], None, "destroy 1 formula, the first in B2"),
        ([["n", "v"], ["a", "=A2"], ["b", "=A3"]], None, 'leave out the field "v"'),
        ([["n", "v"], *TWO], lambda b, s: s.write_url("A2", "https://example.com", string="a"), "the link in A2"),
        ([["n", "v"], *TWO], lambda b, s: s.write_comment("B2", "x"), "the comment in B2"),
        ([["x", "y"], *TWO, ["Total", "=SUM(B2:B3)"]], None, 'remove its column "y"'),
        ([["n", "v", "", "x"], *[["a", 1, "", 2]] * 4], None, "leave old values"),
        ([["v", "x"], *TWO], lambda b, s: b.add_worksheet().write("A1", "=SUM(Data!B:B)"), 'remove its column "x"'),
    ],
)
def test_refused_writes(do, refused, rows, more, says):
    make(rows, more or (lambda *_: None))
    line = '%write b.xlsx [{"n": "z", "v": 9}] sheet="Data"'
    assert says in refused(line)
    do(f"{line} replace=true")
    assert [row[:2] for row in cells() if any(row)] == [["n", "v"], ["z", 9]] and not any(cells()[1][2:])


@pytest.mark.parametrize("spaces", [workbook_files.USUAL, STRICT])
def test_other_makers_files(do, spaces):
    save("b.xlsx", parts_of([["n", "v"], ["a", 1]], spaces=spaces, book="book/main.xml"))
    got = do(
        '%append_to_file b.xlsx {"n": "2026-01-31", "v": 2}\n%write b.xlsx [{"x": 1}] sheet="Two"\n'
        '%print [(%read_table b.xlsx "One"), (%read_table b.xlsx "Two")]'
    )
    assert json.loads(got.out) == [[{"n": "a", "v": 1}, {"n": "2026-01-31", "v": 2}], [{"x": 1}]]


def test_any_writes_and_appends_read_back(do):
    chance, expected, lines = random.Random(7), {}, []
    kinds = {
        "name": ["Ann", "=1+1", "é <b>"],
        "due": ["2026-01-31", "2025-12-01"],
        "n": [1, 2.5, -3],
        "ok": [True, False],
    }
    for _ in range(60):
        sheet = chance.choice("AB")
        adds = sheet in expected and chance.random() < 0.5
        fields = [*expected[sheet][0]] if adds else chance.sample([*kinds], chance.randint(1, 4))
        rows = [{field: chance.choice(kinds[field]) for field in fields} for _ in range(chance.randint(1, 4))]
        expected[sheet] = [*expected[sheet], *rows] if adds else rows
        tool, read = "append_to_file" if adds else "write", f'%read_table b.xlsx "{sheet}" header=1 totals="keep"'
        lines.append(
            (f'%{tool} b.xlsx {json.dumps(rows, ensure_ascii=False)} sheet="{sheet}"\n%print ({read})', expected[sheet])
        )
    got = do("\n".join(line for line, _ in lines))
    assert [*map(json.loads, got.out.splitlines())] == [rows for _, rows in lines]


@pytest.mark.parametrize(
    ("formula", "down"),
    [
        ('LOG10(A1)&"A1"&$A$1&A$1&$A1', 'LOG10(A2)&"A1"&$A$1&A$1&$A2'),
        ("'Q1 ''A1'!B2:C3+Q1!A:A+SUM(1:2)+[1]Jan!A1", "'Q1 ''A1'!B3:C4+Q1!A:A+SUM(2:3)+[1]Jan!A2"),
        ("T[[#This Row],[A1]]*1E5+Rate_A1+ZZZ1+#REF!+A1#", "T[[#This Row],[A1]]*1E5+Rate_A1+ZZZ1+#REF!+A2#"),
        ("SUM(Jan!A1:Jan!B2,A1:INDEX(B:B,2))", "SUM(Jan!A2:Jan!B3,A2:INDEX(B:B,2))"),
    ],
)
def test_formulas_are_copied_down(formula, down):
    assert copied(formula, 1) == down and "".join(map(str, pieces(formula))) == formula


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_works_out_the_formulas(do, tmp_path):
    office_book("b.xlsx")
    do(
        f'%append_to_file b.xlsx {SALE} sheet="Sales"\n'
        '%append_to_file b.xlsx {"item": "oil", "count": 2} sheet="Stock"'
    )
    profile = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "xlsx", "--outdir", "saved", "b.xlsx"], check=True)
    assert cells("Stock", path="saved/b.xlsx", data_only=True)[-1][1] == 15
    assert [row[1] for row in cells("Summary", path="saved/b.xlsx", data_only=True)] == [0.2, 92, 110.4, 15]
