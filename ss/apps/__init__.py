"""The ways in: the command, the studio, the language and MCP servers and the watcher. Each calls `runtime.entry`."""
