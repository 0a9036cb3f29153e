import json

import pytest
from support.web_server import Site

RSS = """<rss version="2.0"><channel><title>News</title>
<item><guid isPermaLink="false">n1</guid><title>Fish &amp; chips</title><link>/fish</link>
<description>&lt;p&gt;One&lt;/p&gt;&lt;p&gt;Bodø&lt;/p&gt;</description>
<pubDate>Mon, 02 Mar 2026 08:00:00 GMT</pubDate></item>
<item><title>Bare</title></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:a:1</id><title>a &lt; b</title>
<link href="a"/><updated>2026-03-04T10:00:00Z</updated><summary>Short</summary><content>Long</content></entry></feed>"""


@pytest.fixture
def site():
    with Site() as site:
        yield site


def value(run, tool, url):
    got = run(f'%print (%{tool} "{url}")', "--allow-local")
    assert got.status == 0, got.err
    return json.loads(got.out)


def test_links_are_absolute_after_a_redirect_and_hold_no_login(site, run):
    html = '<a href="b?x=1&amp;y=2"> B<b>ig</b>\n one</a> no <a href="#top">Top</a><a href="mailto:a@a.test">Mail</a>'
    site.page("/news/a", html + '<a href="/c"><img alt="Sea"><a href="http://[">Broken</a><a name="x">No</a>')
    url = site.redirect("/old", "/news/a").replace("//", "//me:secret@")
    assert value(run, "links", url) == [
        {"text": "Big one", "url": f"{site.url}/news/b?x=1&y=2"},
        {"text": "Sea", "url": f"{site.url}/c"},
    ]


def test_raised_and_struck_text_keeps_its_meaning(site, run):
    url = site.page("/", '<a href="a">10<sup><b>3</b></sup> m of H<sub>2</sub>O, <s>$9</s> $5</a>')
    assert value(run, "links", url)[0]["text"] == "10³ m of H₂O, ~~$9~~ $5"


def test_a_base_is_followed(site, run):
    url = site.page("/", '<base href="/deep/"><a href="a">A</a>')
    assert value(run, "links", url) == [{"text": "A", "url": f"{site.url}/deep/a"}]


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1", "utf-16"])
def test_rss(site, run, encoding):
    body = f'<?xml version="1.0" encoding="{encoding}"?>{RSS}'.encode(encoding)
    assert value(run, "feed", site.page("/rss", body, "text/xml")) == [
        {"id": "n1", "title": "Fish & chips", "url": f"{site.url}/fish", "text": "One Bodø", "date": "2026-03-02"},
        {"id": "Bare", "title": "Bare", "url": None, "text": "", "date": None},
    ]


def test_atom(site, run):
    assert value(run, "feed", site.page("/atom", ATOM, "application/atom+xml")) == [
        {"id": "urn:a:1", "title": "a < b", "url": f"{site.url}/a", "text": "Long", "date": "2026-03-04"}
    ]


@pytest.mark.parametrize(
    ("tool", "body", "said"),
    [
        ("feed", "<html><p>Hello</p></html>", "is not an RSS or Atom feed"),
        ("feed", "", "is not an RSS or Atom feed"),
        ("feed", "own.xml", "is not an RSS or Atom feed"),
        ("feed", RSS[:-30], "is cut off"),
        ("links", RSS, "not a web page"),
    ],
)
def test_the_wrong_thing_is_an_error(site, run, folder, tool, body, said):
    (folder / "own.xml").write_text(RSS, encoding="utf-8")
    got = run(f'%print (%{tool} "{site.page("/", body, "text/xml")}")', "--allow-local")
    assert got.status == 1 and "main.ss:1" in got.err and said in got.err


@pytest.mark.parametrize("tool", ["links", "feed"])
def test_local_addresses_are_refused(site, run, tool):
    got = run(f'%print (%{tool} "{site.page("/", RSS)}")')
    assert got.status == 1 and "--allow-local" in got.err and not site.requests
