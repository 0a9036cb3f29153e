"""The virtual machine, which runs linked instructions, and the scout, which runs ahead of it to find calls to prefetch.

It knows no tool. A linked program brings its pure ones, each with its function, and any other call is an effect.

machine     the run loop, the step limit and error handling. Start here
steps       compiles each instruction to a function
source      writes expressions and assignments as Python code, which calls `operations`
hot         compiles a whole loop to one function, once it has turned many times
frames      the state: call stack, loops and held outputs
registers   variables, with copy-on-write values; `indexes` makes `in` quick
addresses   gives each effect a stable position in the run, for the journal
choices     the choices of a `one of` that come from a register
examples    the table after `with examples=`
flow        what an instruction reads and sets, and where a loop ends
variation   which loops an argument changes with, for the check on file names that collide
scout/      runs speculatively on a copy of the state

Invariants:
- There is no I/O, clock or randomness. The VM returns each need as an effect, so the same answers give the same run.
- Changing a list or record through one register never changes what another register holds.
- The scout never changes the VM's state, and never guesses a branch or that a line will accept an answer.
"""
