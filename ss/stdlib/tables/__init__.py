"""The tools for tables."""
