"""Builds xlsx files from their XML, as generators other than openpyxl write them."""

import zipfile
from contextlib import contextmanager
from datetime import date

import xlsxwriter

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


def parts_in(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        return {name: archive.read(name) for name in archive.namelist()}


def changed_parts(before, after):
    """The last names of the parts that were added, removed or changed."""
    return {name.rpartition("/")[2] for name in {*before, *after} if before.get(name) != after.get(name)}


def edit(path, part, old, new):
    parts = parts_in(path)
    assert old.encode() in parts[part]
    save(path, parts | {part: parts[part].replace(old.encode(), new.encode())})


@contextmanager
def calculated(path, **options):
    """An XlsxWriter workbook that looks as if Excel had saved it: its formulas' results count, and are in a chain."""
    with xlsxwriter.Workbook(path, options) as book:
        yield book
    edit(path, "xl/workbook.xml", ' fullCalcOnLoad="1"', "")
    _add(path, "xl/workbook.xml", "calcChain", "xl/calcChain.xml", f'<calcChain xmlns="{USUAL[0]}"/>')


def _add(path, owner, kind, part, xml):
    parts, (folder, _, name) = parts_in(path), owner.rpartition("/")
    listing, empty = f"{folder}/_rels/{name}.rels", f'<Relationships xmlns="{_PACKAGE}/relationships"></Relationships>'
    link = f'<Relationship Id="{kind}" Type="{USUAL[1]}/{kind}" Target="/{part}"/></Relationships>'
    parts[listing] = parts.get(listing, empty.encode()).replace(b"</Relationships>", link.encode())
    if part not in parts:
        entry = f'<Override PartName="/{part}" ContentType="{_TYPES}.{kind}+xml"/></Types>'
        parts |= {part: xml, "[Content_Types].xml": parts["[Content_Types].xml"].replace(b"</Types>", entry.encode())}
    save(path, parts)


def add_pivot(path, sheet_number, source, fields):
    """A pivot table at A1 that adds up the last field by the first. `source` has worksheetSource's attributes."""
    cache, table = "xl/pivotCache/pivotCacheDefinition1.xml", "xl/pivotTables/pivotTable1.xml"
    named = "".join(f'<cacheField name="{name}"><sharedItems/></cacheField>' for name in fields)
    xml = (
        f'<pivotCacheDefinition xmlns="{USUAL[0]}"><cacheSource type="worksheet"><worksheetSource {source}/>'
        f"</cacheSource><cacheFields>{named}</cacheFields></pivotCacheDefinition>"
    )
    _add(path, "xl/workbook.xml", "pivotCacheDefinition", cache, xml)
    listed = '<pivotCaches><pivotCache cacheId="1" r:id="pivotCacheDefinition"/></pivotCaches></workbook>'
    edit(path, "xl/workbook.xml", "</workbook>", listed)
    xml = (
        f'<pivotTableDefinition xmlns="{USUAL[0]}" name="Pivot" cacheId="1" dataCaption="Values">'
        '<location ref="A1:B4" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/><pivotFields>'
        f'<pivotField axis="axisRow"/>{"<pivotField/>" * (len(fields) - 2)}<pivotField dataField="1"/></pivotFields>'
        f'<rowFields><field x="0"/></rowFields><dataFields><dataField name="Sum" fld="{len(fields) - 1}"/></dataFields>'
        "</pivotTableDefinition>"
    )
    _add(path, f"xl/worksheets/sheet{sheet_number}.xml", "pivotTable", table, xml)
    _add(path, table, "pivotCacheDefinition", cache, "")


def office_book(path, **options):
    """Sales (a title, a calculated column, a total, a chart), Stock (an Excel table), Summary, Log and Pivot."""
    with calculated(path, **options) as book:
        bold, money = book.add_format({"bold": True}), book.add_format({"num_format": '"£"#,##0.00', "border": 1})
        day, boxed = book.add_format({"num_format": "dd/mm/yyyy", "border": 1}), book.add_format({"border": 1})
        sales, stock, summary, log, pivot = map(book.add_worksheet, ("Sales", "Stock", "Summary", "Log", "Pivot"))
        sales.merge_range("A1:E1", "Sales this year", bold)
        sales.write_row("A3", ["Customer", "Due date", "Qty", "Price", "Amount"], bold)
        for line, (name, qty, price) in enumerate([("Ann", 2, 10.5), ("Bob", 1, 40), ("Cy", 3, 7)], 4):
            sales.write(f"A{line}", name, boxed)
            sales.write_datetime(f"B{line}", date(2026, 1, line), day)
            sales.write(f"C{line}", qty, boxed)
            sales.write(f"D{line}", price, money)
            sales.write_formula(f"E{line}", f"=C{line}*D{line}", money, qty * price)
        sales.write("A7", "Total", bold)
        sales.write_formula("E7", "=SUM(E4:E6)", money, 82)
        sales.set_column("A:E", 13)
        sales.write_comment("A3", "As on the invoice")
        sales.conditional_format("C4:C6", {"type": "data_bar", "data_bar_2010": True})
        sales.data_validation("C4:C6", {"validate": "integer", "criteria": ">", "value": 0})
        sales.autofilter("A3:E6")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"categories": "=Sales!$A$4:$A$6", "values": "=Sales!$E$4:$E$6"})
        sales.insert_chart("A9", chart)
        columns = [{"header": "Item", "total_string": "Total"}, {"header": "Count", "total_function": "sum"}]
        columns.append({"header": "Double", "formula": "=Goods[[#This Row],[Count]]*2"})
        stock.add_table(
            "A1:C4", {"name": "Goods", "columns": columns, "total_row": True, "data": [["tea", 5], ["jam", 8]]}
        )
        book.define_name("Rate", "=Summary!$B$1")
        figures = [("Sales", "=Sales!E7", 82), ("With tax", "=B2*(1+Rate)", 98.4), ("Goods", "=SUM(Goods[Count])", 13)]
        summary.write_row("A1", ["Rate", 0.2])
        for line, (label, formula, result) in enumerate(figures, 1):
            summary.write(line, 0, label)
            summary.write_formula(line, 1, formula, None, result)
        summary.insert_textbox("D2", "Checked by Dee")
        summary.add_sparkline("C2", {"range": "Sales!E4:E6"})
        log.write_row("A1", ["When", "What"], bold)
        log.set_column("A:B", 18)
        for line, cells in enumerate([("Item", "Sum"), ("jam", 8), ("tea", 5)]):
            pivot.write_row(line, 0, cells)
    add_pivot(path, 5, 'ref="A1:B3" sheet="Stock"', ["Item", "Count"])
    if str(path).endswith(".xlsm"):
        save(path, parts_in(path) | {"xl/vbaProject.bin": b"\xd0\xcf macros"})
