"""The tools for texts."""
