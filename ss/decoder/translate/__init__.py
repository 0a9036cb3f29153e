"""What the model is shown, and how its code becomes opcodes.

prompt    the instructions, the examples and the question for one line
reply     translates statements, with `expressions` for values and `calls` for calls
triggers  translates and checks a line that says when the program starts
"""
