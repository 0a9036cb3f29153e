"""What the formats that hold tables share.

grids    rows of cells, the options for reading them, and a value laid out as rows
headers  finds the header row
totals   finds the rows that add up other rows
records  names the columns, and makes the records
columns  infers each column's type
display  how numbers, lists and records are shown in a workbook or a report

Invariants:
- An unclear header, number, date, total row or merged amount is an error that names the argument which settles it.
- A column has one type: number, date or true/false if every filled cell is one, and otherwise text.
"""
