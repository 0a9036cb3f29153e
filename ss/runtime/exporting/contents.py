"""The files of an exported program. An import from outside its folder moves to `imports/`, and its line follows."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ss.host import disk
from ss.host.secrets import Secrets
from ss.lang import limits
from ss.lang import opcodes as op
from ss.lang.compiler.agent_skills import SKILL_FILE
from ss.lang.diagnostics import Problem, Span
from ss.lang.effects import AgentSkill
from ss.lang.masking import has_key
from ss.lang.syntax import printer
from ss.lang.syntax.servers import entry_source, split_source
from ss.runtime.loading.loader import Loaded, Source, imported_file
from ss.runtime.loading.lock import lock_path, read_lock
from ss.stdlib.agent_skills import is_inside
from ss.stdlib.files.bounds import Bounds

_LITTER = ("__pycache__", ".git", ".DS_Store", "Thumbs.db")  # left out without a word
_SETTINGS = re.compile(
    r"(?i)\..*|config\.toml|mcp(_servers)?\.json|(credentials|secrets?)\.(json|toml|ya?ml)|id_(rsa|ecdsa|ed25519)"
    r"|.*\.(env|pem|p12|pfx)"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY")
_PASSWORD = re.compile(r"""(?i)://[^/\s@"':]+:(?![$<{*]|pass(word)?@)[^/\s@"']+@""")  # in an address
_USUAL_PARTS = (SKILL_FILE.lower(), "scripts", "references", "assets")


class File(NamedTuple):
    data: bytes
    executable: bool = False


@dataclass(slots=True)
class Contents:
    """Each place is a path inside the exported folder."""

    program: str
    files: dict[str, File] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # with the reason


def gather(loaded: Loaded, secrets: Secrets, bounds: Bounds, config: Path | None) -> Contents:
    """Raises Problem if the program holds a key, or is too large."""
    gatherer = _Gatherer(_absolute(loaded.sources[-1].path), secrets, bounds, config)
    for source in loaded.sources:
        gatherer.add_source(source)
    return gatherer.contents


def _absolute(path: Path | str) -> Path:
    return Path(os.path.abspath(path))


