"""Static analysis: what can be said about a loaded program without running it.

warnings   likely mistakes
mutations  untrusted data that reaches a change with nobody asked
flow       taint analysis: what can depend on a model's answer, or on another chosen source
english    each opcode as an English sentence

Invariants:
- Nothing here runs a line, calls a model, starts a server or writes a file.
- A warning never refuses a program. The errors that do are found by the loader and the compiler.
- `flow` may over-report, and never under-reports.
"""
