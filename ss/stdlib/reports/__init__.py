"""The tools for charts and reports."""
