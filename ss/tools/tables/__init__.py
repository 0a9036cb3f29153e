"""Reads and writes CSV, TSV and Excel tables.

declarations  %read_table
reader        turns a file into records, through the next four
grids         parses a file into rows of cells
headers       finds the header row
totals        finds the rows that add up other rows
columns       infers each column's type
writer        makes a whole table, for %write
appender      makes further rows, for %append_to_file

Invariants:
- An ambiguous header, number or date, or a total row, is an error that names the argument which settles it.
- A column has one type: number, date or true/false if every filled cell is one, and otherwise text.
- Text that a spreadsheet would run as a formula is written so that it stays text.
"""
