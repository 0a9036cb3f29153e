"""Builds xlsx files from their XML, as generators other than openpyxl write them."""

import zipfile

USUAL = (
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = ("http://purl.oclc.org/ooxml/spreadsheetml/main", "http://purl.oclc.org/ooxml/officeDocument/relationships")
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def cell(value):
    """A cell with no address. Text that starts with `<c` is the cell's own XML."""
    if isinstance(value, str):
        return value if value.startswith("<c") else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
    return "<c/>" if value is None else f"<c><v>{value}</v></c>"


def parts_of(rows, merges="", texts="", formats=(), settings="", spaces=USUAL, book="xl/workbook.xml", to=""):
    """The parts of a workbook of one sheet. Style 1 has the first format; `to` starts each relationship's target."""
    main, links = spaces
    folder, slash, name = book.rpartition("/")
    folder += slash

    def related(*pairs):
        each = (f'<Relationship Id="{kind}" Type="{links}/{kind}" Target="{target}"/>' for kind, target in pairs)
        return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(each)}</Relationships>'

    data = "".join(row if isinstance(row, str) else f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    merged = "".join(f'<mergeCell ref="{each}"/>' for each in merges.split())
    ids = {each: each if isinstance(each, int) else 200 + at for at, each in enumerate(formats)}
    codes = "".join(f"<numFmt numFmtId='{at}' formatCode='{code}'/>" for code, at in ids.items() if code != at)
    styles = "".join(f'<xf numFmtId="{at}"/>' for at in (0, *ids.values()))
    files = {"worksheet": "worksheets/sheet1.xml", "sharedStrings": "sharedStrings.xml", "styles": "styles.xml"}
    kinds = {"sheet.main": book} | {kind: folder + file for kind, file in files.items()}
    types = "".join(f'<Override PartName="/{at}" ContentType="{_TYPES}.{kind}+xml"/>' for kind, at in kinds.items())
    return {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">{types}</Types>',
        "_rels/.rels": related(("officeDocument", book)),
        f"{folder}_rels/{name}.rels": related(*((kind, to + file) for kind, file in files.items())),
        book: f'<workbook xmlns="{main}" xmlns:r="{links}">{settings}'
        '<sheets><sheet name="One" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        kinds["worksheet"]: f'<worksheet xmlns="{main}"><dimension ref="A1"/><sheetData>{data}</sheetData>'
        f"<mergeCells>{merged}</mergeCells></worksheet>",
        kinds["sharedStrings"]: f'<sst xmlns="{main}">{texts}</sst>',
        kinds["styles"]: f'<styleSheet xmlns="{main}"><numFmts>{codes}</numFmts><fonts><font/></fonts>'
        f"<fills><fill><patternFill/></fill></fills><borders><border/></borders><cellXfs>{styles}</cellXfs></styleSheet>",
    }


def save(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
