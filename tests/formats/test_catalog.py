"""A format is one class and one row, and every tool reaches it through the table."""

import subprocess
import sys
from collections import Counter
from email.message import EmailMessage

import numpy as np
import pytest

from ss.formats import catalog
from ss.formats.base import Binary, Document
from ss.formats.word.symbols import symbol
from ss.stdlib.memory.vectors import WIDTH


class Toy(Binary):
    """Text that is stored backwards, with a | between pages."""

    endings = (".toy",)
    name = "a toy"
    is_searched = True

    def encode(self, path, data):
        return data[::-1].encode()

    def text(self, path, encoding, attachments):
        return path.read_bytes().decode()[::-1]

    def pages(self, path):
        return Document([*enumerate(self.read(path).split("|"), 1)], [])

    def table(self, path, options):
        return [{"page": number} for number, _ in self.pages(path).pages]


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setattr(catalog, "FORMATS", [*catalog.FORMATS, Toy])


def test_a_new_format_is_written_and_read(toy, run, folder):
    outcome = run('%write a.TOY "tea|jam"\n%print (%read a.TOY)\n%print (%read_table a.TOY)')
    assert outcome.out == 'tea|jam\n[{"page": 1}, {"page": 2}]\n'
    assert (folder / "a.TOY").read_bytes() == b"maj|aet"


def test_a_new_format_is_searched_in_a_folder(toy, run, monkeypatch):
    async def embed(self, texts):
        return [np.full((1, WIDTH), WIDTH**-0.5, np.float32) for _ in texts]

    monkeypatch.setattr("ss.models.embedded.sentences.SentenceModel.embed", embed)
    outcome = run('%write in/a.toy "Cats sleep.|Dogs stay outside."\n%print (%passages ./in "dogs" limit=1)')
    assert outcome.out == '[{"text": "Dogs stay outside.", "file": "in/a.toy", "page": 2}]\n'


def test_a_new_format_is_read_as_an_attachment(toy, run, folder):
    mail = EmailMessage()
    mail["Subject"] = "Order"
    mail.add_attachment(b"aet", "application", "octet-stream", filename="a.toy")
    (folder / "a.eml").write_bytes(bytes(mail))
    assert run("%print (%read a.eml attachments=true)").out.endswith("[Attachment: a.toy]\ntea\n")


def test_what_a_new_format_cannot_do_is_refused(toy, run, folder):
    (folder / "a.toy").write_bytes(b"\xff")
    assert "a.toy is damaged, or is not really a toy" in run("%print (%read a.toy)").err
    assert "Adding a line would damage a.toy" in run('%append_to_file a.toy "x"').err
    assert "a.toy is none of them" in run('%report a.toy ["x"]').err


def test_each_ending_has_one_format():
    assert set(Counter(ending for each in catalog.FORMATS for ending in each.endings).values()) == {1}


def test_the_table_loads_no_reader():
    heavy = {"openpyxl", "docx", "pypdf", "pypdfium2", "lxml", "PIL", "numpy", "w3lib"}
    code = f"import sys, ss.formats.catalog; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("font", "code", "shown"),
    [
        ("Symbol", 0x61, "α"),
        ("symbol", 0xF0B7, "•"),
        ("Symbol", 0xF0AE, "→"),
        ("Wingdings", 0xF0FC, "✓"),
        ("Wingdings", 0xF0A8, "☐"),
        ("Wingdings 2", 0x52, "☑"),
        ("Wingdings 3", 0x70, "▲"),
        ("Webdings", 0x61, "✔"),
        ("Symbol", 0x80, "[symbol 0080 of the font Symbol]"),
        ("Symbol", 0xF0F0, "[symbol F0F0 of the font Symbol]"),
        ("Wingdings", 0x1F, "[symbol 001F of the font Wingdings]"),
        ("Marlett", 0x61, "[symbol 0061 of the font Marlett]"),
    ],
)
def test_a_symbol_is_shown_or_marked(font, code, shown):
    assert symbol(font, code) == shown
