"""Draws charts, and prepares the parts of a report, which `pdf`, ../html/ and ../word/ write.

plot     checks the rows, and turns them into labels and series of numbers, with `periods` for the months left out
drawing  draws a plot as a PNG, with matplotlib (the `charts` extra)
fonts    finds the installed fonts that have a chart's letters
parts    turns a report's list into text, tables and pictures
prose    parses Markdown, and keeps what is unsafe in it as text
links    which addresses become links
widths   the widths of a table's columns on paper
pdf      a report as a PDF, with Typst (the `pdf` extra) and the look in pdf.typ

Invariants:
- Data stays text: a cell is never Markdown, HTML is never markup, and a $ in a chart is never mathematics.
- Neither making a report nor opening it loads anything, from this computer or another.
- Every row is drawn. A label that is cut, or a letter that no font has, gives a warning. In a PDF, such a
  letter is an error.
- The same rows give the same picture, byte for byte, with the same matplotlib and fonts.
"""
