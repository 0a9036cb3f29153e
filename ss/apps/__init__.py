"""The ways in for people: the command, the studio, the language and MCP servers, the watcher. Each calls `runtime.entry`."""
