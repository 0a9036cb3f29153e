"""The ways in for people: the command, the studio, the MCP server and the watcher. Each calls `runtime.entry`."""
