"""All the text that is seen in an HTML mail. The reader of web pages would keep only what it takes for an article."""

import re
from pathlib import Path
from typing import Any

from lxml import html

from ss.formats.html import marks, page_tables
from ss.lang.diagnostics import Problem

NESTING = 200
_UNSEEN = ("head", "title", "script", "style", "template")
_PARAGRAPHS = re.compile("p|h[1-6]|table|blockquote|pre|ul|ol|hr")
_LINES = re.compile("div|li|tr|d[ltd]|caption|center|address|section|article|header|footer|figure|figcaption|form")
_ZERO = re.compile(r"(0+\.?0*|\.0+)(px|pt|r?em|%)?")
_PADDING = dict.fromkeys(map(ord, "\0\u034f\u00ad\u200b\ufeff"))
_EDGE, _GAP, _SPACE = "\ufdd0", "\ufdd1", "\ufdd2"  # a block's edge, a paragraph's, and a space that stays

Style = dict[str, str]


def visible_text(path: Path, markup: str) -> str:
    markup = re.sub(r"(?i)</(body|html)\s*>|[\ufdd0-\ufdd2\x00-\x08\x0b\x0c\x0e-\x1f]", "", markup)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    tree = html.document_fromstring(b"<html>" + markup.encode(errors="replace"), parser)
    _prune(path, tree, _rules(tree), {}, 0)
    for table in tree.xpath("//table[.//table]"):  # it lays out the mail
        table.tag = "div"
    page_tables.flatten(tree)
    return _finished(_text(tree, False)).replace(_SPACE, " ")


def _style(declarations: str) -> Style:
    pairs = (each.partition(":") for each in declarations.lower().replace("!important", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def _rules(tree: Any) -> dict[str, Style]:
    """The style sheets' rules by selector, without those for some screens only."""
    rules: dict[str, Style] = {}
    sheet = re.sub(r"(?s)/\*.*?(\*/|\Z)|<!--|-->", "", " ".join(each.text or "" for each in tree.iter("style")))
    opened: list[str] = []
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", sheet):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors, style = opened.pop(), _style(text)
            for selector in [] if opened else selectors.split(","):
                rules.setdefault(selector.strip(), {}).update(style)
    return rules


def _prune(path: Path, element: Any, rules: dict[str, Style], inherited: Style, depth: int) -> None:
    """Empty what is hidden, and put into words what tags such as <sup> mean."""
    if depth > NESTING:
        title = f"{path} has HTML that is nested past the limit of {NESTING} levels."
        raise Problem(title, "Open it in your mail program, and save it as text.")
    names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
    style = dict(inherited)
    for selector in [*names, *(element.tag + name for name in names)]:
        style |= rules.get(selector, {})
    style |= _style(element.get("style", ""))
    zero = {name for name, value in style.items() if _ZERO.fullmatch(value)}
    folded = style.get("overflow") == "hidden" and zero & {"height", "max-height", "width", "max-width"}
    gone = element.tag in _UNSEEN or "hidden" in element.attrib or style.get("display") == "none"
    if gone or folded or "opacity" in zero:
        element.clear(keep_tail=True)
        element.tag = "span"
        return
    element.attrib.pop("style", None)
    if element.tag == "img" and (described := element.get("alt", "").strip()):
        element.text = f" [Picture: {' '.join(described.translate(dict.fromkeys(range(32), ' ')).split())}] "
    blank = "font-size" in zero or style.get("visibility") == "hidden"  # which a child may undo for itself
    element.text = None if blank else element.text
    for child in element:
        _prune(path, child, rules, {k: style[k] for k in ("font-size", "visibility") if k in style}, depth + 1)
        child.tail = None if blank else child.tail
    if element.tag in marks.MEANINGFUL or "line-through" in style.get("text-decoration", ""):
        tag = element.tag if element.tag in marks.MEANINGFUL else "s"
        element.text = marks.spelled_out(tag, re.sub(r"[\x00-\x1f]", " ", element.text_content()))
        del element[:]


def _text(element: Any, as_typed: bool) -> str:
    def words(text: str | None) -> str:
        text = (text or "").translate(_PADDING)
        return text.replace(" ", _SPACE) if as_typed else re.sub(r"\s+", " ", text)

    as_typed = as_typed or element.tag == "pre"
    inner = [_text(child, as_typed) for child in element]
    if element.tag == "tr" and all(child.tag in ("td", "th", "span") for child in element):
        cells = [_finished(text) for text, child in zip(inner, element, strict=True) if text or child.tag != "span"]
        row = ("\n" if any("\n" in cell for cell in cells) else "\t").join(cells)
        return _EDGE + words(element.text) + row + "".join(words(child.tail) for child in element) + _EDGE
    if element.tag == "ol":
        start = int(given) if re.fullmatch("[0-9]{1,9}", given := element.get("start", "")) else 1
        for number, at in enumerate((at for at, child in enumerate(element) if child.tag == "li"), start):
            inner[at] = inner[at].replace("•", f"{number}.", 1)
    text = words(element.text) + "".join(own + words(child.tail) for own, child in zip(inner, element, strict=True))
    match element.tag:
        case "br":
            return "\n"
        case "td" | "th":
            return _EDGE + text + _EDGE
        case "li":
            text = "• " + _finished(text)
        case "blockquote":
            text = "\n".join(f"> {line}" for line in _finished(text).split("\n"))
    edge = _GAP if _PARAGRAPHS.fullmatch(element.tag) else _EDGE if _LINES.fullmatch(element.tag) else ""
    return edge + text + edge


def _finished(text: str) -> str:
    """Turn the edges of blocks into line ends."""
    text = re.sub(f"[{_EDGE}{_GAP}][{_EDGE}{_GAP} ]*", lambda run: "\n\n" if _GAP in run[0] else "\n", text)
    lines = (re.sub(" +", " ", line).strip(" ") if line.strip("\t \u200c") else "" for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
