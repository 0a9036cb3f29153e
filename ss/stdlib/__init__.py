"""The standard tools, in a folder for each subject. File formats are in ss/formats/.

registry  the `@tool` decorator, and the Toolbox base class
pure      the modules of the tools that need nothing from outside
catalog   the toolboxes, and the signatures of all standard tools
python    calls a Python caller's own functions as tools

To add a tool, put `@tool` on a function or a Toolbox's method in its subject's folder, usually in `declarations`.

Invariants:
- No tool here reaches the language model (the infer promise), and import-linter checks this.
- A tool is declared once. Its function gives the signature, its docstring the line in the manual, and its `Access`
  what a call may do.
- A tool only acts. Journaling, prefetching and resuming belong to the runtime.
- Every run imports the `declarations`, so they import heavy libraries only on use.
"""
