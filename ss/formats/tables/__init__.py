"""What the formats that hold tables share.

grids          rows of cells, the options for reading them, and a value laid out as rows
headers        finds the header row
header_checks  refuses a header that is a record or has a second row
body           the rows under the header, held as columns
totals         finds the rows that add up other rows
records        names the columns, and makes the records
columns        infers each column's type, with date_columns for dates and money_columns for amounts that stay text
display        how numbers, lists and records are shown in a workbook or a report

Invariants:
- An unclear header, number, date, total row or merged amount is an error that names the argument which settles it.
- A column has one type: number or true/false if every filled cell is one, date if most are, and otherwise text.
- A cell whose value is spelt otherwise than in its file keeps that spelling, or its workbook's number format.
"""
