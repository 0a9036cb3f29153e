"""%post to chats: waiting out a 429, the manual's messages, and addresses and keys that must stay secret."""

import json
import re
import signal
import sys
from pathlib import Path

import httpx2
import pytest
from support.paths import ROOT
from support.web_server import Site

from ss.host.config import data_home, parse_config
from ss.host.found_webhooks import FoundWebhooks
from ss.lang import limits
from ss.lang.diagnostics import Fatal
from ss.runtime import backoff
from ss.runtime.journal import database, held_addresses
from ss.stdlib.web.sites import Sites
from ss.stdlib.web.throttling import retry_after

LOCAL = "--allow-local"
TOKEN = "q7Zpx41Lm9Kd82hsT0"


@pytest.fixture
def site(folder):
    with Site() as site:
        yield site


def scripted(site, *replies, path="/chat"):
    """An address that gives each (status, headers) in turn, and then 200."""
    left = list(replies)

    def answer(handler):
        status, headers = left.pop(0) if left else (200, {})
        handler.reply(status, {"Content-Length": 0, **headers})

    return site.route(path, answer)


def bodies(site):
    return [body.decode() for _, body in site.posts]


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "3"}, b"rate_limited", 3),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:09 GMT", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, b"", 9),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:09 GMT"}, b"", 0),
        ({}, b'{"retry_after": 0.35}', 0.35),
        ({"Retry-After": "1500"}, b'{"retry_after": 1.5}', 1.5),
        ({}, b'{"parameters": {"retry_after": 7}}', 7),
        ({"Retry-After": "nan"}, b'{"retry_after": [1]}', None),
        ({"Retry-After": "soon"}, b"\xff", None),
    ],
)
def test_the_wait_that_is_asked_for(headers, body, seconds):
    assert retry_after(httpx2.Headers(headers), body) == seconds


def test_a_loop_of_posts_waits_and_goes_on(site, run, strusky, monkeypatch):
    monkeypatch.setattr(backoff, "_GUESSES", (0.01,))
    address = scripted(site, (200, {}), (429, {"Retry-After": 0}), (429, {}))
    got = run(f'for each $n in [1, 2, 3]:\n%post "{address}" $n\nend', LOCAL)
    assert (got.status, got.err.count("tries again"), bodies(site)) == (0, 2, [*"12223"])
    assert strusky("replay").status == 0


@pytest.mark.parametrize(("wait", "tries", "says"), [(301, 1, "wait of 301 s"), (0, 2, "2 times"), ("", 2, "2 times")])
def test_waiting_has_limits(site, run, strusky, monkeypatch, wait, tries, says):
    monkeypatch.setattr(backoff, "_GUESSES", (0.01,))
    monkeypatch.setattr(limits, "THROTTLED_TRIES", 2)
    got = run(f'%post "{scripted(site, *[(429, {"Retry-After": wait})] * tries)}" 1', LOCAL)
    assert (got.status, len(site.posts)) == (1, tries) and says in got.err and "did not accept" in got.err
    assert (strusky("resume").status, len(site.posts)) == (0, tries + 1)


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_run_that_ends_while_it_waits_is_resumed_unasked(site, spawn, strusky, how):
    if how == "ctrl-c" and sys.platform == "win32":
        pytest.skip("Windows cannot send one process a Ctrl-C.")
    address = scripted(site, (200, {}), (429, {"Retry-After": 250}))
    Path("main.ss").write_text(f'%post "{address}" 1\n%post "{address}" 2')
    process = spawn("main.ss", LOCAL)
    assert "waits 250 s" in process.stderr.readline()
    process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert (strusky("resume").status, bodies(site)) == (0, [*"122"])


def test_a_second_try_that_may_have_arrived_is_asked_about(site, run, strusky):
    assert run(f'%post "{scripted(site, (429, {"Retry-After": 0}), (502, {}))}" 1', LOCAL).status == 1
    assert "may or may not have acted" in strusky("resume").err and len(site.posts) == 2


def shown_by(service, message):
    """The text that a service would show for a message."""
    match service, message:
        case ("Slack", {"text": str(text)}) | ("Discord", {"content": str(text), "allowed_mentions": {"parse": []}}):
            return text
        case "Teams", {"type": "message", "attachments": [{"contentType": kind, "content": card}]}:
            assert (kind, card["type"]) == ("application/vnd.microsoft.card.adaptive", "AdaptiveCard")
            assert float(card["version"]) <= 1.5
            return "".join(each["text"] for each in card["body"] if each["type"] == "TextBlock")
    return None


@pytest.mark.parametrize(("at", "service", "status"), [(0, "Slack", 200), (1, "Discord", 204), (2, "Teams", 202)])
def test_the_manuals_messages(site, run, at, service, status):
    part = (ROOT / "docs/web.md").read_text(encoding="utf-8").partition("### Slack, Discord and Teams")[2]
    got = run(re.findall(r"(?s)```ss\n(.*?)```", part)[at], f"address={scripted(site, (status, {}))}", LOCAL)
    assert (got.status, got.err, site.requests[0][1]["Content-Type"]) == (0, "", "application/json")
    assert shown_by(service, json.loads(bodies(site)[0])) == "The report is ready."


def holders():
    """The stored files that hold the token. Undo's copy of a moved file is the user's own, and does not count."""
    files = (file for file in data_home().rglob("*") if file.is_file() and file.parent.suffix != ".copies")
    return [file for file in files if TOKEN.encode() in file.read_bytes()]


