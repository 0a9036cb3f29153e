"""Translates one loose line into opcodes. The model writes the reading, and code only checks it.

scope, known   what is known just before a line: tools, registers, the table in hand, open blocks
trial          runs the lines so far on the user's own rows, for real columns and values and to try a reading
line           the line in that scope, cut into `pieces`
shortlist      picks which of a program's own tools to show to the model
reader         gives a reading or one of the `refusals`: `server_reader` does, or small_model/. `readers` chooses
translate/     the prompts, and the model's Python or SQL turned into opcodes
proofs/        the checks that refuse a reading
small_model/   what only the embedded model needs

Invariants: the model's code is parsed and never run. No code here proposes a reading or knows a tool's phrasing. A
reading asks the model at run time only if its line says `infer`.
"""
