"""Tests for programs: a run that was right is kept as a case, and the program is later held to it.

store        a case's file, beside its program
recording    replays a past run, to learn all that it took and gave
running      runs a program on a case's saved answers
differences  says in plain words how two results differ
testing      keeps a case, and tests one
comparing    two past runs side by side

Invariants:
- A test writes no file and makes no outside call. It asks a model only if it is live.
- A case holds no secret, and no path of the computer that it was made on.
"""
