import gzip
import json
import os
import threading
from urllib.parse import parse_qs, urlsplit

import anyio
import ddgs
import pytest
from ddgs.exceptions import DDGSException, RatelimitException, TimeoutException
from support.web_server import Site

from ss.lang.diagnostics import Problem
from ss.stdlib.web import addresses, download, search
from ss.stdlib.web.client import Web

pytestmark = pytest.mark.filterwarnings("ignore:SOCKS support in urllib3")


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(ddgs, "DDGS", None)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Site() as site:
        yield site


def using(work, allow_local=True, searxng_url=None):
    async def main():
        web = Web(allow_local=allow_local, searxng_url=searxng_url)
        try:
            return await work(web)
        finally:
            await web.aclose()

    return anyio.run(main)


def fetch(url, **options):
    return using(lambda web: web.fetch(url), **options)


def find(query, limit=5, searxng_url=None):
    return using(lambda web: web.search(query, limit), False, searxng_url)


def error(call, *arguments, **options):
    with pytest.raises(Problem) as caught:
        call(*arguments, **options)
    assert caught.value.diagnostic.hint
    return str(caught.value)


def test_a_page_gives_its_main_text(site):
    lines = [f"On day {day} the tide rose higher than the harbour master had expected it to." for day in range(8)]
    article = "".join(f"<p>{line}</p>" for line in lines)
    html = f"<html><body><nav><a href=/>Home</a></nav><article>{article}</article><footer>Legal</footer></body></html>"
    assert fetch(site.page("/", html)) == "\n".join(lines)


@pytest.mark.parametrize("html", ["Open", "<p>Open</p>", "<html><body><script>x()</script><b>Open</b></body></html>"])
def test_a_short_page_gives_its_visible_text(site, html):
    assert fetch(site.page("/", html)) == "Open"


@pytest.mark.parametrize("rest", ["", "The tide rose higher than the harbour master had expected it to. " * 8])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>3</sup> of H<sub>2</sub>O, 10<sup>-6</sup>", "10³ of H₂O, 10⁻⁶"),
        ("2<sup>n</sup> or 2<sup><i>n</i>+1</sup>", "2^n or 2^(n+1)"),
        ("The 1<sup>st</sup> one<sup>[2]</sup>", "The 1st one[2]"),
        ("Now <s>$10</s> $5", "Now ~~$10~~ $5"),
        ("We are <b>open</b> to<i>day</i>, <b><a href=/>come</a></b>.", "We are open today, come."),
    ],
)
def test_markup_inside_a_sentence(site, html, text, rest):
    assert text in fetch(site.page("/", f"<p>{html}</p><p>{rest}</p>")).split("\n")


def test_a_short_page_keeps_its_lines(site):
    html = "<h1>Shop</h1><div>We are <b>open</b>.</div><ul><li>Tea, <span>hot</span></li><li>Buns</li></ul>"
    assert fetch(site.page("/", html)) == "Shop\nWe are open.\nTea, hot\nBuns"


@pytest.mark.parametrize(
    ("body", "kind", "value"),
    [
        ('{"a": [1.0, "é"]}', "application/json", {"a": [1, "é"]}),
        ("\ufeff[null]", "application/ld+json", [None]),
        ("a,b\r\n1,2\r\n", "text/csv", "a,b\r\n1,2\r\n"),
        ("<a> b </a>", "application/rss+xml", "<a> b </a>"),
        ("", "text/plain", ""),
        (b"caf\xe9 au lait", "text/plain; charset=utf-8", "caf\ufffd au lait"),
        (b"caf\xe9 au lait", "text/plain", "café au lait"),
        ("é", "text/plain; charset=odd", "é"),
        ("±§ → ✓ 😀 €", "text/plain", "±§ → ✓ 😀 €"),
        ("café".encode("latin-1"), "text/plain; charset=ISO-8859-1", "café"),
        ("<p>Привет</p>".encode("cp1251"), "text/html; charset=windows-1251", "Привет"),
        ('<html><meta charset="koi8-r"><body><p>Привет</p></body></html>'.encode("koi8-r"), "text/html", "Привет"),
        ("\ufeffcafé".encode("utf-16le"), "text/plain; charset=utf-8", "café"),
        # As in a browser, these two labels mean the larger encodings that sites really use.
        ("“€5”".encode("cp1252"), "text/plain; charset=ISO-8859-1", "“€5”"),
        ("朱镕基".encode("gbk"), "text/plain; charset=gb2312", "朱镕基"),
    ],
)
def test_values(site, body, kind, value):
    assert fetch(site.page("/", body, kind)) == value


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ({"body": "<html><body><script>draw()</script></body></html>"}, "has no text"),
        ({"body": ""}, "has no text"),
        ({"body": "{", "content_type": "application/json"}, "says it is JSON"),
        ({"body": b"%PDF", "content_type": "application/pdf"}, "type application/pdf"),
        ({"status": 404}, "was not found (status 404 Not Found)"),
        ({"status": 429}, "too many requests"),
        ({"status": 503}, "problem on its server"),
        ({"body": "abc", "headers": {"Content-Length": 9, "Connection": "close"}}, "cut off"),
        ({"body": "abc", "headers": {"Content-Encoding": "gzip"}}, "damaged"),
        ({"status": 302, "headers": {"Location": "/"}}, "redirects more than 10 times"),
        ({"status": 302, "headers": {"Location": "ftp://127.0.0.1/"}}, "Only addresses"),
    ],
)
def test_failures_name_the_cause_and_no_credentials(site, page, words):
    message = error(fetch, site.page("/", **page).replace("://", "://ann:secret@") + "?key=secret")
    assert words in message
    assert "secret" not in message


