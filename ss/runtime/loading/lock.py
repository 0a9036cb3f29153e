"""FILE.lock: loose lines' readings and MCP tools' contracts. Both are sorted, so moving a line changes nothing."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel, Json, PositiveInt, ValidationError

from ss.host import atomic, disk
from ss.lang import limits
from ss.lang.diagnostics import Problem, Span

VERSION = 3  # 2 added `known`, and 3 `checks`
_HEADER = "# How Strusky read this program's loose lines. Keep it with the program.\n"
_PINS_HEADER = "# The [[contract]] tables hold the MCP tools that this program uses, as they were when accepted.\n"


class Saved(BaseModel):
    """One [[reading]] table: a loose line, and the exact lines that it was read as."""

    line: str
    exact: list[str]
    known: list[str] | None = None  # the registers that the line spoke of, as "list $names"; None: it holds anywhere
    checks: PositiveInt  # the version of the checks that it passed (see ss/decoder/proofs/versions.py)
    tools: list[str] = []  # the signatures that it was read against, standard tools aside
    confirmed: bool = True  # false until a run has shown it and gone ahead


class PinnedParameter(BaseModel):
    name: str
    type: str = "any"  # several are joined by " or "
    required: bool = False
    enum: list[str | bool | int | float] | None = None
    enum_json: list[Json[Any]] = []  # values that are lists or records, which may hold a null that TOML cannot


class Pin(BaseModel):
    """One [[contract]] table: an MCP tool's parameters as they were when accepted."""

    tool: str  # as the program calls it
    parameter: list[PinnedParameter] = []  # in the server's order, which positional arguments follow


class Lock(BaseModel):
    version: int
    reading: list[Saved] = []
    contract: list[Pin] = []


def lock_path(program: Path) -> Path:
    return program.with_name(program.name + ".lock")


def read_lock(program: Path) -> Lock:
    """Read a program's lock file. A missing one counts as empty, and a damaged or newer one raises Problem."""
    if not (path := lock_path(program)).exists():
        return Lock(version=VERSION)
    where = Span(str(path), 0)
    try:
        data = tomllib.loads(disk.read_text(path, 20 * limits.SOURCE_BYTES))
        if isinstance(version := data.get("version"), int) and version > VERSION:
            raise Problem("This lock file comes from a newer Strusky.", "Upgrade Strusky, or delete the file.", where)
        return Lock.model_validate(_migrated(data))
    except (tomllib.TOMLDecodeError, ValidationError, RecursionError) as error:
        reason = f": {error}" if isinstance(error, tomllib.TOMLDecodeError) else ""
        hint = "Restore it from a copy, or delete it to have the loose lines read and the tools pinned again."
        raise Problem(f"This lock file is damaged{reason}.", hint, where) from None


def _migrated(data: dict[str, Any]) -> dict[str, Any]:
    """Bring an older lock up to date, in memory only. Its readings passed the first version of the checks."""
    if data.get("version") != VERSION and isinstance(rows := data.get("reading"), list):
        return data | {"reading": [row | {"checks": 1} if isinstance(row, dict) else row for row in rows]}
    return data


def write_lock(program: Path, lock: Lock) -> None:
    """Replace a program's lock file with one of the newest version, or remove it if it is empty. Raises OSError."""
    tables: dict[str, Any] = lock.model_dump(exclude_defaults=True, exclude={"version"}, round_trip=True)
    if not tables:
        lock_path(program).unlink(missing_ok=True)
        return
    parts = [_table(name, row) for name, rows in tables.items() for row in rows]
    head = _HEADER + (_PINS_HEADER if lock.contract else "") + tomli_w.dumps({"version": VERSION})
    atomic.replace_file(lock_path(program), "".join([head, *parts]).encode())


def _table(name: str, row: dict[str, Any]) -> str:
    """Write one TOML table. tomli-w would fold short ones onto one line, and a diff would then change shape."""
    inner = [_table(f"{name}.parameter", each) for each in row.pop("parameter", [])]
    return "".join([f"\n[[{name}]]\n{tomli_w.dumps(row)}", *inner])
