"""Checks a decoded program, and links it into the instructions that the VM runs.

program       the input: modules of opcodes, and which tool each name means
blocks        nests a file's lines into a tree of blocks
checks        finds the errors that refuse a program, with `envelopes` for a loop over a tool's whole result
conditions    finds the conditions that can only go one way
updates       finds the loops that change their rows
growth        finds the assignments that only add to their target
arguments     binds a call's arguments to its tool's parameters
cron          respells a schedule's names and wrapping ranges
commands      splits a %shell command into arguments, and `dashes` keeps its values from being options
json_schema   walks a JSON Schema, for `schemas` and for ss/mcp/contracts/
schemas       turns an MCP server's JSON schemas into signatures, and fits arguments to them
triggers      checks a trigger's schedule or pattern
skill_tools   describes a file's skills as MCP tools
agent_skills  the tools that an imported SKILL.md gives
link          lowers a checked program to instructions
data_marks    marks where data goes into a path or a report's Markdown
origins       traces a value back to the lines that made it, and `sorts` says what it therefore is
instructions  the output: the instruction set of the VM

Invariants:
- There is no I/O. Imports are loaded and loose lines decoded before a module arrives here.
- `check` returns a module's errors together, and `link` assumes that there were none.
- After linking, an expression calls only pure tools. Every other call, and every infer, is an instruction of its own.
"""