class _Gatherer:
    def __init__(self, program: Path, secrets: Secrets, bounds: Bounds, config: Path | None) -> None:
        self.contents = Contents(program.name)
        self._home, self._secrets, self._bounds = program.parent, secrets, bounds
        self._config = config and os.path.realpath(config)
        self._moved: dict[Path, str] = {}  # the new place of each folder
        self._size = 0

    def add_source(self, source: Source) -> None:
        place, lines = self._place(source.path), source.text.split("\n")
        self._refuse_keys(source.path, source.text)
        for entry in reversed(source.entries):
            opcodes = [self._import(source, each) if isinstance(each, op.Import) else each for each in entry.opcodes]
            if opcodes != [*entry.opcodes]:
                exact = "\n".join(map(printer.line, opcodes))
                lines[entry.span.line - 1 : entry.statement.last_line] = [f"{exact}  {entry.statement.comment}".strip()]
        self._add(place, File("\n".join(lines).encode()))
        locked = {saved.line for saved in read_lock(source.path).reading}
        if unsaved := next((each for each in source.entries if each.loose and each.span.source not in locked), None):
            hint = "Copy the program to a folder that you can write to, and export it from there."
            raise Problem("This line's reading could not be saved in the lock file.", hint, unsaved.span)
        if (lock := lock_path(source.path)).exists():
            self._refuse_keys(lock, text := disk.read_text(lock, limits.EXPORT_BYTES))
            self._add(f"{place}.lock", File(text.encode()))

    def _import(self, source: Source, wanted: op.Import) -> op.Import:
        """The import as the exported file must write it. What it names is gathered too."""
        if not (file := imported_file(wanted.source, _absolute(source.path).parent)):
            return wanted
        if skill := source.module.agent_skills.get(wanted.name):
            place = self._add_skill(skill, _calls_to(source, wanted.name))
        elif module := source.module.imports.get(wanted.name):
            place = self._place(Path(module.file))
        else:
            place = self._place(file)
            self.contents.left_out[place] = "it is a list of servers, which may hold keys. Put yours there"
        entry, written = split_source(wanted.source)
        path = posixpath.relpath(f"/{place}", posixpath.dirname(f"/{self._place(source.path)}"))
        if path == posixpath.normpath(written):
            return wanted
        path = path if path.startswith("../") else f"./{path}"
        return wanted.but(source=path if entry is None else entry_source(entry, path))

    def _place(self, file: Path) -> str:
        file = _absolute(file)
        if file.is_relative_to(self._home):
            return file.relative_to(self._home).as_posix()
        return f"{self._new_place(file.parent)}/{file.name}"

    def _new_place(self, folder: Path) -> str:
        if folder not in self._moved:
            taken = {each.casefold() for each in self._moved.values()}
            names = (f"imports/{folder.name or 'top'}{f'-{n}' if n > 1 else ''}" for n in count(1))
            free = (each for each in names if each.casefold() not in taken and not os.path.lexists(self._home / each))
            self._moved[folder] = next(free)
        return self._moved[folder]

    def _add_skill(self, skill: AgentSkill, calls: str) -> str:
        """Returns the place of its SKILL.md."""
        file = _absolute(skill.file)
        self._refuse_keys(Path(skill.file), disk.read_text(file, limits.SOURCE_BYTES))
        is_shared = self._home.is_relative_to(file.parent)  # with the program, and so with the user's own files
        place = self._new_place(file.parent) if is_shared else posixpath.dirname(self._place(file))
        for part in _listing(file.parent):
            if not is_shared or part.name.lower() in _USUAL_PARTS or _is_named(part, f"{skill.instructions} {calls}"):
                for path, inner in self._walk(part, f"{place}/{part.name}", (file.parent,)):
                    self._add_skill_file(path, inner)
        return f"{place}/{file.name}"

    def _walk(self, path: Path, place: str, above: tuple[Path, ...]) -> Iterator[tuple[Path, str]]:
        if path.name in _LITTER:
            return
        real = Path(os.path.realpath(path))
        if not is_inside(path, above[0]):
            self.contents.left_out[place] = "it is a link that leads outside its skill's folder"
        elif str(real) == self._config or any(_SETTINGS.fullmatch(each.name) for each in (path, real)):
            self.contents.left_out[place] = "it is hidden, or holds settings or keys"
        elif path.is_file():
            yield path, place
        elif path.is_dir() and not any(map(path.samefile, above)):
            for each in _listing(path):
                yield from self._walk(each, f"{place}/{each.name}", (*above, path))
        else:
            self.contents.left_out[place] = "it is not an ordinary file"

    def _add_skill_file(self, path: Path, place: str) -> None:
        self._bounds.to_read(str(path))
        data = disk.read_bytes(path, limits.EXPORT_BYTES)
        if self._holds_key(data.replace(b"\0", b"").decode(errors="replace")):  # the zero bytes of UTF-16
            self.contents.left_out[place] = "it holds something that looks like a key or password"
        elif place not in self.contents.files:
            self._add(place, File(data, bool(path.stat().st_mode & 0o100)))

    def _add(self, place: str, file: File) -> None:
        self.contents.files[place] = file
        self._size += len(file.data)
        if self._size > limits.EXPORT_BYTES or len(self.contents.files) > limits.EXPORT_FILES:
            title = f"An export holds at most {limits.EXPORT_FILES:,} files and {limits.EXPORT_BYTES:,} bytes."
            raise Problem(title, f"Take what is not needed out of the skills that it imports. It got as far as {place}")

    def _holds_key(self, text: str) -> bool:
        is_known = self._secrets.hide(text) != text
        return is_known or has_key(text) or bool(_PRIVATE_KEY.search(text) or _PASSWORD.search(text))

    def _refuse_keys(self, path: Path, text: str) -> None:
        for number, line in enumerate(text.split("\n"), 1):
            if self._holds_key(line):
                title = "This line holds something that looks like a key or password, so nothing was exported."
                hint = "Take it out. A program can get it from an `input`, which each user fills in."
                raise Problem(title, hint, Span(str(path), number))


def _calls_to(source: Source, alias: str) -> str:
    nodes = op.walk(tuple(line.opcode for line in source.module.lines))
    calls = (each for each in nodes if isinstance(each, op.Calling) and each.tool.startswith(f"{alias}."))
    return " ".join(printer.value(each.args[0]) for each in calls if each.args)


def _is_named(part: Path, text: str) -> bool:
    """Whether a text has a file's whole name, or a folder's with a slash after it."""
    return bool(re.search(rf"(?<![\w-]){re.escape(part.name)}{'/' if part.is_dir() else '(?![0-9A-Za-z_-])'}", text))


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise disk.file_problem("list", folder, error) from None
