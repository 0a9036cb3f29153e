"""Writes a program as an Agent Skills folder.

export        loads and locks the program, and joins the parts below
contents      gathers the program's files, and leaves out settings and keys
instructions  words the folder's SKILL.md, from the audit
folder        puts the folder in place

Invariants:
- The program is at the top of the folder and its imports are below it, so it needs no --allow-read wherever it runs.
- A folder is replaced only if it is this program's export, exactly as it was written.
"""
