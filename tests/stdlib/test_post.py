"""%post and [sites], against loopback sites."""

import json
import os
import threading
from pathlib import Path
from urllib.parse import quote

import httpx2
import pytest
from support.web_server import Site

from ss.host.config import data_home, parse_config, user_config
from ss.lang.diagnostics import Refused
from ss.stdlib.web import addresses, download
from ss.stdlib.web.sites import Sites

TOKEN = "q7Zp/x41+Lm=="
LOCAL = "--allow-local"
JSON = "application/json"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("HOOK", TOKEN)  # a name that does not give it away
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site(folder):
    with Site() as site:
        site.hook = site.page("/hook", '{"ok": true}', JSON)
        yield site


@pytest.fixture
def other():
    with Site() as site:
        site.hook = site.page("/hook", "elsewhere", "text/plain")
        yield site


def configure(origin, headers='Authorization = "Bearer ${HOOK}"', own=True):
    path = user_config() if own else Path("config.toml")
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'[sites."{origin}"]\nheaders = {{ {headers} }}\n')


def sent(site, name="Authorization"):
    return [headers[name] for _, headers in site.requests]


def test_what_is_sent(site, run):
    got = run(f'%print (%post "{site.hook}" {{"a": ["é", 1]}})\n%post "{site.hook}" "£5"', LOCAL)
    assert (got.status, got.out) == (0, '{"ok": true}\n')
    assert [body.decode() for _, body in site.posts] == ['{"a": ["é", 1]}', "£5"]
    assert sent(site, "Content-Type") == [JSON, "text/plain; charset=utf-8"]


@pytest.mark.parametrize(
    ("page", "value", "warns"),
    [
        (("", JSON, 204), "", False),
        (("", "text/html"), "", False),
        (("ok", JSON), "ok", True),
        (("[" * 500 + "]" * 500, JSON), "[" * 500 + "]" * 500, True),
        ((b"\x89PNG", "image/png"), None, True),
        (("x" * 2000, "text/plain"), None, True),
        (("cut", "text/plain", 200, {"Content-Length": 9, "Connection": "close"}), None, True),
    ],
    ids=["204", "empty", "not json", "deep", "picture", "large", "cut"],
)
def test_an_odd_reply_is_no_failure(site, run, monkeypatch, page, value, warns):
    monkeypatch.setattr(download, "BYTES", 1500)
    got = run(f'$r = %post "{site.page("/odd", *page)}" "x"\n%print [$r]', LOCAL)
    assert (got.status, json.loads(got.out), "accepted the data" in got.err) == (0, [value], warns)


@pytest.mark.parametrize(("status", "says"), [(400, "did not accept"), (503, "may have arrived")])
def test_a_bad_status_is_not_retried(site, run, status, says):
    got = run(f'%post "{site.page("/no", "no_text", "text/plain", status)}" "x"', LOCAL)
    assert (got.status, len(site.posts)) == (1, 1) and says in got.err and "no_text" in got.err


def test_an_error_says_whether_the_data_left(site, run, monkeypatch):
    assert "may have arrived" in run(f'%post "{site.route("/drop", hang_up)}" "x"', LOCAL).err
    assert "was not sent" in run(f'%post "{site.hook.replace("http", "https")}" "x"', LOCAL).err
    monkeypatch.setattr(download, "BYTES", 3)
    assert "was not sent" in run(f'%post "{site.hook}" "long"', LOCAL).err
    monkeypatch.setattr(download, "SECONDS", 0.5)
    assert "may have arrived" in run(f'%post "{site.route("/slow", lambda _: site.closing.wait())}" "x"', LOCAL).err
    assert [target for target, _ in site.posts] == ["/drop", "/slow"]


def hang_up(handler):
    handler.close_connection = True


@pytest.mark.parametrize("resolves", [True, False])
def test_a_local_site_needs_the_flag_even_in_the_users_config(site, run, monkeypatch, resolves):
    async def nothing(host):
        return []

    if not resolves:
        monkeypatch.setattr(addresses, "resolve", nothing)
    configure(site.url)
    err = run(f'%post "{site.hook}" "x"').err
    assert LOCAL in err and "was not sent" in err and not site.requests


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirects_of_a_post(site, other, run, status):
    configure(site.url)
    away = run(f'%post "{site.page("/away", status=status, headers={"Location": other.hook})}" "x"', LOCAL)
    assert (away.status, other.requests) == (1, []) and other.hook in away.err and "may have arrived" in away.err
    near = run(f'%post "{site.page("/near", status=status, headers={"Location": "/hook"})}" "x"', LOCAL)
    followed = [("/hook", b"x")] * (status > 303)
    assert (near.status, site.posts[2:]) == (0 if followed else 1, followed)
    assert sent(site) == [f"Bearer {TOKEN}"] * len(site.posts)


