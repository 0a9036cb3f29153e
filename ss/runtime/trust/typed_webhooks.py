"""Registers the webhook addresses in a program's source as secrets, so that its journal never holds them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ss.host import disk
from ss.host.secrets import Secrets
from ss.lang import limits
from ss.lang.diagnostics import Problem


def add_typed_webhooks(secrets: Secrets, programs: Iterable[Path]) -> None:
    for path in filter(os.path.isfile, programs):  # a pipe can be read only once
        with suppress(Problem):  # loading reports it
            secrets.add_webhooks(f"webhook in {path.name}", disk.read_text(path, limits.SOURCE_BYTES))
