"""Converts a download to a value: a page's main text, parsed JSON or plain text. Callers run this in a thread."""

import re

from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from ss.formats.html.page_text import main_text
from ss.host import code_pages
from ss.lang.diagnostics import Problem, shorten
from ss.lang.values import Value, from_json
from ss.stdlib.web.download import Download

HTML = ("text/html", "application/xhtml+xml")
_JSON = re.compile(r".*[/+]json")
_TEXT = re.compile(r"|text/.*|.*[/+](x-)?(xml|csv|yaml|toml|ndjson|jsonl|javascript)")


def to_value(page: Download) -> Value:
    kind = page.content_type
    if kind in HTML:
        return _main_text(page)
    if _JSON.fullmatch(kind):
        try:
            return from_json(decoded(page))
        except ValueError as error:
            hint = "The fault is the site's. Open the address in a browser to see what it sends."
            raise Problem(f"{page.name} says it is JSON, but it is not valid: {error}.", hint) from None
    if _TEXT.fullmatch(kind):
        return decoded(page)
    hint = "%fetch reads web pages, JSON and text. Look for a version in one of those forms."
    raise Problem(f"{page.name} is a file of type {shorten(kind, 100)}, not text.", hint)


def is_text(page: Download) -> bool:
    return bool(_JSON.fullmatch(page.content_type) or _TEXT.fullmatch(page.content_type))


def decoded(page: Download) -> str:
    """The body as text, decoded as a browser does: by its byte-order mark, the header's charset, or its own."""
    charset = page.charset or html_body_declared_encoding(page.body) or code_pages.encoding_of(page.body)
    return html_to_unicode(f"charset={charset}", page.body)[1]


def _main_text(page: Download) -> str:
    if not (text := main_text(decoded(page))).strip():
        hint = "It may hold only pictures, or need JavaScript, which %fetch does not run. Try another source."
        raise Problem(f"The page at {page.name} has no text.", hint)
    return text