def test_a_bare_host_means_https():
    assert str(addresses.parse(" example.com/a ")) == "https://example.com/a"
    assert str(addresses.parse("example.com:8443")) == "https://example.com:8443"


@pytest.mark.parametrize("text", ["", "file:///a", "./a.txt", "two words", "http://a:secret/b@c", "http://a:99999"])
def test_bad_addresses(text):
    assert "secret" not in error(addresses.parse, text)


def test_connection_failures():
    with Site() as site:
        assert "secure connection" in error(fetch, site.url.replace("http", "https"))
    assert "Could not connect" in error(fetch, site.url)


def test_download_follows_redirects(site):
    end = site.page("/end", b"\x00\x01", "Image/PNG; charset=utf-8")
    got = using(lambda web: web.download(site.redirect("/", "/end")))
    assert got == download.Download(end, "image/png", b"\x00\x01", "utf-8")


def test_the_size_cap_counts_unpacked_bytes(site):
    url = site.page("/", gzip.compress(bytes(1_000_000)) * 2_000, headers={"Content-Encoding": "gzip"})
    assert "limit of 20 MB" in error(fetch, url)


def test_the_deadline_stops_a_slow_drip(site, monkeypatch):
    monkeypatch.setattr(download, "SECONDS", 0.1)
    assert "within 0.1 seconds" in error(fetch, site.drip("/"))


def test_calls_run_at_once_and_can_be_cancelled(site):
    got = {}

    async def work(web):
        async def one(n):
            got[n] = await web.fetch(site.page(f"/{n}", f"<p>Page {n}</p>"))

        async with anyio.create_task_group() as outer:
            outer.start_soon(web.fetch, site.drip("/slow"))
            async with anyio.create_task_group() as inner:
                for n in range(12):
                    inner.start_soon(one, n)
            outer.cancel_scope.cancel()

    using(work)
    assert got == {n: f"Page {n}" for n in range(12)}


def test_which_addresses_are_public():
    public = ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
    local = ["127.0.0.1", "10.0.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::", "::1"]
    local += ["fe80::1%1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]
    assert list(filter(addresses.is_public, public + local)) == public


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_local_addresses_are_refused(site, host):
    assert "--allow-local" in error(fetch, f"http://{host}:{site.server_port}/", allow_local=False)
    assert site.requests == []


def test_a_redirect_to_a_local_address_is_refused(site, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: not site.requests)
    assert "--allow-local" in error(fetch, site.redirect("/", site.page("/inside", "x")), allow_local=False)
    assert [target for target, _ in site.requests] == ["/"]


def test_the_address_connected_to_decides(site, monkeypatch):
    async def resolve(host):
        return []

    monkeypatch.setattr(addresses, "resolve", resolve)
    assert "--allow-local" in error(fetch, site.page("/", "x"), allow_local=False)
    assert site.requests == []


def test_a_local_proxy_is_used_but_opens_no_local_address(site, monkeypatch):
    async def resolve(host):
        return [host] if host == "127.0.0.1" else []

    monkeypatch.setattr(addresses, "resolve", resolve)
    monkeypatch.setenv("HTTP_PROXY", site.url)
    local = site.page("/", "Proxied")
    assert fetch("http://site.invalid/", allow_local=False) == "Proxied"
    assert "--allow-local" in error(fetch, local, allow_local=False)
    assert [target for target, _ in site.requests] == ["http://site.invalid/"]


@pytest.mark.parametrize(("name", "value"), [("SSL_CERT_FILE", "missing.pem"), ("HTTP_PROXY", "odd://127.0.0.1")])
def test_bad_settings_are_named(site, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert name in error(fetch, site.url)


def test_searxng(site):
    hits = [{"title": "A", "url": "a", "content": "About a"}, {"title": "B", "url": "b"}, {"url": "c"}]
    site.page("/sx/search", json.dumps({"results": hits}), "application/json")
    assert find("é & format=csv #1", 2, site.url + "/sx/") == [
        {"title": "A", "url": "a", "text": "About a"},
        {"title": "B", "url": "b", "text": ""},
    ]
    assert parse_qs(urlsplit(site.requests[0][0]).query) == {"q": ["é & format=csv #1"], "format": ["json"]}
    assert find("x", 5, site.page("/search", '{"results": []}')) == []


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ({"status": 403}, "settings.yml"),
        ({"status": 429}, "too many requests"),
        ({"body": "<p>Hello</p>"}, "did not answer with search results"),
        ({"body": '{"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}'}, "bing: CAPTCHA"),
    ],
)
def test_searxng_failures(site, page, words):
    assert words in error(find, "x", 5, site.page("/search", **page))


