"""The tests on Windows and under Wine: which are skipped and why, and how they keep text."""

import ctypes
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

ON_WINDOWS = sys.platform == "win32"
UNDER_WINE = ON_WINDOWS and hasattr(ctypes.cdll.ntdll, "wine_get_version")

# whose lack it is, the reason, and patterns for the tests' ids
SKIPS = [
    ("Windows", "the stand-in for a command is a script for /bin/sh", ["test_commands_are_found_through_pathext"]),
]


def reason_to_skip(test):
    here = {"Windows": ON_WINDOWS, "Wine": UNDER_WINE}
    for whose, reason, patterns in SKIPS:
        if here[whose] and any(fnmatchcase(test, f"*{each}*") for each in patterns):
            return f"{whose}: {reason}"
    return None


def skip_for_link(*_, **__):
    """Stands in for os.symlink under Wine."""
    pytest.skip("Wine: it reports a symbolic link as made, and makes none")


def keep_text_as_typed():
    """Make the tests' own read_text and write_text use UTF-8 and plain line ends. The product's keep Windows' ways."""
    tests = str(Path(__file__).parents[1])

    def with_defaults(method, **defaults):
        def call(path, *args, **options):
            if sys._getframe(1).f_code.co_filename.startswith(tests) and len(args) == ("newline" in defaults):
                options = defaults | options
            return method(path, *args, **options)

        return call

    Path.read_text = with_defaults(Path.read_text, encoding="utf-8")
    Path.write_text = with_defaults(Path.write_text, encoding="utf-8", newline="")
