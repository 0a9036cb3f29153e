"""Reads and writes CSV, TSV and Excel tables.

declarations  %read_table
reader        turns a file into records, through those below
grids         parses CSV and TSV text into rows of cells
markdown      takes a pasted table out of its fence, and parses one drawn with |
sheets        parses an Excel sheet into rows of cells, and checks its formulas
workbook      the sheets' list, texts and styles, and from them a cell's value
package       finds and streams the XML parts of an xlsx file
formats       turns a stored number into the date, time or code that it shows
merges        joins a header of several rows, and fills in cells that are merged down
headers       finds the header row
totals        finds the rows that add up other rows
columns       infers each column's type
writer        lays a value out as rows, and makes a whole CSV or TSV table, for %write
book_writer   makes a workbook of one sheet or several, for %write
losses        what replacing a workbook would destroy, for %write
display       how numbers, lists and records are shown in a workbook or a report
appender      makes further rows, for %append_to_file

Invariants:
- An unclear header, number, date, total row or merged amount is an error that names the argument which settles it.
- A column has one type: number, date or true/false if every filled cell is one, and otherwise text.
- A workbook costs memory by the cells that it fills, whatever size it states.
- Text that a spreadsheet would run as a formula is written so that it stays text.
"""
