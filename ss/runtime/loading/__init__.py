"""Turns a file and its imports into a checked program, and keeps each file's FILE.lock.

loader           parses, follows imports, has loose lines decoded, and then checks every module
agent_skills     reads an imported SKILL.md
entries          a statement together with its opcodes, or with the problem that it has
decoding         takes each loose line's reading from the lock, or else from the decoder
locked_readings  decides whether a saved reading still holds for its line
lock             the format of the lock file (readings and pinned contracts), and its migration
pins             compares MCP tools with their pinned contracts
pinned_servers   stands in for a server that was not started, with the tools pinned for it

Invariants:
- Loading runs no line and writes no lock file. Saving readings and pins is a separate step, which the caller takes.
- A bad line or import does not end loading. It is listed in `Loaded.problems`, and `runnable` then raises Refused.
- A file is loaded once, however often it is imported, and its module comes after those of its imports.
- A lock file is replaced atomically, and one from a newer Strusky is refused.
- Only the newest version is written, and only when something in the lock has changed.
"""
