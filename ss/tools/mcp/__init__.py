"""The MCP client, which calls the tools of imported servers. A run loads it only if its program imports a server.

servers     a session's connections, each opened on first use
sources     turns an import's source into a command or a URL
connection  one server's lifetime: start, list tools, call and close
process     the stdio transport, with `group` to end the server's whole process group
remote      the streamable HTTP transport
wire        repairs slightly malformed messages before the SDK sees them
results     turns a tool's result into a value

Invariants:
- The client offers no sampling, so a server cannot use Strusky's model (the infer promise).
- A server that Strusky starts ends with it. On Unix that holds even if Strusky is killed.
- A server inherits only a few environment variables. The secrets that it is given are masked in its errors and in its
  tools' descriptions.
"""
