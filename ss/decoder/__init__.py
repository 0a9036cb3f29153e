"""Loose lines become opcodes. The model writes the reading; code only checks it.

files      goes through a file in order, taking each reading from the lock or from the reader
scope      what is known just before a line (with `known`), and `line` is what the line says of it
prompt     what the model is shown, with `shortlist` picking among a program's own tools
writers    get code from a server or from the embedded model
reply      turns that code into opcodes (with `formulas` and `calls`)
fitting    checks that a reading compiles in its place
inventions checks that it holds nothing that the line and its context do not
omissions  checks that it drops nothing that the line holds
reader     sends a failed check back to the model, and in the end gives a reading or one of the `refusals`
"""
