"""%send_mail, against a real SMTP server."""

import asyncio
import json
import threading
from pathlib import Path

import pytest
from support import mail_servers
from support.mail_servers import ADDRESS, PASSWORD, SmtpServer, set_up
from support.model_server import ModelServer

from ss.runtime.journal.runs import past_runs
from ss.stdlib.catalog import BUILTINS

LOOP = """for each $name in ["ann", "bob", "cy"]:
    %send_mail {"to": "${name}@example.com", "subject": "For $name", "text": "Dear $name,\\nPlease pay."}
end
%print "done"
"""
ONE = '%send_mail {"to": "ann@example.com", "subject": "Tea", "text": "Hello"}'


@pytest.fixture
def own(folder, monkeypatch):
    mail_servers.trust(folder, monkeypatch)
    return folder.parent / "config"


@pytest.fixture
def smtp(own):
    with SmtpServer() as server:
        set_up(own, smtp=server.place)
        yield server


def resume(strusky, *words):
    return strusky("resume", next(iter(past_runs())).id, *words)


@pytest.mark.parametrize("tls", ["starttls", "at once"])
def test_a_mail_arrives_whole(run, own, tls):
    Path("é bill.pdf").write_bytes(data := bytes(range(256)))
    mail = {"To": "Lee, Jo <jo@example.com>; zoë <z@example.com>", "bcc": ["boss@example.com"], "subject": "Café"}
    mail |= {"text": "£5\n.\nFrom me", "attachments": "é bill.pdf"}
    with SmtpServer(tls) as smtp:
        set_up(own, smtp=smtp.place)
        outcome = run(f"%send_mail {json.dumps(mail, ensure_ascii=False)}")
    assert outcome.status == 0, outcome.err
    [got], [attachment] = smtp.mails, smtp.mails[0].iter_attachments()
    assert smtp.recipients == [["jo@example.com", "z@example.com", "boss@example.com"]]
    assert (got["from"], got["subject"], got["bcc"], got["auto-submitted"]) == (ADDRESS, "Café", None, None)
    assert [each.display_name for each in got["to"].addresses] == ["Lee, Jo", "zoë"]
    assert got.get_body().get_content().splitlines() == ["£5", ".", "From me"] and got["date"] and got["message-id"]
    assert (attachment.get_filename(), attachment.get_content_type()) == ("é bill.pdf", "application/pdf")
    assert attachment.get_content() == data and smtp.logins == [PASSWORD]


def test_no_password_or_mail_passes_without_tls_or_to_an_untrusted_server(run, own, monkeypatch):
    with SmtpServer(None) as plain:
        set_up(own, smtp=plain.place)
        assert "offers no secure connection" in run(ONE).err
    monkeypatch.delenv("SSL_CERT_FILE")
    with SmtpServer() as unknown:
        set_up(own, smtp=unknown.place)
        assert "is not trusted" in run(ONE).err
    assert plain.logins + plain.mails + unknown.logins + unknown.mails == []


def test_after_a_wrong_password_it_resumes_unasked_and_no_password_is_kept(run, strusky, smtp, monkeypatch, folder):
    monkeypatch.setenv("MAIL_PASSWORD", "wrong-horse-1")
    outcome = run(f"try:\n{ONE}\non error:\n%print 1\nend")
    assert outcome.status == 1 and "The mail was not sent" in outcome.err and "app password" in outcome.err
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    assert resume(strusky).status == 0 and len(smtp.mails) == 1
    assert not any(b"-horse-" in each.read_bytes() for each in (folder.parent / "home").rglob("*") if each.is_file())


