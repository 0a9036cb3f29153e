"""Text is never garbled, and a workbook never loses its other contents, with no option given."""

import json
import random
import sys
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation

RUSSIAN = "Иванов Петрова Смирнов Кузнецова Москва Казань Новосибирск оплачено доставка договор"
GERMAN = "Müller Schröder Köln Düsseldorf Straße Jürgen Nürnberg Bäcker Gebühr Rückgabe"
FRENCH = "René Hélène François Besançon réglé échéance Orléans Françoise dépôt Thérèse"
WORDS = [
    *((RUSSIAN, encoding) for encoding in ("cp1251", "koi8-r", "cp866")),
    *((words, encoding) for words in (GERMAN, FRENCH) for encoding in ("cp1252", "mac_roman", "cp850")),
    ("Łukasz Wiśniewski Kraków Łódź Gdańsk zapłacone Dąbrowski Wrocław Małgorzata należność", "cp1250"),
    ("Dvořák Černý Plzeň Jiří Procházková Růžička splatnost Kateřina částka Břeclav", "cp1250"),
    ("Παπαδόπουλος Αθήνα Θεσσαλονίκη Γιώργος Μαρία τιμολόγιο πληρωμή Πάτρα", "cp1253"),
    ("Yılmaz Şahin İstanbul Doğan Ayşe ödenmiş Eskişehir Çağla", "cp1254"),
    ("כהן ירושלים חיפה חשבונית תשלום אברהם", "cp1255"),
    ("محمد القاهرة فاتورة الرياض مدفوع فاطمة", "cp1256"),
    ("北京 上海 张伟 王芳 已付款 发票 客户名称 广州", "gbk"),
    ("東京 大阪 田中 さくら 請求書 支払い済み コーヒー", "shift_jis"),
    ("서울 부산 김민수 이영희 청구서 결제완료", "cp949"),
]
SHOW = "%print (%read a.csv)"


def tables(words):
    chance = random.Random(22)
    for rows in (1, 2, 5, 20, 100, 1000):
        lines = (f"{' '.join(chance.sample(words.split(), 2))},{chance.randrange(999)}\n" for _ in range(rows))
        yield "name,amount\n" + "".join(lines)


@pytest.mark.parametrize(("words", "encoding"), WORDS, ids=[encoding for _, encoding in WORDS])
def test_an_older_encoding_is_read_right_or_refused(run, folder, words, encoding):
    for text in tables(words):
        (folder / "a.csv").write_bytes(text.encode(encoding))
        if (got := run(SHOW)).status:
            assert encoding != "cp1252" and "Line 2 of a.csv" in got.err and "encoding=" in got.err
            got = run(f'%print (%read a.csv encoding="{encoding}")')
        assert got.out == text + "\n"


@pytest.mark.parametrize("stray", [b"Ren\xe9,1\n", b"it\x92s,\xa35\n", b"\xff", b"\xe9,\xa35\n" * 50])
@pytest.mark.parametrize("words", [GERMAN, RUSSIAN], ids=["german", "russian"])
def test_damaged_utf8_names_its_line(run, folder, words, stray):
    for mark, text in zip(["", "\ufeff"] * 3, tables(words), strict=True):
        (folder / "a.csv").write_bytes((mark + text).encode() + stray)
        got = run("%print (%read_table a.csv)")
        assert got.status == 1 and f"Line {len(text.splitlines()) + 1} of a.csv" in got.err and "encoding=" in got.err


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "cell", ["£5", "5 €", "René", "é", "Éric", "café", "20°C", "It’s “fine”", "Søren", "Muñoz", "Acme®"]
)
def test_a_tiny_file_from_excel(run, folder, cell, encoding):
    (folder / "a.csv").write_bytes(f"item,note\r\ntea,{cell}\r\n".encode(encoding))
    assert run(SHOW).out == f"item,note\ntea,{cell}\n\n"


