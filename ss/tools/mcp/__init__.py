"""Calling MCP servers. Only a program that imports a server loads this package."""
