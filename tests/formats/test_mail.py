import base64
import json
from email.message import EmailMessage

import pytest
from support.documents import document_text
from support.office_files import docx, lines, paragraph, pdf

from ss.formats.mail.names import Names
from ss.formats.mail.reader import mail_record
from ss.lang.diagnostics import Problem

HEAD = b"From: a@x.org\n"
BASE64 = b"Content-Transfer-Encoding: base64\n\n"


@pytest.fixture
def read(folder):
    def call(data):
        (folder / "a.eml").write_bytes(bytes(data))
        return mail_record(folder / "a.eml")

    return call


def multi(kind, *parts, mark=b"B"):
    body = b"".join(b"--%s\n%s\n" % (mark, part) for part in parts)
    return b"Content-Type: multipart/%s; boundary=%s\n\n%s--%s--\n" % (kind, mark, body, mark)


def mail(text, **files):
    made = EmailMessage()
    made["From"], made["Subject"] = "a@x.org", "Order"
    made.set_content(text)
    for name, data in files.items():
        kind = {"maintype": "application", "subtype": "octet-stream"} if isinstance(data, bytes) else {}
        made.add_attachment(data, filename=name.replace("_", "."), **kind)
    return made


@pytest.mark.parametrize(
    ("header", "field", "value"),
    [
        (b"Subject: =?utf-8?q?Caf=C3?=\n =?utf-8?q?=A9_tea?= now", "subject", "Café tea now"),
        (b"Subject: Caf\xc3\xa9 =?iso-8859-1?b?gDU=?=", "subject", "Café €5"),
        (b"Subject: Caf\xe9", "subject", "Café"),
        (b"Subject: =?utf-8?q?a=0D=0ABcc:_b?=", "subject", "a Bcc: b"),
        (b"Subject: one\ntwo\nTo: b@x.org", "subject", "one two"),
        (b"no header\nTo: b@x.org", "to", "b@x.org"),
        (b'To: "Ada L" <a@x>, =?utf-8?q?M=C3=BCller=2C_J?= <j@x>', "to", 'Ada L <a@x>, "Müller, J" <j@x>'),
        (b'To: "=?utf-8?q?Zo=C3=AB?=" <z@x>\nTo: b@x', "to", "Zoë <z@x>, b@x"),
        (b'To: <<@ "', "to", '<<@ "'),
        (b"Date: Sat, 31 Jan 2026 23:30:00 -0500", "date", "2026-01-31T23:30:00-05:00"),
        (b"Date: soon", "date", "soon"),
        (b"X: y", "date", ""),
    ],
)
def test_headers(read, header, field, value):
    got = read(HEAD + header + b"\n" + BASE64 + b"SGk=\n")
    assert (got[field], got["text"], got["from"]) == (value, "Hi", "a@x.org")


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"From a@x.org Sat Jan 31 09:00:00 2026\r\n"])
def test_what_may_come_first(read, start):
    got = read(start + b"From: a@x.org\r\n\r\nHi\r\nthere\r\n")
    assert got == {"from": "a@x.org", "to": "", "subject": "", "date": "", "text": "Hi\nthere", "attachments": []}


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (b"Content-Type: text/plain; charset=koi8-r\nContent-Transfer-Encoding: Quoted-Printable \n\n=E4=\n=C1", "Да"),
        (b"Content-Type: text/plain; charset=us-ascii\n\n\xc2\xa35", "£5"),
        (b"Content-Type: text/plain; charset=nonsense\n\nHi", "Hi"),
        (
            b"Content-Type: text/plain; charset=utf-8\n\n\xa35",
            "[Some characters of this mail could not be read, each shown as \ufffd.]\n\ufffd5",
        ),
        (b"Content-Type: text/plain; format=flowed\n\na \nb\n> c \n> d\n-- \ne", "a b\n> c d\n-- \ne"),
        (b"Content-Type: text/plain; format=flowed; delsp=yes\n\n12 \n34", "1234"),
        (multi(b"mixed", b"\nOne", b"Content-Type: image/png\n\nx", b"\nTwo"), "One\n\nTwo"),
        (multi(b"alternative", b"\nPlain", b"Content-Type: text/html\n\n<p>Richer</p>"), "Plain"),
        (multi(b"alternative", b"\n ", b"Content-Type: text/html\n\n<p>Rich</p>"), "Rich"),
        (multi(b"alternative", b"\nSee the HTML", b"Content-Type: text/html\n\nYour order is 17"), "Your order is 17"),
        (
            multi(b"mixed", b"\nSee", b"Content-Type: message/rfc822\n\nFrom: b@x\n" + BASE64 + b"SGk="),
            "See\n\n[Forwarded mail]\nFrom: b@x\n\nHi",
        ),
    ],
)
def test_bodies(read, body, text):
    assert read(HEAD + body)["text"] == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<title>T</title><p>A &amp;\n <b>b</b>c<br>d</p><div>e</div></html>f", "A & bc\nd\n\ne\nf"),
        ("<table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td><td>3<tr><td>5<td>6</table>", "A\tB\tC\n1\t\t3\n1\t5\t6"),
        ("<table><tr><td>Hi<table><tr><td><p>Tea<td>5</table></table>", "Hi\n\nTea\t5"),
        ('a<i style="DISPLAY: none">x</i><i hidden>x</i><i style="opacity:0">x</i><!-- x -->b', "ab"),
        ('<div style="font-size:0">x<p style="font-size:9px">a</p>x</div>', "a"),
        ("<style>.h{display:none}@media print{.s{display:none}}</style><p class=h>x<p class=s>a", "a"),
        ("<s>40</s> 30 m<sup>2</sup><ol start=3><li>a<li>b</ol>", "~~40~~ 30 m²\n\n3. a\n4. b"),
        ("<pre>a  b\nc</pre><blockquote>d</blockquote>", "a  b\nc\n\n> d"),
        ('<?xml version="1.0" encoding="utf-8"?><html><body>é</body></html>', "é"),
        ("", ""),
    ],
)
def test_html(read, markup, text):
    assert read(HEAD + b"Content-Type: text/html\n\n" + markup.encode())["text"] == text


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not really a mail"),
        (b"Note: buy tea\n\nsoon", "not really a mail"),
        (HEAD + b"Subj", "cut short"),
        (HEAD + multi(b"mixed", b"\nHi")[:-7], "cut short"),
        (HEAD + b"Content-Type: multipart/mixed\n\nHi", "where its parts begin"),
        (HEAD + b"Content-Type: multipart/mixed; boundary=B\n\nHi", "parts are missing"),
        (HEAD + b"Content-Transfer-Encoding: x-gzip\n\nHi", "x-gzip"),
        (HEAD + BASE64 + b"SGVsbG", "base64"),
        (HEAD + multi(b"mixed", b"odd\n" + BASE64 + b"SGk="), "headers of a part"),
        (b"\xd0\xcf\x11\xe0\0", "Outlook"),
        (HEAD + multi(b"encrypted", b"\nx"), "encrypted"),
        (HEAD + b"Content-Type: application/pkcs7-mime\nContent-Disposition: attachment\n\nx", "encrypted"),
        (HEAD + b"\n-----BEGIN PGP MESSAGE-----\n", "encrypted"),
        ((b"From a Sat Jan 31 09:00:00 2026\n" + HEAD + b"\nHi\n\n") * 2, "several mails"),
        ((HEAD + b"Content-Type: message/rfc822\n\n") * 50, "limit"),
        (HEAD + multi(b"mixed", *[b"\nx"] * 2001), "limit"),
        (HEAD + b"Content-Type: text/html\n\n" + b"<div>" * 3000 + b"x", "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_mail_is_an_error(read, data, reason):
    with pytest.raises(Problem, match=rf"a\.eml .*{reason}"):
        read(data)


def test_names_choose_no_place():
    expected = {
        "../../x.txt": "x.txt",
        "C:\\a\\X.TXT": "X (2).TXT",
        "C:x (2).txt": "x (2) (2).txt",
        "..": "attachment.pdf",
        "": "attachment (2).pdf",
        "~/.bashrc": "bashrc",
        "a\u202efdp\n.exe. ": "afdp.exe",
        "nul.tar.gz": "_nul.tar.gz",
        "a.txt:b": "a.txt_b",
        "é" * 300 + ".pdf": "é" * 90 + ".pdf",
    }
    names = Names()
    assert {given: names.add(given, "application/pdf") for given in expected} == expected


def test_an_attachment_is_saved(read, run, folder):
    named = b"Content-Disposition: attachment; filename=x; filename*0*=utf-8''caf%C3; filename*1*=%A9.bin\n"
    [file] = read(HEAD + multi(b"mixed", b"\nHi", named + BASE64 + b"AP8K"))["attachments"]
    wanted = {"type": "file", "name": "café.bin", "mime_type": "text/plain", "size": 3, "data": "AP8K"}
    assert json.dumps(file) == json.dumps(wanted)
    got = run("$m = %read_mail a.eml\nfor each $a in $m.attachments:\n    %write $a.name $a\nend", "--decode", "never")
    assert (folder / "café.bin").read_bytes() == b"\0\xff\n", got.err


def test_an_attached_mail_keeps_its_bytes(read):
    inner = b"Subject:   odd\xe9\r\n\r\nHi"
    part = b"Content-Type: message/rfc822\nContent-Disposition: attachment\n\n" + inner
    [file] = read(HEAD + multi(b"mixed", part))["attachments"]
    assert (file["name"], base64.b64decode(file["data"])) == ("attachment.eml", inner)


def test_read_with_and_without_attachments(read, folder):
    pdf("b.pdf", lines("Total 5"))
    docx("c.docx", paragraph("Terms"))
    files = {"b_pdf": (folder / "b.pdf").read_bytes(), "c_docx": (folder / "c.docx").read_bytes()}
    read(mail("Hi", **files, d_pdf=b"x", e_zip=b"PK\0", f_eml=mail("Inner", g_csv="a,é\n")))
    head = "From: a@x.org\nSubject: Order\n\n"
    assert document_text(folder / "a.eml").startswith(head + "Hi\n\n[The attachment b.pdf was not read.]\n[The att")
    text = document_text(folder / "a.eml", attachments=True)
    assert text.startswith(head + "Hi\n\n[Attachment: b.pdf]\nTotal 5\n\n[Attachment: c.docx]\nTerms\n\n")
    assert "[The attachment d.pdf was not read: d.pdf is damaged" in text
    assert "[The attachment e.zip was not read: e.zip is not a text file" in text
    assert text.endswith(f"[Attachment: f.eml]\n{head}Inner\n\n[Attachment: g.csv in f.eml]\na,é")


@pytest.mark.parametrize(
    ("plain", "markup", "text"),
    [
        ("Merci de votre commande.", "Votre colis arrive demain", "Votre colis arrive demain"),
        ("請使用瀏覽器", "您的訂單已經出貨", "您的訂單已經出貨"),
        ("Small print " * 40, "Due 5. " + "Small print " * 40, "Due 5. " + " ".join(["Small print"] * 40)),
        ("Pay *now* <https://x.org/7>", '<a href="x">Pay</a> now<img alt="Our logo">', "Pay *now* <https://x.org/7>"),
        ("Due 5", "Due 6", "Due 6\n\n[The mail's plain version, which differs]\nDue 5"),
    ],
    ids=range(5),
)
def test_neither_version_hides_the_other(read, plain, markup, text):
    versions = multi(b"alternative", b"\n" + plain.encode(), b"Content-Type: text/html\n\n" + markup.encode())
    assert read(HEAD + versions)["text"] == text


@pytest.mark.parametrize(
    ("sent", "data"),
    [(b"SG!k\xa0=", b"Hi"), (b"SGk", b"Hi"), (b"SGk=\nSGk=", b"HiHi"), (b"SGk=\n-- \nThe list's footer", b"Hi")],
)
def test_odd_base64_is_read(read, sent, data):
    [file] = read(HEAD + multi(b"mixed", b"\nHi", b"Content-Type: image/png\n" + BASE64 + sent))["attachments"]
    assert base64.b64decode(file["data"]) == data


@pytest.mark.parametrize("packing", [BASE64, b"Content-Transfer-Encoding: x-gzip\n\n"])
def test_a_part_that_cannot_be_unpacked_leaves_the_mail_readable(read, folder, packing):
    got = read(HEAD + multi(b"mixed", b"\nHi", b"Content-Type: text/plain; name=a.txt\n" + packing + b"SGVsb"))
    assert got["text"].startswith("Hi\n\n[The attachment a.txt is kept as it was sent, since it")
    assert [(each["mime_type"], each["size"]) for each in got["attachments"]] == [("application/octet-stream", 5)]
    assert "SGVsb" not in document_text(folder / "a.eml", attachments=True)


NAMED = b"Content-Type: text/plain; name=body.txt\n\nHi"


@pytest.mark.parametrize(
    ("body", "text", "names"),
    [
        (NAMED, "Hi", []),
        (multi(b"alternative", NAMED, b"Content-Type: text/html; name=b\n\n<p>Hi"), "Hi", []),
        (multi(b"mixed", NAMED, NAMED), "Hi", ["body.txt"]),
        (multi(b"mixed", NAMED, b"\nSee above"), "See above", ["body.txt"]),
        (NAMED.replace(b".txt", b".csv"), "", ["body.csv"]),
    ],
)
def test_a_body_may_have_a_name(read, body, text, names):
    got = read(HEAD + body)
    assert (got["text"], [each["name"] for each in got["attachments"]]) == (text, names)
