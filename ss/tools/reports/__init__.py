"""Draws charts and writes reports."""
