"""The tests that are skipped on Windows or under Wine, and why. A pattern is matched against a test's id."""

import ctypes
import sys
from fnmatch import fnmatchcase

ON_WINDOWS = sys.platform == "win32"
UNDER_WINE = ON_WINDOWS and hasattr(ctypes.cdll.ntdll, "wine_get_version")

# whose lack it is, the reason, and the tests
SKIPS = []


def reason_to_skip(test):
    here = {"Windows": ON_WINDOWS, "Wine": UNDER_WINE}
    for whose, reason, patterns in SKIPS:
        if here[whose] and any(fnmatchcase(test, f"*{each}*") for each in patterns):
            return f"{whose}: {reason}"
    return None
