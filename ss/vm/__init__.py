"""The virtual machine, which runs linked instructions, and the scout, which runs ahead of it to find calls to prefetch.

machine    the run loop, the step limit and error handling
steps      compiles each instruction to a function
source     writes expressions and assignments as Python code, which calls `operations`
hot        joins that code for a whole loop, once it has turned many times
frames     the state: call stack, loops and held outputs
registers  variables, with copy-on-write values; `indexes` makes `in` quick
addresses  gives each effect a stable position in the run, for the journal
scout      runs speculatively on a copy of the state, with `skips` for blocks whose condition is unknown
foreseen   the scout's registers, which hold one of the `sketches` in place of an unknown value
refusals   whether an expression may refuse such a value; `survey` asks that of a line or a skipped block
pure       the tools that need no I/O, declared through `registry` and written in `lists`, `texts`, `numbers` and `rows`
amounts    a column's numbers, for those tools; `matching` pairs rows, and `likeness` compares names
choices    the choices of a `one of` that come from a register

Invariants:
- There is no I/O, clock or randomness. The VM returns each need as an effect, so the same answers give the same run.
- Changing a list or record through one register never changes what another register holds.
- The scout never changes the VM's state, and never guesses a branch or that a line will accept an answer.
"""