def test_russian_is_read_even_far_down_a_file(run, folder):
    text = (
        "tea,5\n" * 60_000
        + "Счёт за доставку оплачен полностью, договор с покупателем подписан в Москве на прошлой неделе"
    )
    (folder / "a.csv").write_bytes(text.encode("cp1251"))
    assert run(SHOW).out == text + "\n"


def test_utf8_loads_no_detector(spawn, folder):
    (folder / "a.csv").write_bytes("Müller".encode())
    (folder / "a.ss").write_text(SHOW)
    out, err = spawn("a.ss", env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    assert out == "Müller\n" and "chardet" not in err


def test_programs_and_inputs(strusky, run, folder):
    (folder / "a.ss").write_bytes('%print "Müller"\n'.encode() + b"# it\x92s")
    assert (got := strusky("a.ss")).status == 2 and "Line 2 of a.ss" in got.err
    assert (got := run("input $a as file\n%print $a", "a=a.ss")).status == 2 and "Line 2 of a.ss" in got.err


def test_what_a_command_prints(run):
    def printed(data):
        words = json.dumps([sys.executable, "-c", f"import os; os.write(1, bytes({[*data]}))"])
        return run(f"%print (%shell {words})", "--allow-shell")

    assert printed(b"Ren\xe9,\xa35").out == "René,£5\n"
    assert printed(b"a\0b").out == "a\0b\n"
    assert (got := printed("Müller\n".encode() + b"\x92")).status == 1 and "Line 2 of what" in got.err


@pytest.mark.parametrize("header", [b"", b"Content-Type: text/plain; charset=us-ascii\n"])
def test_a_mail_that_names_no_encoding(run, folder, header):
    (folder / "a.eml").write_bytes(b"Subject: a\n" + header + b"\n" + "Привет\n".encode("koi8-r"))
    assert (got := run("%print (%read_mail a.eml)")).status == 1 and "encoding=" in got.err
    assert "Привет" in run('%print (%read a.eml encoding="koi8-r")').out


def test_an_append_never_mixes_encodings(run, folder):
    (folder / "a.csv").write_bytes(before := b"name\n" + b"Ann\n" * 20_000 + b"Ren\xe9\n" + b"Ann\n" * 20_000)
    assert "would garble" in run('%append_to_file a.csv {"name": "Zoë"}').err
    assert (folder / "a.csv").read_bytes() == before
    for padding in range(3):  # wherever a block starts within a letter
        (folder / "b.txt").write_bytes(("名" * 40_000 + "a" * padding).encode())
        assert run('%append_to_file b.txt "Zoë"').status == 0


def workbook(path, change=lambda book: None, parts=()):
    book = openpyxl.Workbook()
    book.active.title = "Data"
    book.active.append(["a"])
    book.active.append([1])
    book.create_sheet("Empty")
    change(book)
    book.save(path)
    with zipfile.ZipFile(path, "a") as archive:
        for name in parts:
            archive.writestr(name, "<a/>")


WRITE = '%write a.xlsx [{"a": 2}]'


@pytest.mark.parametrize(
    ("change", "parts", "words"),
    [
        (lambda book: book.create_sheet("Notes").append(["keep"]), [], 'the sheet "Notes"'),
        (lambda book: [book.create_sheet().append([1]) for _ in range(20)], [], "15 more sheets"),
        (lambda book: book.active.append(["=A2"] * 12), [], "12 formulas"),
        (lambda book: book.active.add_chart(BarChart()), [], "a chart"),
        (lambda book: setattr(book.active["A1"], "comment", Comment("Hi", "Ann")), [], "comments"),
        (lambda book: setattr(book.active["A1"], "hyperlink", "https://example.com"), [], "a link"),
        (lambda book: book.active.add_data_validation(DataValidation(sqref="A2")), [], "a drop-down"),
        (id, ["xl/pivotTables/pivotTable1.xml", "xl/media/a.png"], "a pivot table, a picture"),
        (id, ["xl/vbaProject.bin"], "macros"),
    ],
)
def test_a_workbook_keeps_what_write_cannot_make(run, folder, change, parts, words):
    workbook(folder / "a.xlsx", change, parts)
    before = (folder / "a.xlsx").read_bytes()
    for got in (run(WRITE), run(WRITE, "--dry-run"), run('$a = [1]\noutput $a as file: "a.xlsx"')):
        assert got.status == 1 and words in got.err and "replace=true" in got.err and "another name" in got.err
    assert run(f"{WRITE} replace=true\n{WRITE}", "--dry-run").status == 0
    assert (folder / "a.xlsx").read_bytes() == before
    assert run(f"{WRITE} replace=true\n%print (%read_table a.xlsx)").out == '[{"a": 2}]\n'


@pytest.mark.parametrize(("data", "words"), [(b"\xd0\xcf\x11\xe0 locked", "password"), (b"PK cut short", "damaged")])
def test_a_workbook_that_will_not_open_is_kept(run, folder, data, words):
    (folder / "a.xlsx").write_bytes(data)
    assert words in run(WRITE).err and (folder / "a.xlsx").read_bytes() == data


def test_a_zip_bomb_is_not_unpacked(run, folder):
    workbook(folder / "a.xlsx")
    with zipfile.ZipFile(folder / "a.xlsx", "a", zipfile.ZIP_DEFLATED) as archive, archive.open("b.xml", "w") as part:
        for _ in range(201):
            part.write(bytes(1_000_000))
    assert "too large to check" in run(WRITE).err


def test_a_plain_table_may_be_replaced(run, folder):
    workbook(folder / "a.xlsx")
    assert run("%write a.xlsx (%read_table a.xlsx)").status == 0
    (folder / "a.xlsx").write_bytes(b"")
    assert run(WRITE).status == 0


def test_a_job_runs_again_until_someone_changes_its_result(run, folder):
    january, march = '%write a.xlsx {"Jan": [1], "Feb": [2]}', '%write a.xlsx {"Mar": [3]}'
    assert [run(source).status for source in (january, january, march, january)] == [0] * 4
    assert 'the sheet "Feb"' in run('%write a.xlsx (%read_table a.xlsx "Jan")').err
    assert 'the sheet "Feb"' in run('%write a.xlsx {"Jan": (%read_table a.xlsx "Jan")}').err
    assert 'the sheet "Jan"' in run(f"{january}\n{march}").err
    book = openpyxl.load_workbook(folder / "a.xlsx")
    book["Feb"]["B2"] = "checked"
    book.save(folder / "a.xlsx")
    assert 'the sheet "Feb"' in run(march).err


def test_what_is_forgotten_leaves_the_memory_file(run, folder):
    run('%remember "the safe opens with zanzibar" "safe"\n%remember "tea"')
    assert run('%forget "safe"').status == 0
    files = [*(folder.parent / "home/memory").iterdir()]
    assert files and not any(b"zanzibar" in file.read_bytes() for file in files)


def test_memory_finds_words_in_scripts_without_spaces(run):
    kept = '%remember "锅炉每年五月检修" "a" "home"\n%remember "发票寄到奥斯陆" "b"\n'
    assert run(kept + '$f = %memory "什么时候检修锅炉"\n%print (%column $f.items "key")').out == '["a"]\n'
    assert run('$f = %memory "发票" tags="home"\n%print $f.items').out == "[]\n"


@pytest.mark.parametrize(
    "start", ['if (%ask "Send?"):', '$ok = %ask "Send?"\nif $ok:', '$kind = "c"\nif $kind == "a" or "b":']
)
def test_a_condition_that_can_only_go_one_way_is_refused(run, person, start):
    person.says.append("no")
    got = run(f'{start}\n%print "sent"\nend')
    assert (got.status, got.out) == (2, "")
