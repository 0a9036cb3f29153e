"""The table of formats. A new format adds its row here."""

from ss.formats import (
    csv,
    html,
    json,
    mail,
    opendocument,
    pdf,
    plain,
    scans,
    slides,
    spreadsheets,
    unsupported,
    word,
    xlsx,
)
from ss.formats.base import Format

FORMATS: list[type[Format]] = [
    plain.Prose,
    *(csv.Csv, csv.Tsv),
    *(xlsx.Xlsx, xlsx.Xlsm),
    spreadsheets.Spreadsheet,
    *(json.Json, json.JsonLines),
    html.Html,
    pdf.Pdf,
    *(word.Docx, word.Word),
    opendocument.Odt,
    slides.Slides,
    *(mail.Eml, mail.Msg, mail.Dat),
    scans.Picture,
    *unsupported.FORMATS,
]
