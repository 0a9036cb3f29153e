"""The text of a PDF, as a reader sees it.

reader    the whole file, with ../scans/ for the pages that have no text of their own
objects   limits and damage (pypdf)
fields    form fields and typed-on text (pypdf)
page      one page, through these steps:
drawing   glyphs, rules and pictures (PDFium)
sight     which glyphs are seen
words     words, accents and superscripts
spelling  spaces between words, and right-to-left order
lines     lines and cells
columns   reading order
tables    rows and tabs

All of them load heavy libraries, so they are imported on use.
"""
