"""Text recognition (OCR) on this computer, which needs the extra `ocr`. docs/pdf.md says what it gives.

reader  picture files, scanned PDF pages, and what has been recognised already
engine  a picture's pieces of text, and how sure each word is (RapidOCR)
pieces  marks for doubtful words, and cuts between close cells
signs   minus signs and tick boxes that the engine overlooks
layout  pieces at their places, through ../layout/

Invariants:
- Nothing is downloaded, sent or printed.
- Only `reader` may be imported without the extra.
"""

from pathlib import Path

from ss.formats.base import Document, Media


class Picture(Media):
    endings = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif")
    name = "a picture"
    has_encoding = False

    def text(self, path: Path, encoding: str, attachments: bool) -> str:
        pages = enumerate(self.pages(path).pages, 1)
        return "\n\n".join(text or f"[Page {n} has no text that could be recognised.]" for n, (_, text) in pages)

    def pages(self, path: Path) -> Document:
        from ss.formats.scans import reader

        pages = list(enumerate(reader.pages(path), 1))
        gaps = [f"Page {n} of {path} has no text that could be recognised." for n, text in pages if not text]
        return Document([*pages] if len(pages) > 1 else [(None, pages[0][1])], gaps)
