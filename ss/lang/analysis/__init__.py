"""Static analysis: what can be said about a loaded program without running it.

check      a program's errors and warnings together
warnings   likely mistakes, with `mutations` for untrusted data that reaches a change with nobody asked
flow       taint analysis: what can depend on a model's answer, or on another chosen source
audit      everything that a program can do
explain    each statement beside its meaning, worded by `english`
fmt        a file's text in exact form
tools      the tools that a program can call, as text or JSON

Invariants:
- Nothing here runs a line, calls a model, starts a server or writes a file.
- A warning never refuses a program. The errors that do are found by the loader and the compiler.
- `flow` may over-report, and never under-reports.
"""
