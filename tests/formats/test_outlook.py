import base64
import random
from contextlib import suppress
from email.message import EmailMessage

import pytest
from compressed_rtf import compress
from support.documents import document_text
from support.outlook_files import compound_file, msg, winmail
from support.paths import ROOT

from ss.formats.mail.outlook.item import Tag
from ss.formats.mail.reader import mail_record
from ss.lang.diagnostics import Problem

BILL = {Tag.FILE_NAME: "März/bill.txt", Tag.DATA: b"Due 418.20"}
MAIL = {
    Tag.SUBJECT: "Café\r\nBcc: x@y.org",
    Tag.SENDER_NAME: "Lee, Jo",
    Tag.SENDER_ADDRESS: "/O=ACME/CN=JO",
    Tag.SENDER_SMTP_ADDRESS: "jo@x.org",
    Tag.SENT: 134143254000000000,
    Tag.BODY: "Two boxes.\r\nThanks",
    "recip": [
        {Tag.RECIPIENT_TYPE: 1, Tag.NAME: "Zoë", Tag.ADDRESS: "z@x.org"},
        {Tag.RECIPIENT_TYPE: 2, Tag.ADDRESS: "c@x.org"},
    ],
    "attach": [BILL],
}


@pytest.fixture(params=[(msg, "a.msg"), (winmail, "winmail.dat")], ids=["msg", "winmail"])
def saved(request, folder):
    make, name = request.param

    def call(mail):
        (folder / name).write_bytes(make(mail))
        return folder / name

    return call


def test_a_mail_is_the_same_record_as_an_eml(saved):
    got = mail_record(saved(MAIL))
    [file] = got.pop("attachments")
    assert (file["name"], file["mime_type"], base64.b64decode(file["data"])) == (
        "bill.txt",
        "text/plain",
        b"Due 418.20",
    )
    assert got == {
        "from": '"Lee, Jo" <jo@x.org>',
        "to": "Zoë <z@x.org>",
        "subject": "Café Bcc: x@y.org",
        "date": "2026-01-31T09:30:00+00:00",
        "text": "Two boxes.\nThanks",
    }
    assert "\nCc: c@x.org\n" in document_text(saved(MAIL))


def test_the_headers_that_it_arrived_with_give_the_senders_time(saved):
    headers = "Microsoft Mail Internet Headers Version 2.0\r\nDate: Sat, 31 Jan 2026 10:30:00 +0100\r\n\r\n"
    assert mail_record(saved(MAIL | {Tag.HEADERS: headers}))["date"] == "2026-01-31T10:30:00+01:00"


def rich(source):
    return {Tag.RTF: compress(rb"{\rtf1\ansi\ansicpg1252 " + source + b"}", compressed=False)}


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ({Tag.HTML: "<p>Да</p>".encode("koi8-r"), Tag.HTML_CODE_PAGE: 20866}, "Да"),
        ({Tag.BODY: bytearray("Да\0".encode("cp1251")), Tag.CODE_PAGE: 1251}, "Да"),
        ({Tag.BODY: "See the mail", Tag.HTML: "<p>Due 5</p>"}, "Due 5"),
        (rich(rb"\'a35 \u-10179?\u-8704?\par a\cell 1\cell\row{\pntext 1.\tab}b"), "£5 😀\na\t1\n1.\tb"),
        (rich(rb'{\field{\*\fldinst{HYPERLINK "http://x"}}{\fldrslt{Pay}}} now'), "Pay now"),
        (
            rich(
                rb"\fromhtml1 {\*\htmltag64 <p>}\htmlrtf {\b x\htmlrtf0 \'805{\*\htmltag84 &amp;}\htmlrtf &\htmlrtf0 6"
                rb'\htmlrtf }\htmlrtf0 {\*\htmltag0 <i style="display:none">}no{\*\htmltag0 </i></p>}'
            ),
            "€5&6",
        ),
        (
            {Tag.KIND: "IPM.Appointment", Tag.BODY: "Lunch"},
            "Lunch\n\n[The times, places and other fields of this Outlook item (Appointment) were not read.]",
        ),
        (
            {"attach": [{Tag.FILE_NAME: "a.xlsx"}]},
            "[The attachment a.xlsx was not read: it is only a link, or an object of another program.]",
        ),
        ({Tag.KIND: "IPM.Note.SMIME.MultipartSigned", "attach": [{Tag.DATA: b"Content-Type: text/plain\n\nHi"}]}, "Hi"),
    ],
)
def test_bodies(saved, body, text):
    assert mail_record(saved({Tag.SUBJECT: "Hi"} | body))["text"] == text


