"""The table of formats. A new format adds its row here."""

from ss.formats import csv, html, json, mail, pdf, plain, scans, unsupported, word, xlsx
from ss.formats.base import Format

FORMATS: list[type[Format]] = [
    plain.Prose,
    *(csv.Csv, csv.Tsv),
    *(xlsx.Xlsx, xlsx.Xlsm),
    *(json.Json, json.JsonLines),
    html.Html,
    pdf.Pdf,
    *(word.Docx, word.Word),
    *(mail.Eml, mail.Msg),
    scans.Picture,
    *unsupported.FORMATS,
]
