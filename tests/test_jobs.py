"""The everyday jobs in examples/, from their lock files, with a stand-in model."""

import io
import json
import re
import shutil
from pathlib import Path

import docx
import openpyxl
import pytest
from support import mail_servers
from support.model_server import ModelServer, with_odds
from support.paths import ROOT


@pytest.fixture
def job(strusky, folder, agreed):
    shutil.copytree(ROOT / "examples", folder / "examples")

    def run(name, reply=None, *flags, config=""):
        with ModelServer(reply) as server:
            Path("config.toml").write_text(server.config + config)
            got = strusky(f"examples/job_{name}.ss", "--decode", "never", *flags)
        assert got.status == 0, got.err
        return got

    return run


def prompt(body):
    return body["messages"][0]["content"]


def sheets(path):
    return {sheet.title: [*sheet.values] for sheet in openpyxl.load_workbook(path)}


def test_the_jobs_are_in_plain_english():
    programs = [path.read_text(encoding="utf-8") for path in ROOT.glob("examples/job_*.ss")]
    assert len(programs) == 7 and not re.search("[$%]", "".join(programs))


def test_label_and_measure(job, person):
    cues = {"charged": "billing", "VAT": "billing", "parcel": "delivery", "kettle": "faulty item", "log in": "account"}

    def reply(body):
        label = next((label for cue, label in cues.items() if cue in prompt(body).partition("To guide")[0]), None)
        return with_odds('{"answer": "', {label: 0.95} if label else {"billing": 0.5}, '"}')

    person.says += ["delivery", "4", "3"]
    assert job("label", reply).out == f"{5 / 6}\n"
    book = sheets("out/labelled.xlsx")
    assert [(row[0], row[3]) for row in book["checked"][1:]] == [(6, "delivery"), (7, "account"), (8, "faulty item")]
    assert len(book["confident"]) == 6 and [row[0] for row in book["mistakes"]] == ["id", 6]
    learnt = Path("examples/data/support/examples.csv").read_text("utf-8-sig").splitlines()
    assert [line.rpartition(",")[2] for line in learnt[13:]] == ["delivery", "account", "faulty item"]


def test_reconcile(job):
    assert json.loads(job("reconcile").out) == [{"customer": "Harbour Café Ltd"}]
    book = sheets("out/reconciled.xlsx")
    firsts = {name: [row[0] for row in rows[1:]] for name, rows in book.items()}
    assert (firsts["matched"], firsts["left_only"], firsts["doubtful"]) == (
        [1041, 1042, 1043, 1045],
        [1044, 1046],
        [1047],
    )
    assert [row[1] for row in book["right_only"]] == ["payer", "WESTGATE MOTORS"]


def test_mail(job, strusky):
    pytest.importorskip("rapidocr", reason="needs the ocr extra")

    def reply(body):
        said = prompt(body)
        found = (re.search(each, said)[0] for each in (r"Alder Joinery|Harbour Café", r"55\d\d", r"\d+(?=\.00)"))
        return json.dumps(dict(zip(body["response_format"]["json_schema"]["schema"]["properties"], found, strict=True)))

    job("mail", reply)
    drafts = {path.stem: path.read_text(encoding="utf-8") for path in Path("out/drafts").iterdir()}
    assert re.match(r"(?s)Dear Alder Joinery,.*order 5520\..*of 640,", drafts["alder"])
    assert re.match(r"(?s)Dear Harbour Café,.*order 5519\..*of 310,", drafts["harbour"])
    assert not [*Path("out/inbox").iterdir()] and len([*Path("out/done").glob("*.eml")]) == 2
    assert strusky("undo").status == 0 and not Path("out").exists()


@pytest.mark.real_model
def test_ask_the_documents(job, run):
    job("ask", lambda body: re.search(r"28 days|company refunds|4400", prompt(body))[0])
    rows = json.loads(run("%print (%read_table out/answers.csv)").out)
    assert [(row["reply"], Path(row["file"]).name, row["page"]) for row in rows] == [
        ("28 days", "staff.pdf", 2),
        ("company refunds", "staff.pdf", 3),
        ("4400", "computers.docx", 2),
    ]


def test_report(job):
    pytest.importorskip("matplotlib", reason="needs the charts extra")
    job("report", lambda body: "Sales rose <b>each</b> month." if "798.85" in prompt(body) else "")
    word, page = docx.Document("out/sales.docx"), Path("out/sales.html").read_text(encoding="utf-8")
    assert [cell.text for cell in word.tables[0].rows[3].cells] == ["2026-03", "2", "798.85"]
    assert len(word.inline_shapes) == 1 and "Sales rose <b>each</b> month." in [each.text for each in word.paragraphs]
    assert "data:image/png;base64," in page and "&lt;b&gt;each" in page and "811.65" in page


def test_chase(job, folder, monkeypatch):
    mail_servers.trust(folder, monkeypatch)
    assert job("chase", None, "--dry-run").err.count("Subject: Overdue invoice") == 2
    with mail_servers.SmtpServer() as smtp:
        account = f'[mail]\naddress = "a@example.com"\nsmtp = "{smtp.place}"\npassword = "${{MAIL_PASSWORD}}"'
        job("chase", config=account)
        job("chase", config=account)  # the next week
    assert smtp.recipients == [["pay@harbour.example"], ["accounts@coledunn.example"]] * 2
    [attached] = smtp.mails[1].iter_attachments()
    letter = docx.Document(io.BytesIO(attached.get_content()))
    assert attached.get_filename() == "Cole-Dunn LLP.docx" and "Leaf" in letter.sections[0].header.paragraphs[0].text
    assert letter.paragraphs[2].text.startswith("Invoice A-102 for £418.20 was due on 2 February 2026")
    book = sheets("examples/data/chase/invoices.xlsx")
    assert [row[0] for row in book["Log"]] == ["Invoice", "A-097", *["A-101", "A-102"] * 2]
    assert book["Summary"][0][1].startswith("=SUMIF") and book["Log"][2][2] > book["Log"][1][2]


def test_notify(job, folder, monkeypatch):
    monkeypatch.setenv("HOOK_TOKEN", token := "hook-4f9a7c21e8")
    with ModelServer(lambda _: (200, {"you sent": f"Bearer {token}"}, {})) as hook:
        origin = hook.url.removesuffix("/v1")
        sites = Path("examples/job_notify.toml").read_text().replace("https://hooks.example.com", origin)
        got = job("notify", lambda _: "Tea sold best.", f"address={origin}/digest", "--allow-local", config=sites)
    assert hook.requests == [{"text": "Tea sold best."}] and hook.headers[0]["authorization"] == f"Bearer {token}"
    stored = b"".join(path.read_bytes() for path in folder.parent.rglob("*") if path.is_file())
    assert token not in got.out + got.err and token.encode() not in stored
