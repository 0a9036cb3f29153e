import json
import re
import signal
import zlib
from pathlib import Path

import anyio
import numpy as np
import pytest
from support.office_files import docx, lines, paragraph, pdf

from ss.stdlib.documents.passages import cutting, library
from ss.stdlib.memory.vectors import WIDTH


@pytest.fixture
def run(run):
    return lambda source, *words: run(source, *words, "--decode", "never")


@pytest.fixture
def embedded(monkeypatch):
    """A stand-in model, for which texts are near if they share words. Gives the texts that it was sent."""
    sent = []

    async def embed(self, texts):
        sent.extend(texts)
        rows = np.full((len(texts), 1, WIDTH), 0.001, np.float32)
        for row, text in zip(rows, texts, strict=True):
            row[0, [zlib.crc32(word.encode()) % WIDTH for word in re.findall(r"\w+", text.lower())]] = 1
        return [row / np.linalg.norm(row) for row in rows]

    monkeypatch.setattr("ss.models.embedded.sentences.SentenceModel.embed", embed)
    return sent


@pytest.fixture
def docs(folder):
    Path("docs/old/.git").mkdir(parents=True)
    pdf("docs/lease.pdf", lines("Rent is due monthly."), b"", lines("Dogs must stay outside."))
    docx("docs/old/staff.docx", paragraph("Welcome.") + '<p><r><br type="page"/><t>Holiday is 25 days.</t></r></p>')
    Path("docs/note.md").write_text("The boiler is serviced in May.")
    Path("docs/a.eml").write_text("Subject: Keys\nContent-Transfer-Encoding: base64\n\nVW5kZXIgdGhlIG1hdA==")
    for name in (".secret.txt", "~$staff.docx", "old/.git/a.txt"):
        Path("docs", name).write_text("dogs")


def best(got):
    assert got.status == 0, got.err
    return [tuple(json.loads(line)[0].values()) for line in got.out.splitlines() if line.startswith("[")]


def asking(*questions, path="./docs"):
    return "".join(f'%print (%passages {path} "{question}" 1)\n' for question in questions)


def test_file_and_page_and_each_file_once(run, docs, embedded, monkeypatch):
    opened, document = [], library.sources.document
    monkeypatch.setattr(library.sources, "document", lambda path: opened.append(path) or document(path))
    got = run(asking("dogs", "holiday", "boiler NEAR( *", "mat"))
    assert best(got) == [
        ("Dogs must stay outside.", "docs/lease.pdf", 3),
        ("Holiday is 25 days.", "docs/old/staff.docx", 2),
        ("The boiler is serviced in May.", "docs/note.md", None),
        ("Subject: Keys\n\nUnder the mat", "docs/a.eml", None),
    ]
    assert (len(opened), len(embedded), got.err) == (4, 6 + 4, "")


@pytest.mark.parametrize("words", [["--dry-run"], []])
def test_it_follows_changes(run, docs, embedded, words):
    ask = asking("boiler")
    source = f'{ask}%write docs/note.md "A boiler."\n{ask}%move docs/note.md docs/new/deep/b.md\n{ask}'
    assert [each[:2] for each in best(run(source, *words))] == [
        ("The boiler is serviced in May.", "docs/note.md"),
        ("A boiler.", "docs/note.md"),
        ("A boiler.", "docs/new/deep/b.md"),
    ]


def test_what_is_not_searched_is_named_once(run, docs, embedded):
    Path("docs/bad.pdf").write_text("x")
    Path("docs/sums.xlsx").write_text("x")
    Path("docs/loop").symlink_to(".")
    pdf("docs/half.pdf", lines("One"), lines("Two"))
    half = Path("docs/half.pdf")
    half.write_bytes(re.sub(rb"(?s)(\nstream\n).{8}", rb"\1########", half.read_bytes(), count=1))
    got = run(asking("dogs", "rent"))
    assert [page for _, _, page in best(got)] == [3, 1]
    for words in ("warning", "docs/bad.pdf is damaged", "docs/sums.xlsx", "Page 1 of docs/half.pdf"):
        assert got.err.count(words) == 1, got.err


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('bad.pdf "a"', "bad.pdf is damaged"),
        ('gone "a"', "does not exist"),
        ('empty "a"', "no text to search in ./empty"),
        ('docs " "', "question is empty"),
        ('docs "a" 0', "limit cannot be 0"),
        ('docs "a"', "limit of 50 characters"),
    ],
)
def test_errors(run, docs, embedded, monkeypatch, call, words):
    monkeypatch.setattr(library, "CHARACTERS", 50)
    Path("bad.pdf").write_text("x")
    Path("empty").mkdir()
    got = run(f"%print (%passages ./{call})")
    assert got.status == 1 and words in got.err and not embedded


def test_ctrl_c_stops_a_long_search(run, docs, monkeypatch):
    async def embed(self, texts):
        await anyio.sleep(0.2)
        signal.raise_signal(signal.SIGINT)
        await anyio.sleep(20)
        pytest.fail("It went on.")

    monkeypatch.setattr("ss.models.embedded.sentences.SentenceModel.embed", embed)
    assert run(asking("dogs")).status == 130


def test_cutting():
    sentence = "The tenant pays Mr. smith 1.5 times the rent if it is late. "
    parts = ["Rent\n\n" + (sentence * 2).strip(), "Pets\n\n" + (sentence * 2).strip()]
    assert [*cutting.passages("\n\n".join(parts))] == parts
    assert all(each.endswith("late.") for each in cutting.passages(sentence * 50))
    for text in (sentence * 50, "x" * 2000, "word " * 500, "猫です。" * 500, " \n"):
        found = [*cutting.passages(text)]
        assert "".join("".join(found).split()) == "".join(text.split())
        assert all(0 < len(each) <= cutting.LONGEST for each in found)


def test_cutting_keeps_a_table_in_line():
    rows = [f"{'Out':>90}{'In':>90}", *(f"{n:>{90 + n % 2 * 90}}" for n in range(300))]
    found = [*cutting.passages("\n".join(rows))]
    assert "\n".join(found).split("\n") == rows
    assert len(found) < 5


@pytest.mark.real_model
def test_by_meaning(run, docs):
    found = best(run(asking("Can I bring my puppy?", "How much vacation do I get?")))
    assert [each[1:] for each in found] == [("docs/lease.pdf", 3), ("docs/old/staff.docx", 2)]
