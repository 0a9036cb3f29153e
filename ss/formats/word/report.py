"""A report as a Word file, with Word's own headings, lists and tables."""

import datetime
import io
from collections import Counter
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.shape import CT_Inline
from docx.shared import Mm, Pt, RGBColor
from markdown_it.token import Token

from ss.formats.reports.parts import Picture, Prose, Table, title_and_parts
from ss.formats.reports.prose import plain_text
from ss.formats.reports.widths import column_widths, least_widths
from ss.formats.word import report_xml as xml
from ss.lang.diagnostics import Problem
from ss.lang.values import Value

_MOST_COLUMNS, _MOST_CELLS = 63, 250_000  # the first is Word's own
_SHORT_SIDE, _LONG_SIDE, _MARGIN = 210, 297, 20  # A4, in millimetres
_INDENT = 360  # twentieths of a point
_LONGEST_WHOLE_ROW = 600  # characters; a longer one may go on over the page
_HEADING_SIZES = (20, 15, 12, 11, 11, 11)
# In the order that Word requires.
_LOOKS = {
    "link": '<w:rStyle w:val="Hyperlink"/>',
    "code": xml.MONOSPACE,
    "strong": "<w:b/>",
    "em": "<w:i/>",
    "s": "<w:strike/>",
}


def document_bytes(path: Path, given: Value) -> bytes:
    title, parts = title_and_parts(path, given)
    tables = [[part.head, *part.rows] if part.head else part.rows for part in parts if isinstance(part, Table)]
    if (cells := sum(len(rows) * len(rows[0]) for rows in tables)) > _MOST_CELLS:
        problem = f"These tables have {cells:,} cells, and the limit for a Word file is {_MOST_CELLS:,}."
        raise Problem(problem, "Report their %totals, and %write the rows to an .xlsx file.")
    upright = all(sum(least_widths(rows)) <= Mm(_SHORT_SIDE - 2 * _MARGIN).twips for rows in tables)
    writer = _Writer(title, upright)
    for part in parts:
        match part:
            case Prose():
                writer.prose(iter(part.tokens))
            case Table():
                writer.rows(part)
            case Picture():
                writer.picture(part)
    writer.document.save(file := io.BytesIO())
    return file.getvalue()


def _blank_document(title: str, upright: bool) -> Any:
    document: Any = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    page = document.sections[0]
    page.orientation = WD_ORIENT.PORTRAIT if upright else WD_ORIENT.LANDSCAPE
    page.page_width, page.page_height = sorted((Mm(_SHORT_SIDE), Mm(_LONG_SIDE)), reverse=not upright)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
    footer = page.footer.paragraphs[0]
    footer.alignment = 1  # centred
    footer._p.append(xml.element(f'<w:fldSimple w:instr="PAGE">{xml.run("1")}</w:fldSimple>'))
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Arial", Pt(10.5)  # every system has it, or a font of the same widths
    normal.paragraph_format.space_after = Pt(8)
    for level, size in enumerate(_HEADING_SIZES, 1):
        style = document.styles[f"Heading {level}"]
        style.element.rPr._remove_rFonts()
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0x1F, 0x3A, 0x5F)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(14), Pt(6)
    document.styles.element.extend(map(xml.element, xml.STYLES))
    return document


