"""Drafts, and that no text can add a header to a mail."""

import email
import email.policy
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ss.formats.mail.addresses import one_line
from ss.formats.mail.draft import file_bytes

PIECES = [
    "\n",
    "\r\n",
    "\u2028",
    "\x85",
    "Bcc: x@example.org",
    "=?utf-8?q?=0ABcc:_x?=",
    '"',
    "\\",
    "é",
    " ",
    "a" * 99,
    ":",
]
TRICKS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(TRICKS, TRICKS, TRICKS)
@settings(max_examples=150)
def test_a_name_a_subject_or_a_files_name_stays_text(name, subject, file):
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    attachment = {"type": "file", "name": file, "mime_type": f"text/plain{file}", "data": "aGk="}
    mail = {"to": f'"{quoted}" <ann@example.com>', "subject": subject, "text": subject, "attachments": [attachment]}
    data = file_bytes(mail, Path)
    got = email.message_from_bytes(data, policy=email.policy.default)
    assert [key for key in got if not key.startswith("X-")] == ["Content-Type", "MIME-Version", "To", "Subject"]
    assert [each.addr_spec for each in got["to"].addresses] == ["ann@example.com"]
    assert got["subject"].strip() == one_line(subject)
    assert [len(part.keys()) for part in got.iter_parts()] == [3, 4]
    assert data.isascii() and max(map(len, data.splitlines())) < 998


def test_a_draft_opens_ready_to_send_and_reads_back(run):
    Path("bill.pdf").write_bytes(b"%PDF")
    mail = '{"to": "ann@example.com", "cc": "bo@example.com", "text": "£5", "attachments": ["bill.pdf"]}'
    outcome = run(f"%write out/reply.eml {mail}\n%print (%read out/reply.eml)")
    assert "Cc: bo@example.com" in outcome.out and "£5" in outcome.out and "bill.pdf" in outcome.out
    assert email.message_from_bytes(Path("out/reply.eml").read_bytes())["X-Unsent"] == "1"


def test_a_received_mail_is_saved_as_one(run):
    Path("a.eml").write_text(
        "From: Ann <ann@example.com>\nDate: Sat, 31 Jan 2026 09:30:00 +0100\nSubject: Tea\n\nHello"
    )
    assert run("%write b.eml (%read_mail a.eml)\n%print ((%read_mail a.eml) == (%read_mail b.eml))").out == "true\n"
    assert b"X-Unsent" not in Path("b.eml").read_bytes()


def test_a_draft_attaches_only_what_the_program_may_read(run, folder):
    (folder.parent / "private.txt").write_text("secret")
    outcome = run('%write a.eml {"subject": "Hi", "attachments": ["../private.txt"]}')
    assert outcome.status == 1 and "--allow-read" in outcome.err and not Path("a.eml").exists()
