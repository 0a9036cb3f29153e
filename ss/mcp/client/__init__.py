"""The MCP client, which calls the tools of imported servers. A run loads it only if its program imports a server.

servers     a session's connections, each opened on first use
sources     turns an import's source into a command or a URL, with `oauth_settings` for an entry's "oauth"
connection  one server's lifetime: open, call, open again after a loss, and close
channel     one handshake and the SDK's client for it, with `listing` to page through the tools
failures    the words for what went wrong
process     the stdio transport, with `group` to end the server's whole process group
remote      the streamable HTTP transport, which tells whether a lost call was run. `proxies` makes its clients
signin      OAuth for a remote server, with `clocks` to stop the time limits while the person is busy
wire        repairs slightly malformed messages before the SDK sees them
results     turns a tool's result into a value

Invariants:
- The client offers no sampling, so a server cannot use Strusky's model (the infer promise).
- A server that Strusky starts ends with it. On Unix that holds even if Strusky is killed.
- A call that may have acted is sent again only if its tool is read-only or idempotent.
- A sign-in's tokens go only to their own server and its sign-in service, and are masked even in results.
- A server inherits only a few environment variables. The secrets that it is given are masked in its errors and in its
  tools' descriptions.
"""
