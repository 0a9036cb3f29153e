"""The tools for single numbers."""
