"""Changes one sheet of a workbook, by editing the XML of only those parts that must change.

appending   adds rows under a sheet's last, and counts equal rows for a resumed run
replacing   puts new rows in the place of a sheet's old ones
overwritten what that would destroy, which is a refusal
fresh       fills a sheet that is new or empty
layout      finds a sheet's header, columns and rows
footers     finds the totals and notes under those rows
filling     writes rows in the look of those above, with their formulas
contents    what a cell stores for a value, given its number format
ranges      moves and stretches the ranges that point at the rows
links       what points at a sheet from outside its cells
staleness   takes the saved result from each formula that the change reaches
book        the workbook: its sheets, names and pivot tables, and what forbids a change
grid        one sheet's cells, formulas and Excel tables
styles      finds and adds cell styles
references  the references in a formula
parts       the zip file

Invariants:
- A part that is not edited is copied byte for byte.
- A formula keeps its saved result only if no changed cell can reach it.
- Text is stored as text, never as a formula.
"""