def fake_ddgs(monkeypatch, *answers):
    asked = []

    class Fake:
        def text(self, query, max_results):
            asked.append((query, max_results))
            answer = answers[len(asked) - 1]
            if isinstance(answer, Exception):
                raise answer
            return answer() if callable(answer) else answer

    monkeypatch.setattr(ddgs, "DDGS", Fake)
    return asked


HIT = {"title": "Tides", "href": "https://example.com/", "body": "Twice a day"}
NOTHING = DDGSException("No results found.")


def test_ddgs(monkeypatch):
    asked = fake_ddgs(monkeypatch, [HIT], NOTHING, [HIT] * 3)
    assert find("$x %read", 2) == [{"title": "Tides", "url": "https://example.com/", "text": "Twice a day"}]
    assert asked == [("$x %read", 2)]
    assert find("qzx") == []


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (RatelimitException(), "too many searches"),
        (TimeoutException(), "too long"),
        (DDGSException("bad proxy http://ann:secret@proxy"), "bad proxy http://proxy"),
        (NOTHING, "giving no results"),
    ],
)
def test_ddgs_failures(monkeypatch, answer, words):
    fake_ddgs(monkeypatch, answer, answer)
    assert words in error(find, "tides")


def test_a_stuck_search_is_left_behind(monkeypatch):
    release = threading.Event()
    fake_ddgs(monkeypatch, lambda: release.wait() and [HIT])
    monkeypatch.setattr(search, "SECONDS", 0.05)
    assert "did not finish" in error(find, "tides")
    release.set()


def test_bad_searches():
    assert "nothing to search for" in error(find, " ")
    assert "2,000 characters" in error(find, "x" * 2001)
    assert "1 or more" in error(find, "tides", 0)


def test_encyclopedias_alone_are_no_proof_of_a_search(monkeypatch):
    hit = HIT | {"href": "https://en.wikipedia.org/wiki/Tide"}
    fake_ddgs(monkeypatch, [hit], [hit], [hit], [hit, HIT, HIT])
    assert "giving no results" in error(find, "tides")
    assert [each["url"] for each in find("tides")] == [hit["href"]]


def test_loopback_skips_the_proxy(site, monkeypatch):
    with Site() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert fetch(site.page("/", "Direct")) == "Direct"
    assert proxy.requests == []


@pytest.mark.parametrize("rest", ["", "The tide rose higher than the harbour master had expected it to. " * 8])
@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<div><ul><li><a href=/n>Northby</a></li><li><a href=/s>Southby</a></li></ul></div>", "Northby; Southby"),
        ("<p>1</p>250<br>10<sup>3</sup>", "1; 250; 10³"),
        ("<dl><dt>Tea</dt><dd>3</dd></dl>", "Tea: 3"),
        ("<table><tr><td>1</td><td>2</td></tr></table>", "[1 ¦ 2]"),
    ],
)
def test_table_cells(site, cell, text, rest):
    rows = f"<tr><td rowspan=2>A</td><td>{cell}</td><td>7</td></tr><tr><td colspan=2>8</td></tr>"
    got = fetch(site.page("/", f"<article><table>{rows}</table><p>{rest}</p></article>"))
    assert [line.strip() for line in got.split("\n")[:2]] == [f"| A | {text} | 7 |", "| A | 8 |  |"]


@pytest.mark.parametrize(
    ("odd", "text"),
    [
        (b"<description>News</description><media:description type='plain'>Photo</media:description>", "News"),
        (b"<media:description>Photo</media:description><description>News</description>", "News"),
        (b"<media:group><media:description>Video</media:description></media:group>", "Video"),
        (b"<description>caf\xe9 x</description>", "caf\ufffd x"),
        (b"<description>&#55357;&#56832; &#99999999;</description>", "😀 \ufffd"),
        (b"<pubDate>0000-00-00T00:00:00Z</pubDate><link>http://[x</link>", ""),
    ],
)
def test_an_odd_entry(site, odd, text):
    start = (
        '<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel><item><title>é</title></item><item>'
    )
    url = site.page("/", start.encode() + odd + b"</item></channel></rss>", "application/rss+xml; charset=utf-8")
    first, second = using(lambda web: web.feed(url))
    assert (first["title"], second["text"]) == ("é", text)
