"""Sets the letters of a page in reading order. PDF pages and scans share it. The steps:

words     glyphs into words, with accents and superscripts
spelling  spaces between words, and right-to-left order
lines     lines and cells
columns   reading order
tables    rows and tabs
"""
