"""The language server behind `strusky lsp`, on pygls. It words for an editor what `runtime.editing` has loaded.

server       the protocol's handlers, and the loop that reads its messages
workspace    the open documents, and when each is checked and read by the model
document     one version of a file: its path, its working folder, and positions in its text
diagnostics  errors and warnings at their places
hover        a line's English and its preview
completion   tools, registers and columns
definition   where a skill is defined

Invariants:
- No command is started, no model is downloaded, and none of the user's files, locks or agreements is written.
- A model server that a folder names is used only if the user has agreed to it elsewhere.
- The model reads in a thread of its own, and only after a pause in the typing. A newer text cancels that reading.
- Standard output carries only the protocol.
"""
