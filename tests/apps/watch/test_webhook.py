"""What services send to a webhook: forms, headers, handshakes and events that come again."""

import json
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx2
import pytest
from support.watched import lines, statuses, stop, until

from ss.apps.watch.store import Store
from ss.apps.watch.webhook import Hook
from ss.host.config import data_home
from ss.lang import limits
from ss.lang import opcodes as op

FORM = {"content-type": "application/x-www-form-urlencoded"}
SECRET = "q7Zpx41Lm9Kd82hs"


@pytest.fixture
def hook(folder):
    with closing(Store(Path("main.ss"))) as store:
        trigger = op.Trigger(on="webhook", into="event", headers="headers")
        yield Hook(SimpleNamespace(path=Path("main.ss"), store=store, triggers=[trigger], wake=lambda: None), False)


def stored(hook, column="value"):
    return [json.loads(text) for [text] in hook.watched.store.execute(f"SELECT {column} FROM events ORDER BY id")]


@pytest.mark.parametrize(
    ("body", "value"),
    [
        (b"name=Zo%C3%AB+B&zip=007&note=", {"name": "Zoë B", "zip": "007", "note": ""}),
        ("name=Zoë;x&".encode(), {"name": "Zoë;x"}),
        (b"a=1&a=2&tags%5B%5D=x", {"a": ["1", "2"], "tags[]": ["x"]}),
        (b"charset=windows-1252&name=Zo%EB", {"charset": "windows-1252", "name": "Zoë"}),
        (b'{"a": "b=c&d+e%20"}', {"a": "b=c&d+e%20"}),
        (b'"a=b"', "a=b"),
        (urlencode({"payload": '{"a": "b&c"}'}).encode(), {"a": "b&c"}),
        (b"payload=12", {"payload": "12"}),
        (b"payload=%7B%7D&b=1", {"payload": "{}", "b": "1"}),
    ],
)
def test_a_form_is_a_record_and_json_stays_json(hook, body, value):
    assert (hook.accept(body, FORM).status_code, stored(hook)) == (202, [value])


@pytest.mark.parametrize("body", [b'{"a": "b=c"', b"'{a:b=c}'", b"hello", b"a=%EB", b"payload=%7B", b"a=1&" * 10_001])
def test_what_is_neither_is_refused(hook, body):
    assert (hook.accept(body, FORM).status_code, stored(hook)) == (400, [])


def test_a_form_with_files(hook):
    files = {"list": ("é.csv", "a,é\r\n".encode()), "logo": ("a.png", b"\x89PNG\0"), "none": ("", b"")}
    request = httpx2.Request("POST", "http://a.test", data={"name": "Zoë", "tag": ["a", ""]}, files=files)
    body = request.read().replace(b'name="none"', b'name="none"; filename=""')
    assert [hook.accept(each, request.headers).status_code for each in (body[:-30], body)] == [400, 202]
    assert hook.accept(body, {"content-type": "multipart/form-data"}).status_code == 400
    assert stored(hook) == [
        {
            "name": "Zoë",
            "tag": ["a", ""],
            "list": {"name": "é.csv", "size": 6, "text": "a,é\r\n"},
            "logo": {"name": "a.png", "size": 5, "text": None, "base64": "iVBORwA="},
            "none": None,
        }
    ]


def test_credentials_are_hidden_and_other_headers_kept(hook):
    names = ["authorization", "proxy-authorization", "cookie", "x-api-key", "x-gitlab-token", "x-hub-signature-256"]
    secret = dict.fromkeys([*names, "x-shopify-hmac-sha256", "x-hook-secret"], "sesame")
    secret |= {"x-mine": SECRET, "x-other": "Bearer sesame", "x-original-uri": f"/hook/{hook.token}"}
    plain = {
        "x-github-event": "pull_request_review",
        "x-event-key": "repo:push",
        "user-agent": "GitHub-Hookshot/0f3a9b1",
    }
    plain |= {"x-request-id": "72d3162e-cc78-11e3", "idempotency-key": SECRET[::-1], "x-team": "Sales"}
    hook.accept(b"1", secret | plain)
    shown = dict.fromkeys(secret, "********") | plain
    assert stored(hook, "extras") == [{"headers": {name.replace("-", "_"): text for name, text in shown.items()}}]


