"""The exact grammar: source text to opcodes, and opcodes back to text.

lexer        turns text into tokens
statements   cuts a file into statements, each with its span and comments
parser       parses one statement, using `expressions` for values and `shapes` for what follows `infer ... as`
cursor       holds the position in the tokens, and the steps that those three share
servers      holds a server's name in a JSON file as a part of its import's source
printer      writes an opcode as one exact line

Invariants:
- There is no I/O, and no knowledge of which tools or registers exist.
- Any text can be tokenized. A statement outside the grammar is "loose": `parse` returns None, and the decoder reads it.
- Printing round-trips: `parse(printer.line(opcode)) == opcode`. Lock files and journals store opcodes as such lines.
"""
