"""Translates one loose line into opcodes. The model writes the reading, and code only checks it.

scope, known   what is known just before a line: tools, registers, the last result, open blocks
line           the line in that scope, cut into `pieces` and `numerals`
prompt         what the model is shown; `shortlist` picks among a program's own tools
writers        get code from a server or the embedded model, whose text `layouts` arranges
reply          turns that code into opcodes, with `formulas` for values and `calls` for calls
fitting        checks that a reading compiles in its place
inventions     checks that it holds nothing that the line and its context do not (`uses` lists what it holds)
omissions      checks that it drops nothing that the line holds
reader         sends a failed check back to the model, and gives a reading or one of the `refusals`

Invariants: the model's code is parsed and never run. No code here proposes a reading or knows a tool's phrasing. A
reading asks the model at run time only if its line says `infer`.
"""
