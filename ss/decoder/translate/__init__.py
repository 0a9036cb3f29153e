"""What the model is shown, and how its code becomes opcodes.

prompt    the instructions, the examples and the question for one line; `schemas` shows tables, and `chat` is a server's
reply     translates statements, with `expressions` for values, `calls` for calls and `formats` for format codes
sql/      translates a statement of SQL among them
results   keeps a result from taking over a name
triggers  completes a line that says when the program starts
"""
