"""The workbooks in fixtures/offices/ are one workbook, which LibreOffice saved in each format."""

import json
import shutil
import struct

import pytest
from support.outlook_files import compound_file
from support.paths import ROOT
from support.workbook_files import save

from ss.apps.studio.previews import preview
from ss.formats import format_of
from ss.formats.spreadsheets.book import Book
from ss.formats.spreadsheets.xls_formulas import note_formulas
from ss.formats.tables.grids import Options
from ss.lang import values
from ss.lang.diagnostics import Problem

BOOKS = ROOT / "tests/fixtures/offices"
SHEETS = ["Dates", "Money", "Codes", "Merged", "Sums", "Subtotal", "Across", "Repeats", "Shared", "Empty", "Secret"]
TEA = [{"item": "thé", "price": 4.5}, {"item": "jam", "price": 3}]
ROWS = "<tr><th>item<th>price<tr><td>thé<td>4.5<tr><td>jam&nbsp;<td>3"
EXCEL_XML = """<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Styles><Style ss:ID="z"><NumberFormat ss:Format="000"/></Style>
</Styles><Worksheet ss:Name="One"><Table>{}</Table></Worksheet></Workbook>"""


def table(path, sheet="", totals=""):
    return format_of(path).table(path, Options(sheet, 0, "", "", "", [], totals, "", ""))


def outcome(path, sheet):
    try:
        return [{name: (repr(cell), values.currency_of(cell)) for name, cell in r.items()} for r in table(path, sheet)]
    except Problem as problem:
        return problem.diagnostic.title.replace(str(path), "it")


@pytest.mark.parametrize("name", ["book.xls", "book-1904.xls", "book.ods"])
def test_each_sheet_gives_what_the_xlsx_gives(name):
    for sheet in ["", "Missing", *SHEETS]:
        assert outcome(BOOKS / name, sheet) == outcome(BOOKS / "book.xlsx", sheet), sheet
    assert [*table(BOOKS / name, "Codes")[1].values()] == ["12345", "000-0012", "010", False, " x", "#N/A", "ab"]
    assert table(BOOKS / name, "Dates")[0]["day"] == "2026-02-01"
    assert [row["item"] for row in table(BOOKS / name, "Subtotal", "skip")] == ["tea", "jam"]


@pytest.mark.parametrize(("real", "named"), [("xlsx", "xls"), ("ods", "xls"), ("xls", "ods")])
def test_a_workbook_under_another_ending(folder, real, named):
    shutil.copy(BOOKS / f"book.{real}", path := folder / f"a.{named}")
    assert outcome(path, "Money") == outcome(BOOKS / "book.xlsx", "Money")
    assert preview(path)["sheets"] == SHEETS


@pytest.mark.parametrize(
    "data",
    [
        "item,price\nthé,4.5\njam,3".encode(),
        "item\tprice\r\nthé\t4.5\r\njam\t3\r\n".encode("utf-16"),
        f"\n<table>{ROWS}</table>".encode(),
        f"<html><table>{ROWS}</table>".encode("utf-16"),
        f"<meta charset=windows-1252><table>{ROWS}</table>".encode("cp1252"),
        f"<meta charset=windows-1252><table>{ROWS}</table>".encode(),
        f"<table><tr><td><table><tr><td>Prices</table><tr><td><table>{ROWS}</table></table>".encode(),
        "<table><tr><th>item<th>price</table><table><tr><td>thé<td x:num=4.5>5<tr><td>jam<td x:num>3</table>".encode(),
        b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=B\n\n--B\nContent-Type: text/html\n\n"
        + f"<table>{ROWS}</table>\n--B--\n".encode(),
    ],
    ids=range(9),
)
def test_what_exports_call_xls(folder, data):
    (path := folder / "a.xls").write_bytes(data)
    assert table(path) == TEA
    assert "thé" in json.dumps(preview(path), ensure_ascii=False)


def test_a_page_with_spans_and_two_tables(folder):
    spans = "<tr><td rowspan=2>area<td colspan=2>Q1<tr><td>a<td>b<tr><td rowspan=2>N<td>1<td>007<tr><td>3<td>010"
    (path := folder / "a.xls").write_text(f"<table>{ROWS}</table><table>{spans}</table>", encoding="utf-8")
    assert outcome(path, "") == "it has several sheets with data: Table 1, Table 2."
    assert table(path, "Table 2") == [{"area": "N", "Q1 a": 1, "Q1 b": "007"}, {"area": "N", "Q1 a": 3, "Q1 b": "010"}]