def test_slack(hook):
    reply = hook.accept(b'{"type": "url_verification", "token": "t", "challenge": "3eZb"}')
    assert (reply.status_code, json.loads(reply.body)) == (200, {"challenge": "3eZb"})
    assert (hook.accept(b"ssl_check=1&token=t", FORM).status_code, stored(hook)) == (200, [])
    event = b'{"type": "event_callback", "event_id": "Ev1"}'
    button = urlencode({"payload": '{"type": "block_actions", "trigger_id": "1.2"}'}).encode()
    replies = [hook.accept(body, FORM) for body in (event, event, b"command=%2Fa&response_url=b", button)]
    assert {(each.status_code, each.body) for each in replies} == {(200, b"")} and len(stored(hook)) == 3
    assert hook.accept(b'{"challenge": "run 5 km"}').status_code == 202


def test_only_a_known_id_makes_a_duplicate_and_only_for_a_while(hook, monkeypatch):
    def twice(body, **headers):
        return [
            hook.accept(body, {name.replace("_", "-"): text for name, text in headers.items()}).status_code
            for _ in "12"
        ]

    assert twice(b"1", x_github_delivery="a") == twice(b"1", idempotency_key="a") == [202, 200]
    assert twice(b'{"object": "event", "id": "evt_1"}') == [202, 200]
    assert twice(b'{"id": 1, "event_id": 1}') == twice(b"1", idempotency_key="") == [202, 202]
    later = time.time() + limits.WEBHOOK_ID_DAYS * 86_400 + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert twice(b"1", x_github_delivery="a") == [202, 200]
    assert hook.watched.store.execute("SELECT count(*) FROM deliveries") == [(1,)]


def test_an_event_that_was_refused_is_taken_when_it_comes_again(hook, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "WEBHOOK_BACKLOG", 0)
        assert hook.accept(b"1", {"webhook-id": "a"}).status_code == 429
    assert hook.accept(b"1", {"webhook-id": "a"}).status_code == 202


HEADED = "input $event as json\ninput $headers as json\ntrigger webhook -> $event, $headers\n"


def test_github_across_a_kill(spawn):
    Path("main.ss").write_text(f'{HEADED}%append_to_file log.txt "$headers.x_github_event $event.ref"')

    def deliver(number):
        headers = {"X-GitHub-Event": "push", "X-GitHub-Delivery": number, "Cookie": SECRET, "Authorization": SECRET}
        data = {"payload": json.dumps({"ref": number})}
        return httpx2.post(address, data=data, headers=headers, trust_env=False).status_code

    address = (watcher := spawn("watch", "main.ss")).stdout.readline().strip()
    assert deliver("1") == 202
    watcher.kill()
    watcher.communicate()
    address = (watcher := spawn("watch", "main.ss")).stdout.readline().strip()
    assert (deliver("1"), deliver("2")) == (200, 202)
    until(lambda: statuses() == ["done"] * 2)
    assert "no second run" in stop(watcher)[1] and lines("log.txt") == ["push 1", "push 2"]
    assert not any(SECRET.encode() in file.read_bytes() for file in data_home().rglob("*") if file.is_file())


def test_the_second_input_is_checked_explained_and_formatted(command):
    assert "its headers in" in command("explain", HEADED).out
    assert command("fmt", HEADED.replace(", ", ",")).status == 0 and Path("main.ss").read_text() == HEADED
    wrong = {
        "webhook": "mail",
        ", $headers": ", $event",
        "input $headers as json\n": "",
        "$headers as json": "$headers as file",
    }
    assert [command("check", HEADED.replace(*pair)).status for pair in wrong.items()] == [2] * 4
