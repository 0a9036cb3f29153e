"""Keeps standard input and output for a protocol."""

import os


def take_standard_streams() -> tuple[int, int]:
    """Give descriptors for both. From now on other code reads nothing, and what it prints goes to standard error."""
    taken = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return taken
