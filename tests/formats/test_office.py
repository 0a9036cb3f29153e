import datetime
import json
import re
import shutil
import zipfile

import openpyxl
import pytest
from support.model_server import ModelServer
from support.paths import ROOT

CLEAN = 'id,name,price,day\n007,"Zoë\nB",1234.5,2024-02-13\n008,€,2,\n'
RECORDS = [
    {"id": "007", "name": "Zoë\nB", "price": 1234.5, "day": "2024-02-13"},
    {"id": "008", "name": "€", "price": 2, "day": ""},
]


@pytest.fixture
def value(run):
    def call(expression, before=""):
        got = run(f"{before}\n%print [({expression})]")
        assert got.status == 0, got.err
        return json.loads(got.out)[0]

    return call


@pytest.fixture
def error(run):
    def call(line):
        got = run(line)
        assert got.status == 1 and "Fix:" in got.err
        return got.err

    return call


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        'Prices\r\n\r\nid;name;price;day\r\n007;"Zoë\r\nB";1.234,50;13.02.2024\r\n;;;\r\n008;€;2;\r\n',
        'id\tname\tprice\tday\n007\t"Zoë\nB"\t1,234.50\t2/13/2024\n008\t€\t2\n',
    ],
)
def test_a_table_however_it_was_saved(value, folder, text, encoding):
    (folder / "a.csv").write_bytes(text.encode(encoding))
    assert value("%read_table a.csv") == RECORDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_program_however_it_was_saved(strusky, folder, encoding):
    (folder / "a.ss").write_bytes('%print "é"\r\n'.encode(encoding))
    assert strusky("a.ss").out == "é\n"


def test_workbook(value, error, folder):
    day = datetime.date(2024, 2, 13)
    workbook("a.xlsx", ["Prices"], [], list(RECORDS[0]), ["007", "Zoë\nB", 1234.5, day], [], ["008", "€", 2])
    assert value('%read_table a.xlsx "sheet"') == RECORDS
    assert "Its sheets are: Sheet" in error('%read_table a.xlsx "May"')
    assert "%read_table" in error("%read a.xlsx")
    book = openpyxl.load_workbook("a.xlsx")
    cover = book.create_sheet("Cover", 0)
    book.save("a.xlsx")
    assert value("%read_table a.xlsx") == RECORDS
    cover.append(["Our prices"])
    book.save("a.xlsx")
    assert "several sheets with data: Cover, Sheet" in error("%read_table a.xlsx")
    workbook("a.xlsx", ["a"], ["=1+1"])
    assert "A2 of a.xlsx is a formula with no saved value" in error("%read_table a.xlsx")


@pytest.mark.parametrize(
    ("text", "words", "option", "records"),
    [
        ("a;b\nx;1.234", "Line 2 of a.csv has 1.234", 'decimal=","', [{"a": "x", "b": 1234}]),
        ('a\n"1,234"', "1234 or 1.234", 'text="a"', [{"a": "1,234"}]),
        ("a\n01/02/2024", "2024-02-01 or 2024-01-02", 'dates="mdy"', [{"a": "2024-01-02"}]),
        ("a,b\nx,2\nTotal,2", 'Line 3 of a.csv starts with "Total"', 'totals="skip"', [{"a": "x", "b": 2}]),
        ("a,\nx,y", "line 1 or line 2", "header=1", [{"a": "x", "column 2": "y"}]),
        ("a,b\n1,2,3", "Line 2 of a.csv has 3 cells", 'separator=";"', [{"a,b": "1,2,3"}]),
    ],
)
def test_ambiguous(value, error, folder, text, words, option, records):
    (folder / "a.csv").write_text(text)
    assert words in error("%read_table a.csv")
    assert value(f"%read_table a.csv {option}") == records


ITEMS = [{"n": "a", "q": 1}, {"n": "b", "q": 2}]


@pytest.mark.parametrize(
    "ending",
    [
        ",3",
        "Total amount,3",
        "Total Amount:,4",
        "Total for March,3",
        "TOTAL,$3",
        "Total,3\nPrinted by Ann",
        "Total,3\n\nPrinted on,2024-02-13\nThanks, and goodbye, Ann",
        "Subtotal,3\nGrand total,3",
        ",3\nPrinted by Ann",
    ],
)
def test_totals(value, error, folder, ending):
    (folder / "a.csv").write_text(f"n,q\na,1\nb,2\n{ending}\n")
    assert "Line 4 of a.csv" in (said := error("%read_table a.csv")) and 'totals="skip"' in said
    assert value('%read_table a.csv totals="skip"') == ITEMS


