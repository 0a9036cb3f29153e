"""The links of a downloaded page and the entries of a downloaded feed. Callers run this in a thread."""

import io
import re
from contextlib import suppress
from datetime import date
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx2

from ss.formats.html.marks import MEANINGFUL, spelled_out
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value
from ss.stdlib.web import pages
from ss.stdlib.web.download import Download

_BREAKS = re.compile("p|[bh]r|div|li|[ou]l|t[dhr]|d[dt]|blockquote|pre|h[1-6]|(fig)?caption|figure|section")
_FEED_END = re.compile(r"(?i)</(\w+:)?(rss|feed|rdf)\s*>")


class _Markup(HTMLParser):
    """Collects the text, links and base address of some HTML."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.base: str | None = None
        self.words: list[str] = []
        self.anchors: list[tuple[str, list[str]]] = []
        self._in_anchor = self._in_code = False
        self._marked: str | None = None
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)  # a link that was left open ends at the next one
        self._in_code, given = tag in ("script", "style"), dict(attrs)
        self._marked = tag if tag in MEANINGFUL else self._marked
        if tag == "a" and (href := given.get("href")):
            self.anchors.append((href.strip(), []))
            self._in_anchor = True
        elif tag == "base" and self.base is None:
            self.base = given.get("href")
        elif tag == "img":
            self.handle_data(f" {given.get('alt') or ''} ")

    def handle_endtag(self, tag: str) -> None:
        self._in_code = False
        if tag == self._marked or _BREAKS.fullmatch(tag):
            self._marked = None
        if tag == "a":
            self._in_anchor = False
        elif _BREAKS.fullmatch(tag):
            self.handle_data(" ")

    def handle_data(self, data: str) -> None:
        if not self._in_code:
            data = spelled_out(self._marked, data) if self._marked else data
            self.words.append(data)
            if self._in_anchor:
                self.anchors[-1][1].append(data)


def _tidy(pieces: list[str]) -> str:
    return " ".join("".join(pieces).split())


def _address(page: Download) -> str:
    """The page's address without its login, which would otherwise be copied into every link."""
    return str(httpx2.URL(page.url).copy_with(userinfo=b""))


def _absolute(base: str, href: str) -> str | None:
    with suppress(ValueError):  # not an address, so it leads to no web page
        if urlsplit(url := urljoin(base, href)).scheme in ("http", "https"):
            return url
    return None


def links(page: Download) -> list[Value]:
    """A page's links to web addresses, as records of text and absolute URL."""
    if page.content_type not in (*pages.HTML, ""):
        title = f"{page.name} is a file of type {shorten(page.content_type, 100)}, not a web page."
        raise Problem(title, "Use %feed for a news feed, and %fetch for text or JSON.")
    markup, address = _Markup(pages.decoded(page)), _address(page)
    base = _absolute(address, markup.base or "") or address
    found = ((_tidy(words), _absolute(base, href)) for href, words in markup.anchors if not href.startswith("#"))
    return [{"text": text, "url": url} for text, url in found if url]


def entries(page: Download) -> list[Value]:
    """An RSS or Atom feed's entries, as records."""
    import feedparser  # type: ignore[import-untyped]

    # Decoded here, because one bad byte makes feedparser read every entry in another encoding.
    text, kind = pages.decoded(page), "application/xml; charset=utf-8"
    headers = {"content-location": _address(page), "content-type": kind}
    # A stream, because feedparser would open text or bytes as an address or a path, past our guards.
    feed = feedparser.parse(io.BytesIO(_mended(text).encode()), response_headers=headers)
    if not feed.get("version"):
        hint = "Look on the site for a link called RSS, Atom or Feed. For a web page, use %fetch or %links."
        raise Problem(f"{page.name} is not an RSS or Atom feed.", hint)
    if feed.bozo and not _FEED_END.search(text):  # small faults are common; a lost ending hides entries
        raise Problem(f"The feed at {page.name} is cut off.", "The fault is the site's. Try again later.")
    return [_entry(each) for each in feed.entries]


def _mended(feed: str) -> str:
    """Rename a picture's caption, which feedparser takes for the article, and replace codes that it crashes on."""
    prefixes = {"media", *re.findall(r"""xmlns:([\w.-]+)\s*=\s*["']http://search\.yahoo\.com/mrss""", feed)}

    def caption(tag: re.Match[str]) -> str:
        return f"<{tag[1]}mediacaption{tag[3]}>" if tag[2] in prefixes else tag[0]

    def characters(codes: re.Match[str]) -> str:
        numbers = [int(code[1:], 16) if code[0] in "xX" else int(code) for code in re.findall(r"#(\w+)", codes[0])]
        if all(number < 0xD800 or 0xDFFF < number <= 0x10FFFF for number in numbers):
            return codes[0]
        halves = "".join(chr(number) if number <= 0x10FFFF else "\ufffd" for number in numbers)
        return "".join(f"&#{ord(c)};" for c in halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    feed = re.sub(r"<(/?)([\w.-]+):description(?:\s[^<>]*?)?(/?)>", caption, feed)
    return re.sub(r"(?:&#(?:[0-9]{1,99}|[xX][0-9a-fA-F]{1,99});)+", characters, feed)


def _entry(entry: Any) -> Value:
    title, url = _plain(entry.get("title_detail")), entry.get("link") or None
    text = _plain((entry.get("content") or [None])[0]) or _plain(entry.get("summary_detail"))
    text = text or _tidy(_Markup(entry.get("mediacaption") or "").words)  # all that a video's entry has
    when = entry.get("published_parsed") or ("updated_parsed" in entry and entry["updated_parsed"])
    day = date(*when[:3]).isoformat() if when and 1 <= when[0] <= 9999 else None
    return {"id": entry.get("id") or url or title or text, "title": title, "url": url, "text": text, "date": day}


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    return _tidy(_Markup(detail["value"]).words if "html" in detail["type"] else [detail["value"]])
