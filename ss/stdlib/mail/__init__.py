"""The tools for mail."""
