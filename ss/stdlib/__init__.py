"""The tools that reach outside the VM, in a folder for each subject. The pure tools are in ss/vm/.

toolbox  the `@tool` decorator and the Toolbox base class
catalog  the list of toolboxes, and the signatures of all standard tools
python   calls a Python caller's own functions as tools
mcp/     calls the tools of imported MCP servers
files/, documents/, tables/, web/, memory/ and system/ hold the standard tools, each folder's in its `declarations`.

Invariants:
- No tool here reaches the language model (the infer promise), and import-linter checks this.
- A standard tool is declared once. Its method gives the signature, its docstring the line in the manual, and its
  `Access` what a call may do.
- A tool only acts. Journaling, prefetching and resuming belong to the runtime.
- Every run imports the `declarations`, so they import heavy libraries only on use.
"""
