"""The tools for the console, waiting and commands.

declarations  %print, %log, %alert, %ask, %review, %wait and %shell
shell         runs the child process of %shell
review        the questions of %review

Invariants:
- %shell uses no shell: it takes a list of arguments, so a value never becomes two. The compiler splits a
  written command, and the runtime checks --allow-shell.
- A command is limited in time and output, and is killed when its call ends (with its process group, except on Windows).
"""