def test_an_attached_mail_is_read_with_its_attachments(saved):
    path = saved({Tag.BODY: "See", "attach": [{Tag.DATA: MAIL | {Tag.SUBJECT: "Re: 1/2"}}]})
    assert document_text(path, attachments=True).endswith("Thanks\n\n[Attachment: bill.txt in Re 1 2.eml]\nDue 418.20")


def test_a_sealed_mail_is_refused(saved):
    with pytest.raises(Problem, match="encrypted"):
        mail_record(saved({Tag.KIND: "IPM.Note.SMIME", "attach": [{Tag.DATA: b"\x30\x80"}]}))


def test_a_mail_that_is_cut_short_is_refused(saved):
    path = saved(MAIL)
    path.write_bytes((data := path.read_bytes())[: len(data) * 2 // 3])
    with pytest.raises(Problem, match="damaged"):
        mail_record(path)


def test_damage_gives_a_problem_or_a_mail_and_no_crash(saved):
    path, chance, read = saved(MAIL), random.Random(1), 0
    whole = path.read_bytes()
    for _ in range(100):
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + chance.randbytes(2) + whole[at + 2 :])
        with suppress(Problem):
            read += "text" in mail_record(path)
    assert 0 < read < 100


def holding(folder, text, name, data):
    mail = EmailMessage()
    mail["Subject"] = "Order"
    mail.set_content(text)
    mail.add_attachment(data, "application", "octet-stream", filename=name)
    (folder / "a.eml").write_bytes(bytes(mail))
    return folder / "a.eml"


@pytest.mark.parametrize(
    ("outer", "text"),
    [
        ("Two boxes. Thanks", "Two boxes. Thanks"),
        ("", "Two boxes.\nThanks"),
        ("Scanned", "Two boxes.\nThanks\n\n[The mail's plain version, which differs]\nScanned"),
    ],
)
def test_a_winmail_in_a_mail_is_unpacked(folder, outer, text):
    got = mail_record(holding(folder, outer, "ATT1.dat", winmail(MAIL)))
    assert (got["text"], [each["name"] for each in got["attachments"]]) == (text, ["bill.txt"])


def test_a_damaged_winmail_leaves_the_mail_readable(folder):
    text = document_text(holding(folder, "Hi", "winmail.dat", winmail(MAIL)[:-20]), attachments=True)
    assert "Hi\n\n[The attachment winmail.dat was not read: winmail.dat is damaged" in text


def test_a_msg_in_a_mail_is_read(folder):
    text = document_text(holding(folder, "Hi", "b.msg", msg(MAIL)), attachments=True)
    assert text.endswith("[Attachment: bill.txt in b.msg]\nDue 418.20")


@pytest.mark.parametrize("name", ["book.xlsx", "book.xls", "book.ods"])
def test_a_workbook_in_a_mail_is_read(folder, name):
    text = document_text(
        holding(folder, "Hi", name, (ROOT / "tests/fixtures/offices" / name).read_bytes()), attachments=True
    )
    assert "\n£1,234.50\t10.00 €\t$418.20\tCHF 5.00\t15%\t" in text
    assert text.endswith("[Sheet: Shared]\nitem\tfee\ntea\t5.5\njam\n\n[The hidden sheet Secret was not read.]")


def test_other_files_under_these_endings(folder):
    for name in ("a.msg", "a.dat"):
        (folder / name).write_text("Just text")
        assert document_text(folder / name) == "Just text"
    (folder / "a.dat").write_bytes(winmail(MAIL))
    assert "Two boxes" in document_text(folder / "a.dat")
    (folder / "a.msg").write_bytes(compound_file({"WordDocument": b"x"}))
    with pytest.raises(Problem, match="another of Office's files"):
        document_text(folder / "a.msg")