def test_excel_2003_xml(folder):
    def cell(kind, value, settings=""):
        return f'<Cell {settings}><Data ss:Type="{kind}">{value}</Data></Cell>'

    rows = [
        "".join(cell("String", name) for name in ("day", "code", "n")),
        cell("DateTime", "2026-02-01T00:00:00.000", 'ss:MergeDown="1"') + cell("Number", 7, 'ss:StyleID="z"'),
        cell("Number", 2, 'ss:Index="3"'),
        cell("String", "all") + cell("Number", 2, 'ss:Index="3" ss:Formula="=SUM(R[-2]C:R[-1]C)"'),
    ]
    (path := folder / "a.xls").write_text(EXCEL_XML.format("".join(f"<Row>{row}</Row>" for row in rows)))
    assert [[*row.values()] for row in table(path, totals="skip")] == [["2026-02-01", "007", ""], ["2026-02-01", "", 2]]


def ods(path, rows, **others):
    content = (
        f'<document xmlns="urn:x"><body><spreadsheet><table name="A">{rows}</table></spreadsheet></body></document>'
    )
    save(path, {"content.xml": content, **others})
    return path


def test_an_ods_of_a_million_empty_rows_with_a_currency_and_no_styles(folder):
    rows = (
        "<table-row><table-cell><p>fee</p></table-cell></table-row>"
        '<table-row><table-cell value-type="currency" currency="EUR" value="4.5"/></table-row>'
        '<table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/></table-row>'
    )
    [row] = table(ods(folder / "a.ods", rows))
    assert (row["fee"], values.currency_of(row["fee"]).code) == (4.5, "EUR")


@pytest.mark.parametrize(
    ("rows", "others", "reason"),
    [
        ('<table-row><table-cell formula="of:=1+1"/></table-row>', {}, "Cell A1 .* no saved value"),
        ("", {"META-INF/manifest.xml": "<encryption-data/>"}, "password"),
        ("<table-row>", {}, "damaged"),
        ('<table-row number-rows-repeated="999999999"><table-cell><p>x</p></table-cell></table-row>', {}, "limit"),
    ],
)
def test_an_ods_that_is_refused(folder, monkeypatch, rows, others, reason):
    monkeypatch.setattr("ss.formats.tables.grids.CELLS", 1000)
    with pytest.raises(Problem, match=reason):
        table(ods(folder / "a.ods", rows, **others))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ((BOOKS / "book.xls").read_bytes().replace(b"\x42\0\x02\0\xb0\x04", b"\x2f\0\x02\0\0\0"), "password"),
        (compound_file({"EncryptedPackage": b"x"}), "password"),
        ((BOOKS / "book.xls").read_bytes()[:5000], "damaged"),
        (b"<html><body>Please sign in</body></html>", "web page, and holds no table"),
        (b"<table><tr><td>a<td>b<tr><td>1", "cut short"),
        (b'<?xml version="1.0"?><error/>', "XML"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_xls_that_is_refused(folder, data, reason):
    (path := folder / "a.xls").write_bytes(data)
    with pytest.raises(Problem, match=reason):
        table(path)


def formulas(result, flags, tokens, after=b""):
    """A sheet whose cell B4 is this formula."""
    body = struct.pack("<HH2x8sH4xH", 3, 1, result, flags, len(tokens)) + tokens
    note_formulas(grid := Book(BOOKS).add(""), struct.pack("<4H", 0x809, 0, 6, len(body)) + body + after, 0, "Ann")
    return grid


def test_a_sum_that_excel_shares_between_cells():
    shared = bytes(10) + b"\x2d" + struct.pack("<hhHH", -2, -1, 0xC000, 0xC000) + b"\x19\x10\0\0"
    assert formulas(b"\1", 8, b"\x01\x03\0\x01\0", struct.pack("<HH", 0x4BC, len(shared)) + shared).sums == {4}


@pytest.mark.parametrize(
    ("result", "flags", "place"),
    [(b"", 2, (4, 1)), (b"\3\0\0\0\0\0\xff\xff", 0, (4, 1)), (b"", 0, None), (struct.pack("<d", 2), 2, None)],
)
def test_a_formula_that_was_never_worked_out(result, flags, place):
    assert formulas(result, flags, b"\x1e\1\0\x1e\1\0\x03").uncalculated == place


def test_a_folder_of_several_kinds(run, folder):
    shutil.copytree(BOOKS, folder / "in", ignore=shutil.ignore_patterns("*.odt"))
    assert run('%print (%length (%read_table ./in sheet="Merged"))').out == "12\n"


UNMADE = "doc docm dotx rtf odt pages xls xlsb xltx ods numbers ppt ppsx odp msg"


@pytest.mark.parametrize("ending", UNMADE.split())
def test_plain_text_goes_into_no_office_file(folder, ending):
    path = folder / f"a.{ending}"
    with pytest.raises(Problem, match=f"cannot make a .{ending} file"):
        format_of(path).write(path, "text")
    with pytest.raises(Problem, match="would damage"):
        format_of(path).check_append(path.name, "text")
