"""Translates one loose line into opcodes. The model writes the reading, and code only checks it.

scope, known   what is known just before a line: tools, registers, the last result, open blocks
line           the line in that scope, cut into `pieces` and `numerals`
shortlist      picks which of a program's own tools to show to the model
writers        gets `drafts` of code from a server, or from the embedded model through small_model/
reader         checks each draft, sends a failed check back, and gives a reading or one of the `refusals`
translate/     the prompt, and the model's code turned into opcodes
proofs/        the checks that refuse a reading
small_model/   what only the embedded model needs

Invariants: the model's code is parsed and never run. No code here proposes a reading or knows a tool's phrasing. A
reading asks the model at run time only if its line says `infer`.
"""
