import io
import os
import re
import sys
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from support.documents import document_text
from support.office_files import PICTURE, lines, pdf
from support.pdf_files import under_headings

from ss.formats.scans import engine, layout, pieces, reader
from ss.lang.diagnostics import Problem

real = pytest.mark.skipif(not reader.is_installed(), reason="the extra `ocr` is not installed")


def picture(*rows, mode="RGB", paper="white", ink="black"):
    made = Image.new(mode, (620, 40 + 45 * len(rows)), paper)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row.split("\t")):
            ImageDraw.Draw(made).text((20 + 220 * x, 20 + 45 * y), cell, ink, ImageFont.load_default(26))
    return made


def piece(text, x, y, width=100):
    corners = [(x, y), (x + width, y), (x + width, y + 25), (x, y + 25)]
    return pieces.Piece(text, [[a - 0.05 * b, b + 0.05 * a] for a, b in corners], [1])  # on a slant


def mail_with(made):
    made.save(file := io.BytesIO(), "PNG")
    mail = EmailMessage()
    mail["Subject"] = "Scan"
    mail.add_attachment(file.getvalue(), "image", "png", filename="logo.png")
    Path("a.eml").write_bytes(bytes(mail))
    return Path("a.eml")


@pytest.fixture
def shown(monkeypatch, folder):
    """A stand-in engine, which reads "Total 5" in any picture and keeps the pictures."""
    pictures = []
    monkeypatch.setattr(reader, "_recognised", {})
    monkeypatch.setattr(reader, "is_installed", lambda: True)
    monkeypatch.setattr(engine, "pieces", lambda each: pictures.append(each) or [piece("Total 5", 0, 0)])
    return pictures


@real
def test_a_scan_on_its_side(folder, capfd, monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("It went online."))
    rows = ["Please pay for order A-10492 today", "Item\tCount\tAmount", "Green tea\t6\t1,671.49", "Cups\t\t9.99"]
    picture(*rows).rotate(90, expand=True).save("a.png")
    got = document_text(Path("a.png"))
    assert got.startswith(rows[0])
    assert under_headings(got, "Item") == [row.split("\t") for row in rows[1:]]
    assert capfd.readouterr() == ("", "")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@real
def test_signs_tick_boxes_and_close_cells(folder):
    draw = ImageDraw.Draw(made := picture("Deposit to be paid\t\t75.00", "Fee for the year\t\t12.00", "", ""))
    draw.line((415, 37, 425, 37), "black", 2)
    for x, words in ((55, "Approved"), (275, "Refused")):
        draw.rectangle((x - 35, 115, x - 13, 137), outline="black", width=2)
        draw.text((x, 110), words, "black", font := ImageFont.load_default(26))
    draw.line((240, 115, 262, 137), "black", 2)
    draw.text((20, 155), "2", "black", font)
    draw.text((52, 155), "Toner in a box", "black", font)
    made.save("a.png")
    got = document_text(Path("a.png")).replace("[?]", "")
    assert [re.split("  +", line.strip()) for line in got.split("\n")] == [
        ["Deposit to be paid", "-", "75.00"],
        ["Fee for the year", "12.00"],
        ["☐ Approved", "☒ Refused"],
        ["2", "Toner in a box"],
    ]


@real
@pytest.mark.parametrize(
    ("printed", "read", "right"),
    [
        ("-75.00", "75.00", "-75.00"),
        ("75.00-", "75.00", "75.00-"),
        ("Fee -75", "Fee 75", "Fee 75[?]"),
        ("-7", "-7", "-7"),
    ],
)
def test_a_sign_that_the_engine_drops_from_a_piece(printed, read, right):
    from ss.formats.scans import signs

    found = pieces.Piece(read, [[10, 20], [150, 20], [150, 54], [10, 54]], [1])
    assert [each.text for each in signs.restored([found], np.array(picture(printed)))] == [right]


@real
def test_a_scanned_page_among_others(folder):
    pdf("a.pdf", lines("One"))
    picture("The total is 250.00").save("b.pdf", resolution=300)
    both = PdfWriter("a.pdf")
    both.append("b.pdf")
    both.write("c.pdf")
    assert document_text(Path("c.pdf")) == "One\n\nThe total is 250.00"


@real
def test_a_logo_is_an_error_alone_and_a_mark_in_a_mail(folder):
    ImageDraw.Draw(logo := Image.new("RGB", (90, 90), "white")).ellipse((10, 10, 80, 80), "red")
    logo.save("logo.png")
    with pytest.raises(Problem, match=r"logo\.png has no text"):
        document_text(Path("logo.png"))
    assert "[The attachment logo.png was not read: logo.png has no text" in document_text(mail_with(logo), "", True)


def test_doubtful_words_are_marked():
    assert pieces.marked("pay 15 now", [1, 1, 1, 0.1, 1, 0.5, 1, 1, 1, 1]) == "pay 15[?] now"
    assert pieces.marked("", [0]) == "[unreadable]"


def test_columns_of_prose_are_read_in_turn():
    texts = [f"and so the story goes on {n}" for n in range(8)]
    found = [piece(text, 400 * (n // 4) + n % 3, 30 * (n % 4) + n % 2, 340) for n, text in enumerate(texts)]
    assert layout.text_of(found[::-1]).split("\n") == texts


def test_pages_are_recognised_once(shown):
    picture("a").save("a.tif", save_all=True, append_images=[picture(), picture("b")])
    wanted = "Total 5\n\n[Page 2 has no text that could be recognised.]\n\nTotal 5"
    assert [document_text(Path("a.tif")) for _ in range(2)] == [wanted] * 2
    assert len(shown) == 2


def test_the_engine_sees_what_a_person_does(shown):
    (exif := Image.Exif())[0x0112] = 6
    picture("a").save("a.jpg", exif=exif)
    picture("a", mode="RGBA", paper=(0, 0, 0, 0)).save("b.png")
    picture("a", mode="RGBA", paper=(0, 0, 0, 0), ink="white").save("c.webp", lossless=True)
    (deep := Image.new("I;16", (9, 9), 60000)).putpixel((1, 1), 6000)
    deep.save("d.png")
    for name in ("a.jpg", "b.png", "c.webp", "d.png"):
        document_text(Path(name))
    assert shown[0].size == (85, 620)
    assert [each.getpixel((0, 0))[0] for each in shown[1:3]] == [255, 0]
    assert shown[3].getpixel((1, 1))[0] == 25


def test_a_pages_own_text_is_kept(shown):
    pdf("a.pdf", b"q 595 0 0 842 0 0 cm " + PICTURE + b"Q " + lines("Stamp 7"))
    assert document_text(Path("a.pdf")) == "Total 5\nStamp 7"


def test_bad_pictures(shown, monkeypatch):
    picture("a").save(path := Path("a.png"))
    data = path.read_bytes()
    for broken in (data[:150], b"text"):
        path.write_bytes(broken)
        with pytest.raises(Problem, match=r"a\.png is damaged"):
            document_text(path)
    path.write_bytes(data)
    monkeypatch.setattr(reader, "PIXELS", 1000)
    with pytest.raises(Problem, match="limit of 1,000 pixels"):
        document_text(path)


def test_without_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    picture("a").save("a.png")
    pdf("a.pdf", PICTURE)
    for path in (Path("a.png"), Path("a.pdf"), mail_with(picture("a"))):
        with pytest.raises(Problem, match=rf'(?s){path}.*pip install "\.\[ocr\]"'):
            document_text(path, attachments=True)
    got = run('try:\n    %read a.pdf\non error:\n    %print "caught"\nend', "--decode", "never")
    assert got.out == "caught\n", got.err
