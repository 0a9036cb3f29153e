"""Draws charts, and prepares the parts of a report, which ../html/ and ../word/ write.

plot     checks the rows, and turns them into labels and series of numbers
drawing  draws a plot as a PNG, with matplotlib (the `charts` extra)
fonts    finds the installed fonts that have a chart's letters
parts    turns a report's list into text, tables and pictures
prose    parses Markdown, and keeps what is unsafe in it as text

Invariants:
- Data stays text: a cell is never Markdown, HTML is never markup, and a $ in a chart is never mathematics.
- Neither making a report nor opening it loads anything, from this computer or another.
- Every row is drawn. A label that is cut, or a letter that no font has, gives a warning.
- The same rows give the same picture, byte for byte, with the same matplotlib and fonts.
"""
