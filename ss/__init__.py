"""Strusky, a small virtual machine for Structured Skills. See docs/python.md."""

from typing import TYPE_CHECKING

from ss.host.version import VERSION
from ss.lang.diagnostics import Diagnostic, Problem, Refused, StruskyError

if TYPE_CHECKING:
    from ss.api import Program, Result, load, run
    from ss.models.custom_model import LocalModel
    from ss.stdlib.memory.base import MemoryStore

__version__ = VERSION
__all__ = [
    "Diagnostic",
    "LocalModel",
    "MemoryStore",
    "Problem",
    "Program",
    "Refused",
    "Result",
    "StruskyError",
    "load",
    "run",
]


def __getattr__(name: str) -> object:
    """Import the Python interface on first use, so that `strusky --version` need not."""
    if name not in __all__:
        raise AttributeError(f"module 'ss' has no attribute {name!r}")
    from ss import api

    return getattr(api, name)
