"""Loads a program in exact form, with no session."""

from pathlib import Path

import anyio
import anyio.lowlevel

from ss.lang.diagnostics import Diagnostic
from ss.runtime.loading.loader import Loader
from ss.stdlib.catalog import BUILTINS


def load(source):
    async def refuse(path, entries, tools):
        for entry in entries:
            if entry.loose:
                entry.problem = Diagnostic("Loose.", "Make it exact.", entry.span)

    return anyio.run(
        Loader(
            BUILTINS, refuse, may_read=lambda path: anyio.lowlevel.checkpoint(), allow=None, connect=None, start="never"
        ).load,
        Path("nowhere/a.ss"),
        source,
    )
