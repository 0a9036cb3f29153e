"""The XML of Word's runs, paragraphs and tables.

python-docx searches the whole document for each paragraph or cell that it adds, which is too slow for a long table.
"""

from collections.abc import Iterable
from typing import Any
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ss.formats.reports.prose import cleaned

_TEXT = '<w:t xml:space="preserve">'
_SIGNS = {"\n": f"</w:t><w:br/>{_TEXT}", "\t": f"</w:t><w:tab/>{_TEXT}"}
LINE = 'w:val="single" w:sz="4" w:space="0" w:color="D5DBE1"'
SHADE = '<w:shd w:val="clear" w:color="auto" w:fill="E8EEF5"/>'


def _style(kind: str, name: str, inside: str) -> str:
    based = '<w:basedOn w:val="Normal"/>' if kind == "paragraph" else ""
    return f'<w:style w:type="{kind}" w:styleId="{name}"><w:name w:val="{name}"/>{based}{inside}</w:style>'


MONOSPACE = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>'
STYLES = (
    _style("character", "Hyperlink", '<w:rPr><w:color w:val="1D5FA8"/><w:u w:val="single"/></w:rPr>'),
    _style(
        "paragraph",
        "Code",
        '<w:pPr><w:shd w:val="clear" w:color="auto" w:fill="F3F5F7"/><w:spacing w:line="240" w:lineRule="auto"/>'
        f'</w:pPr><w:rPr>{MONOSPACE}<w:sz w:val="19"/></w:rPr>',
    ),
    _style(
        "paragraph",
        "Cell",
        '<w:pPr><w:spacing w:before="50" w:after="50" w:line="240" w:lineRule="auto"/></w:pPr>'
        '<w:rPr><w:sz w:val="19"/></w:rPr>',
    ),
    _style(
        "table",
        "Report",
        f'<w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders><w:bottom {LINE}/><w:insideH {LINE}/>'
        "</w:tblBorders></w:tblPr>",
    ),
)


def element(xml: str) -> Any:
    return parse_xml(f"<w:body {nsdecls('w', 'r')}>{xml}</w:body>")[0]


def run(text: str, looks: str = "") -> str:
    return f"<w:r>{looks and f'<w:rPr>{looks}</w:rPr>'}{_TEXT}{escape(cleaned(text), _SIGNS)}</w:t></w:r>"


def paragraph(runs: str, style: str = "Normal", settings: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}</w:pPr>{runs}</w:p>'


def cell(runs: str, side: str, width: int, heading: bool, with_next: bool) -> str:
    alignment = "" if side == "left" else f'<w:jc w:val="{side}"/>'
    text = paragraph(runs, "Cell", f"<w:keepNext/>{alignment}" if with_next else alignment)
    return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{SHADE if heading else ""}</w:tcPr>{text}</w:tc>'


def row(cells: Iterable[str], repeated: bool, whole: bool) -> str:
    settings = ("<w:cantSplit/>" if whole else "") + ("<w:tblHeader/>" if repeated else "")
    return f"<w:tr><w:trPr>{settings}</w:trPr>{''.join(cells)}</w:tr>"


def empty_table(widths: list[int]) -> str:
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    settings = f'<w:tblStyle w:val="Report"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
    return f"<w:tbl><w:tblPr>{settings}</w:tblPr><w:tblGrid>{grid}</w:tblGrid></w:tbl>"