class _Writer:
    def __init__(self, title: str, upright: bool) -> None:
        self.document = _blank_document(title, upright)
        page = self.document.sections[0]
        self.width, self.height = page.page_width - Mm(2 * _MARGIN), page.page_height - Mm(3 * _MARGIN)
        self.end = self.document.element.body.sectPr
        self.ids = count(1000)  # above those of the blank document
        self.numbering = self.document.part.numbering_part.element
        numbered = self.document.styles["List Number"].element.pPr.numPr.numId.val
        self.numbers = self.numbering.num_having_numId(numbered).abstractNumId.val

    def _add(self, markup: str) -> Any:
        self.end.addprevious(added := xml.element(markup))
        return added

    def picture(self, picture: Picture) -> None:
        link, image = self.document.part.get_or_add_image(io.BytesIO(picture.image.blob))
        scale = min(1, self.width / image.width, self.height / image.height)
        size = int(image.width * scale), int(image.height * scale)
        shape: Any = CT_Inline.new_pic_inline(next(self.ids), link, image.filename, *size)  # type: ignore[arg-type]
        shape.docPr.set("descr", picture.description)
        self._add(xml.paragraph("", settings='<w:jc w:val="center"/>')).add_r().add_drawing(shape)

    def rows(self, table: Table) -> None:
        texts = [table.head, *table.rows] if table.head else table.rows
        runs = (
            [xml.run(text, "" if (at if table.head else index) else "<w:b/>") for index, text in enumerate(row)]
            for at, row in enumerate(texts)
        )
        self._table(texts, runs, ["right" if right else "left" for right in table.on_right], bool(table.head))

    def _table(self, texts: list[list[str]], runs: Iterator[list[str]], sides: list[str], headed: bool) -> None:
        if len(sides) > _MOST_COLUMNS:
            title = f"A table has {len(sides):,} columns, and Word takes at most {_MOST_COLUMNS}."
            raise Problem(title, "Make an .html report, or %write the rows to an .xlsx file.")
        widths = column_widths(texts, self.width // 635)  # from Word's units of drawing to those of text
        table = self._add(xml.empty_table(widths))
        for at, row in enumerate(runs):
            top = headed and at == 0
            cells = (
                xml.cell(text, sides[index], widths[index], top or not (headed or index), top)
                for index, text in enumerate(row)
            )
            table.append(xml.element(xml.row(cells, top, max(map(len, texts[at])) <= _LONGEST_WHOLE_ROW)))
        # Word joins two tables that have nothing between them.
        self._add(xml.paragraph("", settings='<w:spacing w:after="0" w:line="200" w:lineRule="exact"/>'))

    def prose(self, tokens: Iterator[Token]) -> None:
        lists: list[tuple[str, str]] = []  # the style and the numbering of each open list
        quotes, heading, new_item = 0, "", False

        def add(runs: str, style: str = "") -> None:
            nonlocal new_item
            indent = _INDENT * (len(lists) + quotes)
            if new_item:
                self._add(
                    xml.paragraph(runs, lists[-1][0], f'{lists[-1][1]}<w:ind w:left="{indent}" w:hanging="360"/>')
                )
            else:
                style = style or ("Quote" if quotes else "Normal")
                self._add(xml.paragraph(runs, style, f'<w:ind w:left="{indent}"/>' if indent else ""))
            new_item = False

        for token in tokens:
            if new_item and token.type not in ("paragraph_open", "heading_open", "inline"):
                add("")  # an item that starts with no text still has its number
            match token.type:
                case "inline":
                    add(self._runs(token), heading)
                case "heading_open" | "heading_close":
                    heading = f"Heading{token.tag[1]}" if token.nesting > 0 else ""
                case "bullet_list_open":
                    lists.append(("ListBullet", ""))
                case "ordered_list_open":
                    lists.append(("ListNumber", ""))
                case "bullet_list_close" | "ordered_list_close":
                    lists.pop()
                case "list_item_open":
                    new_item = True
                    if token.meta.get("starts"):
                        lists[-1] = "ListNumber", self._numbering_from(token.meta["number"], token.markup)
                case "blockquote_open" | "blockquote_close":
                    quotes += token.nesting
                case "fence" | "code_block":
                    add(xml.run(token.content.removesuffix("\n")), "Code")
                case "hr":
                    self._add(xml.paragraph("", settings=f"<w:pBdr><w:bottom {xml.LINE}/></w:pBdr>"))
                case "table_open":
                    self._typed_table([*takewhile(lambda each: each.type != "table_close", tokens)])
                case "paragraph_open" | "paragraph_close" | "list_item_close":
                    pass
                case other:
                    raise AssertionError(f"Markdown's {other} has no form in Word")

    def _numbering_from(self, start: int, mark: str) -> str:
        number = next(self.ids)
        form = f'<w:start w:val="{start}"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1{mark}"/>'
        level = "" if mark == "." else f'<w:lvl w:ilvl="0">{form}</w:lvl>'
        restart = f'<w:lvlOverride w:ilvl="0"><w:startOverride w:val="{start}"/>{level}</w:lvlOverride>'
        definition = f'<w:num w:numId="{number}"><w:abstractNumId w:val="{self.numbers}"/>{restart}</w:num>'
        self.numbering.append(xml.element(definition))
        return f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{number}"/></w:numPr>'

    def _typed_table(self, tokens: list[Token]) -> None:
        sides = [str(each.attrs.get("style", "left")).rpartition(":")[2] for each in tokens if each.type == "th_open"]
        cells = [each for each in tokens if each.type == "inline"]
        rows = [cells[at : at + len(sides)] for at in range(0, len(cells), len(sides))]
        runs = ([self._runs(cell, bold=at == 0) for cell in row] for at, row in enumerate(rows))
        self._table([[*map(plain_text, row)] for row in rows], runs, sides, True)

    def _runs(self, inline: Token, bold: bool = False) -> str:
        pieces, within = [], Counter(strong=int(bold))
        for token in inline.children or ():
            if token.type == "link_open":
                link, address = f"link{next(self.ids)}", token.attrs["href"]
                self.document.part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, address, link, True)
                pieces.append(f'<w:hyperlink r:id="{link}">')
            elif token.type == "link_close":
                pieces.append("</w:hyperlink>")
            if token.nesting:
                within[token.type.partition("_")[0]] += token.nesting
            elif text := "\n" if token.type.endswith("break") else token.content:
                within["code"] = token.type == "code_inline"
                pieces.append(xml.run(text, "".join(look for name, look in _LOOKS.items() if within[name])))
        return "".join(pieces)
