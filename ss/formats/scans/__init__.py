"""Text recognition (OCR) on this computer, which needs the extra `ocr`. docs/documents.md says what it gives.

reader  picture files, scanned PDF pages, and what has been recognised already
engine  a picture's pieces of text, and how sure each word is (RapidOCR)
layout  pieces into lines and cells, by the PDF reader's rules

Invariants:
- Nothing is downloaded, sent or printed.
- Only `reader` may be imported without the extra.
"""