def test_a_password_outside_ascii_signs_in(run, own, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", "grün-und-blau")
    with SmtpServer(password="grün-und-blau") as smtp:
        set_up(own, smtp=smtp.place)
        assert run(ONE).status == 0 and len(smtp.mails) == 1


def test_one_refused_recipient_sends_to_nobody_and_the_next_mail_goes(run, smtp):
    both = ONE.replace("ann@example.com", "ann@example.com, gone@example.com")
    outcome = run(f"try:\n{both}\non error $error:\n%print $error.message\nend\n{ONE}")
    assert "was not sent" in outcome.out and "gone@example.com" in outcome.out, outcome.err
    assert smtp.recipients == [["ann@example.com"]]


def test_a_mail_that_may_have_gone_is_not_sent_again_in_silence(run, strusky, smtp):
    async def drop_the_second(server, envelope):
        if len(smtp.mails) == 2:
            server.transport.abort()

    smtp.on_data = drop_the_second
    assert "may have been sent" in run(LOOP).err
    assert "may or may not have acted" in resume(strusky).err and len(smtp.mails) == 2
    assert resume(strusky, "--unfinished", "skip").out == "done\n"
    assert [each["subject"] for each in smtp.mails] == ["For ann", "For bob", "For cy"]


def test_a_kill_while_sending_never_sends_twice(spawn, strusky, smtp):
    arrived = threading.Event()

    async def hold_the_second(server, envelope):
        if len(smtp.mails) == 2:
            arrived.set()
            await asyncio.sleep(60)

    smtp.on_data = hold_the_second
    Path("main.ss").write_text(LOOP)
    process = spawn("main.ss")
    assert arrived.wait(60)
    process.kill()
    process.wait()
    assert "may or may not have acted" in resume(strusky).err and len(smtp.mails) == 2
    assert resume(strusky, "--unfinished", "skip").status == 0
    assert strusky("replay", next(iter(past_runs())).id).out == "done\n"
    assert [each["subject"] for each in smtp.mails] == ["For ann", "For bob", "For cy"]


def test_a_person_is_asked_once_with_the_count_and_the_first(run, strusky, smtp, person):
    person.says = ["n"]
    assert "no mail was sent" in run(LOOP).err and not smtp.mails
    assert "about to send 3 mails" in person.asked[0]
    assert "To: ann@example.com\n  Subject: For ann\n  | Dear ann,\n  | Please pay.\nSend? [y/N]" in person.asked[0]
    person.says = ["y"]
    assert resume(strusky).out == "done\n" and len(smtp.mails) == 3 and len(person.asked) == 2
    assert run(LOOP, "--yes").status == 0 and len(person.asked) == 2


def test_the_question_shows_a_models_answer_and_the_preview_does_not_invent_it(run, strusky, smtp, own, person):
    source = LOOP.replace("    %send", '    $reply = infer "Chase $name"\n    %send').replace("Please pay.", "$reply")
    with ModelServer(lambda _: "Settle up.") as server:
        (own / "config.toml").write_text(server.config + "\n" + (own / "config.toml").read_text())
        person.says = ["y"]
        assert run(source).status == 0
    assert len(person.asked) == 1 and "send 3 mails" in person.asked[0] and "Settle up." in person.asked[0]
    shown = strusky("preview", "main.ss").out
    assert "To: cy@example.com" in shown and "| ‹not known yet›" in shown and "send 3 mails" in shown


def test_the_limit_holds_across_a_resume_and_stops_a_known_excess_before_the_first(run, strusky, smtp, own):
    set_up(own, smtp=smtp.place, limit=2)
    assert "A run may send 2 mails" in run(LOOP).err and not smtp.mails
    assert "It has sent 2" in run(LOOP, "--yes").err
    assert "It has sent 2" in resume(strusky).err and len(smtp.mails) == 2
    set_up(own, smtp=smtp.place, limit=3)
    assert resume(strusky).status == 0 and len(smtp.mails) == 3


def test_looking_shows_every_mail_and_needs_no_account(command, run):
    source = '%write a.txt "x"\n' + LOOP.replace('"text"', '"attachments": ["a.txt"], "text"')
    dry, preview = run(source, "--dry-run"), command("preview", source)
    assert (dry.status, dry.out, preview.status) == (0, "done\n", 0), dry.err + preview.out
    for name in ("ann", "bob", "cy"):
        assert all(f"To: {name}@example.com" in each and f"| Dear {name}," in each for each in (dry.err, preview.out))
    [line] = (each for each in json.loads(command("preview", source, "--json").out) if each["mails"])
    assert line["count"] == 3 and line["mails"][2]["attachments"] == "a.txt"
    audit = json.loads(command("audit", source, "--json").out)
    assert "@example.com" in audit["mail"][0]["detail"] and 'attaches ["a.txt"]' in audit["reads"][0]["detail"]
    refused = run(source)
    assert refused.status == 2 and "Mail is not set up" in refused.err and not Path("a.txt").exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"to": ""}, "nobody to go to"),
        ({"to": "n/a"}, "not a mail address"),
        ({"to": "ann@example.com\nBcc: x@example.com"}, "not a mail address"),
        ({"attachmnets": ["a.txt"]}, 'Did you mean "attachments"'),
        ({"attachments": ["absent.pdf"]}, "absent.pdf"),
        ({"attachments": ["../outside.txt"]}, "--allow-read"),
    ],
)
def test_a_bad_mail_is_refused_alike_by_a_run_a_dry_run_and_a_preview(run, command, smtp, folder, fields, cause):
    (folder.parent / "outside.txt").write_text("private")
    source = "%send_mail " + json.dumps({"to": "ann@example.com", "subject": "Tea"} | fields)
    for outcome in (run(source), run(source, "--dry-run"), command("preview", source, "--json")):
        assert outcome.status == 1 and cause in (outcome.err + outcome.out).replace('\\"', '"')
    assert not smtp.mails


