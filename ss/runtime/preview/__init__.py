"""Shows what each line does to the user's data, by running the program's own VM with nothing written or sent.

pending    rewrites a program so that it needs no answer from outside, and says which lines hang on one
probes     adds calls that record what each line takes and gives
running    runs that program: it reads files, and only notes what would be shown, written or sent
outcomes   words the records, with `tables` for what became of a table and `doubts` for likely mistakes
views      gives them as text and as JSON
counting   how many mails a run will send, for the question before the first
choices    the program with one of a doubtful line's readings
moments    finds the values at one line and turn of a past run, from its journal

Invariants:
- No file of the user's is changed, no journal or lock is saved, and no model, server, command or site is called.
- No value is made up. What hangs on an answer is shown as not known yet.
- A figure that comes from a sample says so.
"""
