"""%inbox and `trigger mail`, against a real Dovecot."""

import json
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest
from support import mail_servers
from support.mail_servers import PASSWORD, Dovecot, SmtpServer, letter, set_up
from support.paths import installed
from support.watched import lines, statuses, stop, until

from ss.stdlib.catalog import BUILTINS

pytestmark = pytest.mark.xdist_group("dovecot")
USERS = (f"user{number}" for number in count())
LOGS = "input $mail as json\ntrigger mail -> $mail\n%append_to_file log.txt $mail.subject\n"


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot(installed("dovecot", "/usr/sbin/dovecot")) as server:
        yield server


@pytest.fixture
def box(dovecot, folder, monkeypatch):
    """A client of a new, empty account, which the user's config names."""
    mail_servers.trust(folder, monkeypatch)
    client = dovecot.client(user := next(USERS))
    client.user, client.settings = user, {"imap": f"127.0.0.1:{dovecot.port}", "user": user}
    set_up(folder.parent / "config", **client.settings)
    yield client
    client.shutdown()


def subjects(run, arguments=""):
    outcome = run(f'%print (%column (%inbox {arguments}) "subject")')
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def watching(spawn):
    watcher = spawn("watch", "main.ss")
    assert "for each new mail" in watcher.stderr.readline()
    return watcher


def test_mails_come_as_a_file_gives_them_and_stay_unread(run, box, dovecot, folder):
    Path("a.txt").write_text("attached")
    run('%write a.eml {"from": "Zoë <z@example.com>", "subject": "Café", "text": "£5", "attachments": ["a.txt"]}')
    box.append("INBOX", Path("a.eml").read_bytes())
    set_up(folder.parent / "config", **box.settings | {"imap": f"127.0.0.1:{dovecot.starttls_port}"})
    assert run("%print ((%inbox) == [(%read_mail a.eml)])").out == "true\n"
    box.select_folder("INBOX")
    assert box.search("UNSEEN") == [1]


def test_unread_since_and_folders(run, box):
    box.append("INBOX", letter("new"), msg_time=datetime(2026, 3, 2, 12, tzinfo=UTC))
    box.append("INBOX", letter("old"), ["\\Seen"], datetime(2026, 1, 2, 12, tzinfo=UTC))
    box.append("INBOX", letter("binned"), ["\\Deleted"])
    box.create_folder("Work.Entwürfe")
    box.append("Work.Entwürfe", letter("filed"))
    assert subjects(run) == ["old", "new"]
    assert subjects(run, "unread=true") == subjects(run, 'since="2 March 2026"') == ["new"]
    assert run(BUILTINS["inbox"].wording.example).out == '["new"]\n'
    assert subjects(run, '"entwürfe"') == subjects(run, '"Work/Entwürfe"') == ["filed"]
    assert "has no folder" in run('%print (%inbox "x\\nA1 DELETE Work")').err


def test_a_damaged_mail_is_marked_and_hides_no_other(run, box):
    box.append("INBOX", letter("broken", "no parts", "Content-Type: multipart/mixed; boundary=x\r\n"))
    box.append("INBOX", letter("whole"))
    outcome = run('%print (%column (%inbox) "text")')
    assert json.loads(outcome.out)[1] == "Hello" and "[This mail was not read." in outcome.out
    assert 'The mail "broken"' in outcome.err


def test_too_many_mails_are_refused_and_not_cut(run, box, monkeypatch):
    monkeypatch.setattr("ss.lang.limits.INBOX_MAILS", 1)
    box.multiappend("INBOX", [letter("a"), letter("b")])
    assert "2 mails fit" in run("%print (%inbox)").err


def test_a_wrong_password_stops_a_run_and_a_watcher(run, command, box, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", "wrong-horse-1")
    for outcome in (run("%print (%inbox)"), command("watch", LOGS)):
        assert outcome.status and f"did not let {box.user} sign in" in outcome.err and "horse" not in outcome.err


def test_each_new_mail_runs_once_across_a_kill_and_a_renumbering(spawn, box, dovecot, folder):
    Path("main.ss").write_text(LOGS)
    box.append("INBOX", letter("before"), msg_time=datetime(2026, 1, 1, tzinfo=UTC))
    watcher = watching(spawn)
    box.append("INBOX", letter("first"), msg_time=datetime(2026, 1, 2, tzinfo=UTC))
    until(lambda: lines("log.txt"))
    watcher.kill()
    watcher.wait()
    for name in ("dovecot-uidlist", "dovecot.index.log", "dovecot.index.cache", "dovecot.list.index.log"):
        (dovecot.home / "mail" / box.user / name).unlink(missing_ok=True)
    with dovecot.client(box.user) as anew:
        anew.append("INBOX", letter("second"))
    watcher = watching(spawn)
    until(lambda: statuses() == ["done", "done"])
    stop(watcher)
    assert lines("log.txt") == ["first", "second"]
    assert not any(PASSWORD.encode() in each.read_bytes() for each in folder.parent.rglob("*") if each.is_file())


def test_a_program_does_not_answer_its_own_answer(spawn, box, folder):
    Path("main.ss").write_text(LOGS + '%send_mail {"to": $mail.from, "subject": "Re: $mail.subject"}')
    with SmtpServer() as smtp:
        set_up(folder.parent / "config", **box.settings | {"smtp": smtp.place})
        watcher = watching(spawn)
        box.append("INBOX", letter("first"))
        until(lambda: smtp.mails)
        box.multiappend("INBOX", [smtp.mails[0].as_bytes(), letter("second")])
        until(lambda: len(smtp.mails) == 2)
        assert "is not taken" in stop(watcher)[1] and lines("log.txt") == ["first", "second"]
