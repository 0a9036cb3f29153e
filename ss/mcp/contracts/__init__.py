"""Compares tool contracts: the names, parameters, types, `required` and `enum` of two lists of tools.

schema   normalizes a JSON Schema into a Contract, walking it with ss/lang/compiler/json_schema.py
dumps    reads tool lists in the MCP, OpenAI and SWAIG formats, and writes our own
compare  lists the divergences between two sets of contracts
ledger   the TOML file of verdicts on known divergences
gate     combines divergences and verdicts into a pass or a failure
breaks   decides whether a changed contract breaks one particular call, for ss/runtime/loading/pins.py

Invariants:
- A tool that cannot be read is an error. Skipping it would let it pass as equal.
- A dump is sorted, so equal contracts give equal text.
- Nothing here starts a server: the caller supplies a server's tool list.
"""