def test_a_post_waits_its_turn_and_is_not_reused(site, run, strusky):
    source = f'%fetch "{site.page("/gone", status=404)}"\n%post "{site.hook}" "x"'
    assert (run(source, LOCAL, "--jobs", 8).status, site.posts) == (1, [])
    run(f'for each $n in [1, 2, 3]:\n%post "{site.hook}" $n\nend', LOCAL, "--jobs", 8)
    assert strusky("main.ss", LOCAL, "--reuse").status == strusky("replay").status == 0
    assert [body for _, body in site.posts] == [b"1", b"2", b"3"] * 2


def test_a_dry_run_stops_at_a_post(site, other, run):
    configure(site.url, own=False)
    got = run(f'%print (%fetch "{other.hook}")\n%post "{site.hook}" "x"', LOCAL, "--dry-run")
    assert (got.out, site.requests) == ("elsewhere\n", []) and "dry run stops here" in got.err


def test_resume_after_a_kill(site, spawn, strusky):
    arrived = threading.Event()
    slow = site.route("/slow", lambda _: (arrived.set(), site.closing.wait()))
    Path("main.ss").write_text(f'%post "{site.hook}" "a"\n%post "{slow}" "b"\n%post "{site.hook}" "c"')
    process = spawn("main.ss", LOCAL)
    assert arrived.wait(60)
    process.kill()
    process.wait()
    assert "may or may not have acted" in strusky("resume").err and len(site.posts) == 2
    assert strusky("resume", "--unfinished", "skip").status == 0
    assert [body for _, body in site.posts] == [b"a", b"b", b"c"]


def test_headers_stay_with_their_origin(site, other, run):
    configure(site.url, 'X-Hook = "${HOOK}", Cookie = "a=b", User-Agent = "mine"')
    source = f'%fetch "{site.redirect("/away", other.hook)}"\n%links "{site.page("/page", "<p>a</p>")}"\n'
    source += f'%fetch "{site.url}@{other.hook.removeprefix("http://")}"'
    assert run(source, LOCAL).status == 0
    assert (sent(site, "X-Hook"), sent(site, "User-Agent")) == ([TOKEN] * 2, ["mine"] * 2)
    assert sent(other, "X-Hook") == sent(other, "Cookie") == [None] * 2
    assert all(each.startswith("Strusky") for each in sent(other, "User-Agent"))


def test_origins_are_compared_in_normal_form():
    keys = ["HTTPS://A.test:443/", "https://bücher.test", "http://[0:0::1]:81"]
    sites = Sites(parse_config("".join(f'[sites."{key}"]\nheaders = {{ A = "b" }}\n' for key in keys), Path("c")))
    same = ["https://a.test/x", "https://u@A.TEST:443", "https://xn--bcher-kva.test", "http://[::1]:81/"]
    others = ["http://a.test", "https://a.test:444", "https://b.a.test", "https://a.test.b.test", "https://aa.test"]
    others += ["https://a.test@b.test", "https://b.test/a.test", "https://bucher.test", "http://a.test:443"]
    assert [url for url in same + others if sites.headers_for(httpx2.URL(url))] == same


@pytest.mark.parametrize(("value", "says"), [(None, "not set"), ("", "empty"), ("a\r\nX: 1", "line break")])
def test_a_bad_variable_stops_only_a_run_that_uses_the_site(site, other, run, monkeypatch, value, says):
    configure(site.url)
    monkeypatch.delenv("HOOK") if value is None else monkeypatch.setenv("HOOK", value)
    got = run(f'%print (%fetch "{other.hook}")\ntry:\n%post "{site.hook}" "x"\non error:\n%print 1\nend', LOCAL)
    assert (got.status, got.out, site.requests) == (1, "elsewhere\n", [])
    assert "variable HOOK" in got.err and says in got.err and "was not sent" in got.err


@pytest.mark.parametrize(
    "header", ['Authorization = "Bearer ${HOOK}"', f'Authorization = "Bearer {TOKEN}"', f'X-Hook = "{TOKEN}"']
)
def test_an_echoed_token_never_becomes_a_value(site, run, header):
    configure(site.url, f'{header}, Accept = "{JSON}"')
    echo = json.dumps({TOKEN: [f"Bearer {TOKEN}", quote(TOKEN, safe=""), JSON]}).replace("/", "\\/")
    calls = [
        f'%post "{site.page("/a", echo, JSON)}" 1',
        f'%post "{site.page("/b", echo, JSON, 400)}" 1',
        f'%post "{site.page("/c", echo + "!", JSON)}" 1',
        f'%fetch "{site.page("/d", TOKEN.encode("utf-16"), "text/plain")}"',
        f'%links "{site.page("/e", f"<a href=/x?t={TOKEN}>a</a>")}"',
        f'%fetch "{site.page("/f", "x", "a/" + "b" * 88 + TOKEN)}"',
        f'%fetch "{site.redirect("/g", "/" + TOKEN)}"',
    ]
    keep = "try:\n$r = {}\non error $e:\n$r = $e.message\nend\n%append_to_file seen.txt [$r]\n%print $r\n"
    got = run("".join(map(keep.format, calls)), LOCAL)
    seen = Path("seen.txt").read_text()
    assert got.status == 0 and JSON in seen and all("********" in line for line in got.out.splitlines())
    stored = b"".join(file.read_bytes() for file in data_home().rglob("*") if file.is_file()).decode("latin-1")
    assert "q7zp" not in (seen + got.out + got.err + stored).lower()


