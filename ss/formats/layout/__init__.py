"""Writes the letters of a page as text. PDF pages and scans share it. The steps:

words     glyphs into words, with accents and superscripts
spelling  spaces between words, and right-to-left order
rules     the lines that are drawn on the page
lines     words into lines and phrases
grids     the tables whose every cell is ruled
headings  a heading over the amounts of its ruled column
columns   prose that is set in columns
spacing   phrases at their places, with spaces
blocks    all of these in order, for a page and for a document

Invariants:
- A tab stands only for a drawn line. Nothing else is taken for a table.
- With spaces, a phrase in a table never comes to stand under one that it was not under, unless rules
  put the two in one column.
"""
