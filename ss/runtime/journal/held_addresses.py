"""The webhook addresses among a run's inputs. They are in a private file of their own, only while the run may go on."""

import json
from contextlib import suppress
from pathlib import Path

from ss.host import atomic
from ss.host.found_webhooks import FoundWebhooks
from ss.runtime.journal import database

_VERSION = 1


def _path(run: str) -> Path:
    return database.journal_path(run).with_suffix(".addresses")


def hold(run: str, found: FoundWebhooks) -> None:
    if found.by_digest:
        held = {"version": _VERSION, "secrets": [*found.by_digest.values()]}
        atomic.replace_file(_path(run), json.dumps(held).encode(), 0o600)


def restore(run: str, found: FoundWebhooks) -> None:
    """If the file is gone or cannot be read, whoever needs an address says that it is missing."""
    with suppress(OSError, ValueError):
        match json.loads(_path(run).read_bytes()):
            case {"version": version, "secrets": list(secrets)} if version == _VERSION:
                for secret in secrets:
                    found.add(str(secret))


def release(run: str) -> None:
    atomic.patiently(_path(run).unlink, missing_ok=True)