TWICE = '%post $address 1\n%post "$address" 2\n%print $address'


@pytest.mark.parametrize("path", [f"/hooks/{TOKEN}", f"/in/{TOKEN}"])
def test_an_address_from_the_command_line(site, run, strusky, path):
    address = scripted(site, (200, {}), (429, {"Retry-After": 999}), path=path)
    got = run(f"input $given\n$address = $given\n{TWICE}", f"given={address}", LOCAL)
    assert got.status == 1 and [file.suffix for file in holders()] == [".addresses"]
    assert sys.platform == "win32" or holders()[0].stat().st_mode & 0o777 == 0o600
    again = strusky("resume")
    assert (again.status, site.posts[2:]) == (0, [(path, b"2")])
    replay = strusky("replay")
    assert replay.status == 0 and TOKEN not in got.err + again.out + replay.out and not holders()


@pytest.mark.parametrize("words", [["undo"], ["runs", "--delete", "main.ss"]])
def test_it_goes_with_its_run(run, strusky, words):
    run('input $a\n%write a.txt 1\n%fail "no"', f"a=https://hooks.slack.com/services/{TOKEN}")
    assert holders() and strusky(*words).status == 0 and not holders()


def test_version_1_of_the_held_addresses_opens(folder):
    (path := database.journal_path("a").with_suffix(".addresses")).parent.mkdir(parents=True)
    path.write_bytes((ROOT / "tests/fixtures/addresses-v1.json").read_bytes())
    held_addresses.restore("a", found := FoundWebhooks())
    assert [*found.by_digest.values()] == ["hooks/fixture-0a1b2c3d4e"]


@pytest.mark.parametrize("is_typed", [True, False])
def test_one_that_has_left_its_file_is_asked_for(site, run, strusky, person, is_typed):
    Path("a.txt").write_text(address := scripted(site, (429, {"Retry-After": 999}), path=f"/hooks/{TOKEN}"))
    assert run(f"$address = %read a.txt\n{TWICE}", LOCAL).status == 1
    Path("a.txt").unlink()
    person.says += [f"{address}x", address]
    assert "address=..." in strusky("resume").err
    assert (strusky("resume", *[f"address={address}"] * is_typed).status, bodies(site)) == (0, [*"112"])


@pytest.mark.parametrize(
    ("name", "text", "source"),
    [
        ("a.txt", "{}\r\n", "$address = %trim (%read a.txt)"),
        ("a.txt", "{}", 'input $address as file = "a.txt"'),
        ("a.json", '{{"chat": "{}"}}', "$all = %from_json (%read a.json)\n$address = $all.chat"),
        ("a.csv", "who,chat\nAda,{}\n", "$rows = %read_table a.csv\n$address = $rows[0].chat"),
        ("a.csv", "chat;who\n{};Ada\n", '$rows = %read_table a.csv\n%move a.csv "done/"\n$address = $rows[0].chat'),
    ],
)
def test_an_address_from_a_file(site, run, strusky, name, text, source):
    path = f"/in/{TOKEN}" if name == "a.txt" else f"/hooks/{TOKEN}"
    Path(name).write_text(text.format(scripted(site, (200, {}), (429, {"Retry-After": 999}), path=path)))
    got = run(f"{source}\n{TWICE}", LOCAL)
    assert "wait of 999" in got.err and all(file.suffix == ".addresses" for file in holders()), got.err
    got = strusky("resume")
    assert (got.status, site.posts[2:]) == (0, [(path, b"2")]) and "has changed" not in got.err and not holders()


def test_a_table_of_addresses_and_an_ordinary_link(run, strusky):
    rows = "".join(f"https://hooks.slack.com/services/T01/B{number}/{TOKEN}\n" for number in range(6_000))
    Path("a.csv").write_text(f"chat\n{rows}")
    link = "https://example.com/d/1AbC9xQ72k"
    source = "input $link\n$rows = %read_table a.csv\n%print $link\n%wait 0\n%write b.csv $rows"
    assert run(source, f"link={link}").out == strusky("replay").out == f"{link}\n"
    assert not holders() and Path("b.csv").read_text(encoding="utf-8-sig") == f"chat\n{rows}"


@pytest.mark.parametrize(
    ("origin", "setting", "is_sent"),
    [
        ("http://a.test", f'headers = {{ X-Key = "{TOKEN}" }}', False),
        ("http://a.test:8443", f'headers = {{ Cookie = "{TOKEN}" }}\nallow_http = false', False),
        ("http://a.test", f'headers = {{ X-Key = "{TOKEN}" }}\nallow_http = true', True),
        ("http://a.test", 'headers = { Accept = "application/json" }', True),
        ("http://localhost:81", f'headers = {{ X-Key = "{TOKEN}" }}', True),
        ("https://a.test", f'headers = {{ X-Key = "{TOKEN}" }}', True),
    ],
)
def test_a_key_crosses_no_network_unencrypted(origin, setting, is_sent):
    sites = Sites(parse_config(f'[sites."{origin}"]\n{setting}', Path("c")))
    if is_sent:
        assert sites.headers_for(httpx2.URL(origin))
    else:
        with pytest.raises(Fatal, match="unencrypted"):
            sites.headers_for(httpx2.URL(origin))
