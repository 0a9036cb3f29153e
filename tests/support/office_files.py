"""Small PDF and Word files, made on the spot."""

import zipfile

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

PICTURE = b"BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI "
OFFICE = "http://schemas.openxmlformats.org"


def lines(*texts):
    return ("BT /F 12 Tf 16 TL 72 720 Td " + " ".join(f"({text}) Tj T*" for text in texts) + " ET").encode()


def pdf(path, *pages, password=None):
    def record(**fields):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in fields.items()})

    writer = PdfWriter()
    font = record(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for contents in pages:
        page, stream = writer.add_blank_page(595, 842), DecodedStreamObject()
        stream.set_data(contents)
        page[NameObject("/Resources")] = record(Font=record(F=font))
        page.replace_contents(stream.flate_encode())
    if password:
        writer.encrypt(password)
    writer.write(path)


def paragraph(text):
    return f"<p><r><t>{text}</t></r></p>"


def table(*rows):
    return "<tbl>" + "".join(f"<tr>{''.join(f'<tc>{paragraph(c)}</tc>' for c in row)}</tr>" for row in rows) + "</tbl>"


def docx(path, body, header=None):
    space = f'xmlns="{OFFICE}/wordprocessingml/2006/main"'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{OFFICE}/package/2006/content-types"><Default Extension="rels" ContentType="application/'
            'vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ContentType="'
            'application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{OFFICE}/package/2006/relationships"><Relationship Id="r1" Type="{OFFICE}/'
            'officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
        )
        archive.writestr("word/document.xml", f"<document {space}><body>{body}</body></document>")
        if header:
            archive.writestr("word/header1.xml", f"<hdr {space}>{header}</hdr>")
