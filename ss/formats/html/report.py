"""A report as one HTML page, which needs no other file and can run nothing."""

import base64
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from ss.formats.reports.parts import Part, Picture, Prose, Table, title_and_parts
from ss.formats.reports.prose import MARKDOWN
from ss.lang.values import Value

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_SHORT = 12  # a cell such as a date, which is not broken across lines
_STYLE = """
body { font: 16px/1.55 system-ui, "Segoe UI", Arial, sans-serif; color: #1f2933; background: #fff;
  max-width: 54rem; margin: 2.5rem auto; padding: 0 1.25rem; overflow-wrap: break-word; }
h1, h2, h3, h4, h5, h6 { color: #1f3a5f; line-height: 1.25; margin: 1.5em 0 .5em; break-after: avoid; }
h1:first-child { margin-top: 0; }
a { color: #1d5fa8; }
img { display: block; max-width: 100%; height: auto; margin: 1.25rem auto; break-inside: avoid; }
.spaced { white-space: pre-wrap; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: 1rem 0; min-width: 50%; font-size: .92em; }
th, td { padding: .35em .7em; border-bottom: 1px solid #d5dbe1; text-align: left; vertical-align: top;
  white-space: pre-wrap; font-variant-numeric: tabular-nums; }
th { background: #e8eef5; print-color-adjust: exact; }
tr { break-inside: avoid; }
.number { text-align: right; }
td.number, td.short { white-space: pre; }
code { font: .9em ui-monospace, Consolas, monospace; background: #f3f5f7; }
pre { background: #f3f5f7; padding: .75em 1em; white-space: pre-wrap; }
blockquote { margin: 1em 0; padding-left: 1em; border-left: 3px solid #d5dbe1; color: #52606d; }
hr { border: 0; border-top: 1px solid #d5dbe1; }
@page { margin: 2cm; }
@media print {
  body { font-size: 10.5pt; max-width: none; margin: 0; padding: 0; }
  img { max-height: 23cm; object-fit: contain; }
  .wide { overflow: visible; }
  th, td { overflow-wrap: anywhere; }
}
"""


class _Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        """A browser would fold the spaces and line breaks of data."""
        text = escape(tokens[idx].content, quote=False)
        is_indented = text.startswith(" ") and (not idx or tokens[idx - 1].type.endswith("break"))
        return f'<span class="spaced">{text}</span>' if is_indented or re.search(r"  |[\t\n]", text) else text


def page_bytes(path: Path, given: Value) -> bytes:
    title, parts = title_and_parts(path, given)
    return (
        '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="referrer" content="no-referrer">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n"
        f"<body>\n{''.join(map(_html, parts))}</body>\n</html>\n"
    ).encode()


def _html(part: Part) -> str:
    match part:
        case Prose(tokens):
            return _Renderer().render(tokens, MARKDOWN.options, {})
        case Picture(image, description):
            source = f"data:{image.content_type};base64,{base64.b64encode(image.blob).decode()}"
            return f'<img alt="{escape(description)}" src="{source}">\n'
        case Table(head, rows, on_right):
            tags = ["td" if head or at else "th" for at in range(len(on_right))]
            top = f"<thead>{_row(head, ['th'] * len(head), on_right)}</thead>" if head else ""
            body = "".join(_row(row, tags, on_right) for row in rows)
            return f'<div class="wide"><table>{top}<tbody>\n{body}</tbody></table></div>\n'


def _row(texts: list[str], tags: list[str], on_right: list[bool]) -> str:
    def cell(text: str, tag: str, right: bool) -> str:
        kind = ' class="number"' if right else ' class="short"' if len(text) <= _SHORT and "-" in text else ""
        return f"<{tag}{kind}>{escape(text)}</{tag}>"

    return f"<tr>{''.join(map(cell, texts, tags, on_right))}</tr>\n"
