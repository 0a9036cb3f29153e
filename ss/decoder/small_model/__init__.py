"""What only the embedded model needs. Word tables and weights live here, and only choose among its drafts.

reader      picks the prompt for a line, and gives a reading. Start here
steps       cuts a line that holds several
tables      which lines are about a table, and their prompt; `sql_hints` mends and checks the reply
writer      gets `drafts` from the model, in one of the `layouts`
weighing    checks a draft and those that the model nearly wrote, and decides or asks
ranking     weights for the drafts
hints       turns a draft of Python down, by `inventions`, `omissions` and `numerals`
triggers    hints about triggers
tools       which of the standard tools that it was not taught to show it, with `actions` for those that reach outside
"""
