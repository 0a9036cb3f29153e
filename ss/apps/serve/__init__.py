"""The MCP server behind `strusky serve`. The skills that it offers are run by ss/runtime/skills.py.

server   builds the server from tool definitions and a function that calls them
bridges  the tools `llm` and `memory`, which offer the model and the folder's memory
stdio    the transport over standard input and output
http     the streamable HTTP transport

Invariants:
- A call reaches its tool only with every required argument and no unknown one.
- A call that fails gives an error result, with keys masked, and the server goes on.
- Over stdio, the program cannot read or write the protocol's streams.
- Over HTTP, the server listens on 127.0.0.1 only, and every request needs the bearer token.
"""
