"""The model's SQL becomes the ordinary table tools, a step for each clause. The SQL is never run or shown.

parsing     text to sqlglot's tree, and ways to look through it
tables      a table on its way through a query: its rows so far, and its columns
formulas    a value or a test for one row, with `functions`
rows        filters and computed columns
joins       joins, subqueries and windows, as look-ups
groups      aggregates and pivots
queries     SELECT
statements  the other statements, and where a result goes. Start here

It departs from SQL where a spreadsheet does: words are equal whatever their case, a join keeps every row, and a blank
adds nothing to a sum. Whatever it cannot translate raises Objection, so that no clause is dropped.
"""
