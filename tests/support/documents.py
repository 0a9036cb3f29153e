"""Reads a file through the table of formats."""

from ss.formats import format_of


def document_text(path, encoding="", attachments=False):
    return format_of(path).read(path, encoding, attachments)
