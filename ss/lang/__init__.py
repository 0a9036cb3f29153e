"""The language as data: values, opcodes, effects and diagnostics, and the stages from text to instructions.

values    what values mean; `spelling`, `money`, `dates`, `amounts` and `prose` add what a spreadsheet knows of them
syntax    text to opcodes, and back
compiler  blocks, the checks that refuse a program, and linking
analysis  what is only said about a program: warnings, data flow and English

Nothing here does I/O, reads a clock or knows a tool by its name. `access` is the one table of what a call may do.
"""
