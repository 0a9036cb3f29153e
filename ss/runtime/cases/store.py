"""A case's file: `NAME.json` in the folder `PROGRAM.ss.tests`."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ss.host import atomic, disk, windows
from ss.lang import limits
from ss.lang.diagnostics import Diagnostic, Problem, Refused

VERSION = 1
_NAME = re.compile(r"\w(?:[\w .-]{0,78}\w)?")


class Answer(BaseModel):
    """What one call gave: a file's contents, a model's or a person's answer, the date."""

    tool: str
    request: str  # a digest
    about: str  # the start of it, for whoever reads the file
    value: Any = None  # as a journal stores it
    error: tuple[str, str] | None = None  # the title and hint of one that a `try` caught


class Results(BaseModel):
    printed: list[str] = []
    files: dict[str, list[Any]] = {}  # what each write to it gave
    sent: list[str] = []  # the calls that act outside


class Case(BaseModel):
    version: int = VERSION
    inputs: dict[str, Any] = {}
    results: Results = Results()
    answers: list[Answer] = []


def folder_of(program: Path) -> Path:
    return program.with_name(f"{program.name}.tests")


def names_of(program: Path) -> list[str]:
    return sorted(path.stem for path in folder_of(program).glob("*.json"))


def path_of(program: Path, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise Refused([Diagnostic(f"A case cannot be called {name!r}.", "Use letters, digits, spaces and dashes.")])
    return folder_of(program) / f"{name}.json"


def read_case(program: Path, name: str) -> Case:
    path = path_of(program, name)
    try:
        data = json.loads(disk.read_bytes(path, limits.CASE_BYTES))
        if isinstance(data, dict) and isinstance(version := data.get("version"), int) and version > VERSION:
            raise Problem(f"{path} was made by a newer Strusky.", "Upgrade Strusky to run it.")
        return Case.model_validate({**data, "version": data["version"]})
    except (ValueError, ValidationError, KeyError, TypeError, RecursionError):
        raise Problem(f"The case {path} is damaged.", "Delete it, and keep a good run again.") from None


def write_case(program: Path, name: str, case: Case) -> Path:
    path, data = path_of(program, name), json.dumps(case.model_dump(exclude_none=True), ensure_ascii=False, indent=1)
    if len(encoded := f"{data}\n".encode(errors="backslashreplace")) > limits.CASE_BYTES:
        title = f"This run's files and results are over {limits.CASE_BYTES:,} bytes, which is too much for a case."
        raise Problem(title, "Run the program on a smaller file, and keep that run.")
    windows.check_name(str(path))
    try:
        if path.parent.is_symlink() or path.is_symlink():
            raise Problem(f"{path} leads through a link, so nothing is saved there.", "Remove the link.")
        path.parent.mkdir(exist_ok=True)
        atomic.replace_file(path, encoded)
    except OSError as error:
        raise disk.file_problem("save", path, error) from None
    return path