def test_the_manuals_example(run, smtp):
    Path("a.pdf").write_bytes(b"%PDF")
    assert run(BUILTINS["send_mail"].wording.example).status == 0 and smtp.mails[0]["subject"] == "Tea"


def test_a_mail_cannot_claim_another_sender(run, smtp):
    assert "but the account is" in run(ONE.replace('"subject"', '"from": "boss@example.com", "subject"')).err


def test_a_folders_config_gets_the_password_only_by_agreement(run, own, folder):
    with SmtpServer() as smtp:
        set_up(folder, smtp=smtp.place)
        outcome = run(ONE, "--yes")
        assert outcome.status == 2 and "with your MAIL_PASSWORD" in outcome.err and not smtp.logins
        assert run(ONE, "--trust").status == 0 and len(smtp.mails) == 1


def test_a_kept_case_reports_a_changed_mail_and_sends_nothing(run, command, strusky, smtp):
    run(ONE)
    assert strusky("test", "main.ss", "--keep", "first").status == 0 and strusky("test", "main.ss").status == 0
    outcome = command("test", ONE.replace("Hello", "Goodbye"))
    assert outcome.status == 1 and "Goodbye" in outcome.out and len(smtp.mails) == 1


@pytest.mark.parametrize(
    "call",
    [
        '{"to": $row.email, "text": "Hi", "attachments": ["out/${row.name}.txt"]}',
        'to=$row.email text="Hi" attachments="out/${row.name}.txt"',
        '$row.email text="Hi" attachments=["out/${row.name}.txt"]',
        '"Hi" to=$row.email attachments="out/${row.name}.txt"',
    ],
)
def test_a_file_named_after_a_value_is_attached_however_the_mail_is_given(run, smtp, call):
    Path("rows.csv").write_text("name,email\nCole/Dunn LLP,ann@example.com\n")
    outcome = run(f'$row = %first (%read_table rows.csv)\n%write "out/${{row.name}}.txt" "x"\n%send_mail {call}')
    assert outcome.status == 0, outcome.err
    assert [each.get_filename() for each in smtp.mails[0].iter_attachments()] == ["Cole-Dunn LLP.txt"]
    assert smtp.recipients == [["ann@example.com"]] and smtp.mails[0].get_body().get_content().strip() == "Hi"