def test_subtotals(value, error, folder):
    (folder / "a.csv").write_text("n;q\na;1,5\nb;2\nEast total;3,5\nc;4\nWest Total;4\nTotal of both;7,5\nEnd\n")
    assert "these lines: 6, 7, 8" in error("%read_table a.csv")
    assert value('%column (%read_table a.csv totals="skip") "q"') == [1.5, 2, 4]


@pytest.mark.parametrize(
    "ending", ["Total Wine,3", "Total Energies,40", "Total,7\nShell,5", "Dim Sum,3", ",4", "c,3", "Total care kit,9"]
)
@pytest.mark.parametrize("option", ["", 'totals="skip"'])
def test_data_that_is_no_total(value, folder, ending, option):
    (folder / "a.csv").write_text(f"n,q\na,1\nb,2\n{ending}\n")
    assert len(value(f"%read_table a.csv {option}")) == 3 + ending.count("\n")


@pytest.mark.parametrize(
    ("formula", "kept"),
    [("=SUM(B2:B3)", 2), ("=SUBTOTAL(109,Sales[q])", 2), ("=SUM($B$2:$B$3)*3", 2), ("=SUM(C4:D4)", 3), ("=B3+7", 3)],
)
def test_a_formula_that_adds_up_its_column(value, error, formula, kept):
    workbook("typed.xlsx", ["n", "q"], ["a", 1], ["b", 2], [None, formula])
    with zipfile.ZipFile("typed.xlsx") as typed, zipfile.ZipFile("a.xlsx", "w") as saved:
        for name in typed.namelist():
            saved.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>9</v>", typed.read(name)))
    assert len(value('%read_table a.xlsx totals="skip"')) == kept
    assert kept == 3 or "Line 4 of a.xlsx seems to add up" in error("%read_table a.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "Customer:,Acme\n\nn,q\na,1\nb,2",
        "Customer:,Acme,Date:,2024-02-13\nOrder:,17\n\nn,q\na,1\nb,2",
        "n,q\n\na,1\nb,2",
        "n,q\n\na,1\n\nb,2",
        "Stock\n\nn,q\n\na,1\nb,2",
        "n,q\na,1\n\nb,2",
    ],
)
def test_titles_and_empty_rows(value, folder, text):
    (folder / "a.csv").write_text(text)
    assert value("%read_table a.csv") == ITEMS


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Sales report, Q1\n\nn,q,p\na,1,2", "nqp"),
        ("Sales,Q1,draft\n\nn,q,p,r\na,1,2,3", "nqpr"),
        ("n,c\n\nAnn,Oslo\n\nBob,Rome", "nc"),
        ("n,c\n\nAnn,Oslo\nBob,Oslo", "nc"),
        ("n,c\n\nAnn,ann@example.com\nBob,bob@example.com", "nc"),
        ("n,c\nAnn,Oslo\n\nBob,Rome\nEva,Bern", "nc"),
    ],
)
def test_the_rows_show_the_header(value, folder, text, names):
    (folder / "a.csv").write_text(text)
    assert list(value("%read_table a.csv")[0]) == list(names)


@pytest.mark.parametrize(
    ("text", "words", "option", "first"),
    [
        ("Sales report, Q1\n\nn,q\na,1", "line 1 or line 3", "header=3", ITEMS[0]),
        ("Customer,Acme\nOrder,17\n\nStock\nn,q\na,1", "line 1 or line 5", "header=5", ITEMS[0]),
        ("Sales,Q1\n\nn,c\nAnn,Oslo", "line 1 or line 3", "header=3", {"n": "Ann", "c": "Oslo"}),
        ("n,q,\n\na,1,x", "line 1 or line 3", "header=1", {"n": "a", "q": 1, "column 3": "x"}),
        ("n:,q\n\na,1", "line 1 or line 3", "header=1", {"n:": "a", "q": 1}),
        ("p\n1,5\n2,25", 'separator=";"', 'separator=";"', {"p": 1.5}),
        ("Prices\n\np\n1.200,5\n2", 'decimal=","', 'decimal="," header=3', {"p": 1200.5}),
        ("p\n\n1,5\n2", "Line 3 of a.csv has 1,5", 'decimal=","', {"p": 1.5}),
        ("n\nLee, Ann\nRoe, Bob", 'separator=";"', 'separator=";"', {"n": "Lee, Ann"}),
        ("n\nElm St, Oslo, NO\nAsh St, Rome, IT", 'separator=";"', 'separator=";"', {"n": "Elm St, Oslo, NO"}),
    ],
)
def test_an_unclear_header(value, error, folder, text, words, option, first):
    (folder / "a.csv").write_text(text)
    assert words in error("%read_table a.csv")
    assert value(f"%read_table a.csv {option}")[0] == first


