"""The scout: a copy of the VM that runs ahead to find the calls that can start early.

scout            its run loop. Start here
registers        its registers, which hold a sketch in place of an unknown value
abstract_values  a sketch is an abstract value: a kind, and the parts that the value is sure to have
failures         evaluates an expression on sketches, to learn whether it may fail
survey           does that for a line or a skipped block, along every path
skips            what a block whose condition is unknown may set and call
paths            the known pieces of a file name that is partly unknown
"""