def test_short_and_numeric_tokens_and_ordinary_values():
    text = '[sites."https://a.test"]\nheaders = { X-Key = "4711", X-Team = "analytics", Api-Version = "2022-06-28" }'
    reply = [4711, "is 4711", "147110", "analytics", "2022-06-28"]
    assert Sites(parse_config(text, Path("c"))).hidden(reply) == ["********", "is ********", *reply[2:]]


@pytest.mark.parametrize("value", ["Bearer opensesame", "${HOOK}", "Basic bWU6b3BlbnNlc2FtZTE="])
def test_a_token_that_is_a_plain_word(monkeypatch, value):
    monkeypatch.setenv("HOOK", "opensesame")
    sites = Sites(parse_config(f'[sites."https://a.test"]\nheaders = {{ X-Hook = "{value}" }}', Path("c")))
    assert "sesame" not in sites.hide("it is opensesame1")


@pytest.mark.parametrize(("call", "status"), [('%fetch "{}"', 403), ('%post "{}" 1', 401)])
def test_a_refused_login_hints_at_sites(site, run, call, status):
    assert f'[sites."{site.url}"]' in run(call.format(site.page("/no", status=status)), LOCAL).err


@pytest.mark.parametrize(
    ("key", "setting", "says", "line"),
    [
        *((f'"{key}"', "", "bare address", 2) for key in ["a.test", "https://a.test/hunter22", "https://*.test"]),
        *((f'"{key}"', "", "bare address", 2) for key in ["https://u:hunter22@a.test", "https://a.test:99999"]),
        ("https://a.test", "", "in straight quotes", 2),
        ('"https://a.test"', '[sites."https://A.test:443"]', "twice", 3),
        ('"https://a.test"', 'headers = "hunter22"', "names with their values", 3),
        ('"https://a.test"', 'Authorization = "hunter22"', "only headers", 3),
        ('"https://a.test"', 'headers = { A = "hunter22\\nB: c" }', "line break", 3),
        ('"https://a.test"', 'headers = { "A: hunter22" = "" }', "no header can have", 3),
        ('"https://a.test"', 'headers = { A = "Bearer $HOOK" }', "in braces", 3),
        ('"https://a.test"', 'headers = { A = "${MY-HOOK}" }', "in braces", 3),
        ('"http://a.test"', 'allow_http = "no"', "true or false", 3),
        ('"https://a.test"', "headers = { A = 1 }", "must be text", 3),
        ('"https://a.test"', 'headers = { Host = "b.test" }', "Strusky itself", 3),
    ],
)
def test_mistakes_under_sites(key, setting, says, line):
    with pytest.raises(Refused) as caught:
        parse_config(f"version = 1\n[sites.{key}]\n{setting}", Path("config.toml"))
    [found] = caught.value.diagnostics
    assert says in found.title + found.hint and "hunter22" not in repr(found) and found.span.line == line


def test_a_folders_site_is_asked_about(site, run, person):
    configure(site.url, own=False)
    person.says += ["n", "y"]
    assert (run(f'%post "{site.hook}" 1', LOCAL).status, site.requests) == (2, [])
    assert f"the site {site.url}, with your HOOK" in person.asked[0]
    assert (run(f'%post "{site.hook}" 1', LOCAL).status, sent(site)) == (0, [f"Bearer {TOKEN}"])


def test_with_nobody_there_a_folders_site_gets_no_key_that_belongs_elsewhere(site, other, run):
    configure(site.url, own=False)
    source = f'%fetch "{site.hook}"'
    assert "--trust" in run(source, LOCAL, "--dry-run").err and not site.requests
    assert "HOOK is not sent" in run(source, LOCAL).err and not site.requests
    configure(other.url)
    assert (run(source, LOCAL).status, len(site.requests)) == (1, 0)
    assert (run(source, LOCAL, "--trust").status, len(site.requests)) == (0, 1)


def test_looking_sends_nothing_and_the_audit_gives_only_names(site, command):
    configure(site.url, 'Authorization = "Bearer ${HOOK}", X-Team = "blue"', own=False)
    looks = [command(name, f'%post "{site.hook}" "x"') for name in ("check", "explain", "audit")]
    assert ([each.status for each in looks], site.requests) == ([0, 0, 0], [])
    out = looks[2].out
    assert f'%post "{site.hook}"' in out and f"{site.url} gets the headers Authorization, X-Team" in out
    assert TOKEN not in out and "blue" not in out