def test_negatives_as_accounts_write_them(value, folder):
    (folder / "a.csv").write_text('a,b\n"(1,240.75)",(1)\n2.5-,(2)\n')
    assert value("%read_table a.csv") == [{"a": -1240.75, "b": "(1)"}, {"a": -2.5, "b": "(2)"}]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_plain_list_reads_back(value, name):
    assert value(f'%column (%read_table {name}) "item"', f'%write {name} ["x", "y,z"]') == ["x", "y,z"]


def test_no_column_is_dropped(value, folder):
    (folder / "a.csv").write_text("a,a,,a 2,\n1,2,3,12345678901234567,\n")
    assert value("%read_table a.csv") == [{"a": 1, "a 3": 2, "column 3": 3, "a 2": "12345678901234567"}]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize(
    "rows",
    [RECORDS, [{"a": "=1+1", "b": "'-x", "c": 1.234, "d": True, "e": "+4712345"}], [{"a": "x;y"}, {"a": "z;w"}]],
)
def test_what_is_written_reads_back(value, name, rows):
    assert value(f"%read_table {name}", f"%write {name} {json.dumps(rows, ensure_ascii=False)}") == rows


def test_append_a_row(value, error, folder):
    source = '%append_to_file a.csv {"a": "é", "b": 1}\n%append_to_file a.csv {"b": 2.5, "a": "=x,y"}'
    assert value("%read_table a.csv", source) == [{"a": "é", "b": 1}, {"a": "=x,y", "b": 2.5}]
    assert 'no column "c"' in error('%append_to_file a.csv {"c": 1}')
    (folder / "b.csv").write_bytes(b"a;b\n\xe9;1,5")
    assert value("%read_table b.csv", '%append_to_file b.csv {"b": 2.5}')[1] == {"a": "", "b": 2.5}
    assert "would garble" in error('%append_to_file b.csv {"a": "é"}')


def test_patterns_and_exists(value, folder):
    (folder / "in").mkdir()
    for name in ("a.PDF", "b.pdf", "c.docx", "~$c.docx"):
        (folder / "in" / name).touch()
    assert value("%list_files ./in/*.pdf") == value('%list_files ./in "pdf"') == ["in/a.PDF", "in/b.pdf"]
    assert value('%list_files ./in "*.docx"') == ["in/c.docx"]
    assert (value("%exists ./in"), value("%exists in/d.pdf")) == (True, False)


def example(strusky, folder, name, answer):
    def reply(body):
        found = answer(body["messages"][-1]["content"])
        wrapper = body["response_format"]["json_schema"]["schema"].get("properties")
        return json.dumps({next(iter(wrapper)): found} if wrapper and isinstance(found, str) else found)

    shutil.copytree(ROOT / "examples", folder / "examples")
    with ModelServer(reply) as model:
        (folder / "config.toml").write_text(model.config)
        got = strusky(f"examples/{name}.ss")
    assert got.status == 0, got.err
    return got.out


def test_triage_example(strusky, folder, value):
    def kind(prompt):
        return "billing" if "charged" in prompt else "bug" if "crashes" in prompt else "other"

    assert example(strusky, folder, "triage", kind) == "billing: 2\nbug: 1\nother: 1\n"
    rows = [(row["id"], row["kind"]) for row in value("%read_table out/triaged.xlsx")]
    assert rows == [("007", "billing"), ("008", "bug"), ("009", "other"), ("010", "billing")]


def test_invoices_example(strusky, folder, value):
    def fields(prompt):
        vendor, date, total = re.search(r"(?s)invoice:\n(.*?)\n.*Date: (\S+).*Total:\s(\S+)", prompt).groups()
        return {"vendor": vendor, "date": date, "total": float(total)}

    assert example(strusky, folder, "invoices", fields) == "2 invoices, 199.75 in all\n"
    assert value("%read_table out/invoices.csv") == [
        {"vendor": "Birch Paper Ltd", "date": "2026-03-02", "total": 120.5, "file": "birch.pdf"},
        {"vendor": "Harbour Coffee", "date": "2026-03-09", "total": 79.25, "file": "harbour.docx"},
    ]
