"""The tools for lists and records."""
