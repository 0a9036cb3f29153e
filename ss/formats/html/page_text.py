"""The main text of a web page, with what its markup means kept in the words."""

import logging
import warnings
from typing import Any

from ss.formats.html import page_tables
from ss.formats.html.marks import MEANINGFUL, spelled_out

_INLINE = "a abbr b bdi cite code del dfn em font i ins kbd mark q s samp small span strike strong sub sup time u var"

logging.getLogger("trafilatura").addHandler(logging.NullHandler())  # its failures are reported as problems
warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # about trafilatura's own downloader, unused here


def main_text(html: str) -> str:
    import trafilatura  # slow to import, and only web pages need it

    if "<html" not in html.lower():
        html = f"<html><body>{html}</body></html>"  # trafilatura rejects a bare fragment
    if (tree := trafilatura.load_html(html)) is None:
        return ""
    _spell_out(tree)
    page_tables.flatten(tree)
    text = trafilatura.extract(tree, include_comments=False) or trafilatura.html2txt(tree)
    # With no main part, trafilatura starts a line at every tag. It needs the tags to tell menus from text, so they
    # are taken out only afterwards, and only the line breaks may change.
    lines, inline = set(text.split("\n")), _in_sentences(tree)
    if len(lines) > 1 and any(" ".join(element.text_content().split()) in lines for element in inline):
        for element in inline:
            element.drop_tag()
        for joined in (trafilatura.baseline(tree)[1], trafilatura.extract(tree, include_comments=False) or ""):
            if "".join(joined.split()) == "".join(text.split()) and joined.count("\n") < text.count("\n"):
                return joined
    return text


def _spell_out(tree: Any) -> None:
    for element in reversed([*tree.iter(*MEANINGFUL)]):  # the innermost first
        if (spelled := spelled_out(element.tag, text := element.text_content())) != text:
            element.text = spelled
            del element[:]
            element.tag = "span"


def _in_sentences(tree: Any) -> list[Any]:
    """Inline elements with text or a space beside them. The links of a menu often have neither, and stay apart."""
    found: dict[Any, None] = {}
    for element in tree.iter(*_INLINE.split()):
        parent, before = element.getparent(), element.getprevious()
        if element.tail or (parent.text if before is None else before.tail) or parent in found:
            found[element] = None
    return list(found)
