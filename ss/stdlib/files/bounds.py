"""Where a program may read and write. Every path here has had its `..` and symbolic links resolved."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from ss.host.config import data_home, user_config
from ss.lang.compiler.agent_skills import is_agent_skill
from ss.lang.diagnostics import Problem, harmless
from ss.lang.hints import needs_option
from ss.lang.values import Value

_LONGEST_PATH = 4096
# What a program may not write unless --allow-write names it, by how its name ends.
_PROTECTED = {
    "/config.toml": "it is a settings file",
    "/mcp_servers.json": "it is a settings file",
    ".ss": "it is a program",
    ".ss.lock": "it holds what a program's lines mean",
}
_SETTINGS = re.compile(r"\.(env|git|ht).*|.*(rc|config|profile|ignore|\.(json|toml|ya?ml|ini|cfg|conf))", re.IGNORECASE)


class Place(NamedTuple):
    """What a person is asked to let a program read: a file, a whole folder, or only a folder's own files."""

    path: Path
    own_files: bool = False

    def __str__(self) -> str:
        if self.own_files:
            return f"the files in {self.path}"
        return f"everything in {self.path}" if self.path.is_dir() else str(self.path)


class OutOfBounds(Problem):
    """A read that has not been allowed."""

    def __init__(self, path: str, real: Path) -> None:
        linked = f" (it leads to {real})" if not os.path.isabs(path) and ".." not in path and path[:1] != "~" else ""
        title = f"Cannot read {path}{linked}: it is outside the places that this program may read."
        if is_agent_skill(real.name) and not Path.home().is_relative_to(real.parent):
            real = real.parent  # a skill is its whole folder
        super().__init__(harmless(title), f"Copy it into this folder, or allow it with --allow-read {real}")
        self.path = path
        alone = real.is_dir() or _is_hidden(real.name) or Path.home().is_relative_to(real.parent)
        self.place = Place(real) if alone else Place(real.parent, own_files=True)


class Bounds:
    """The places of one run. A folder that may be written may be read too."""

    def __init__(self, folder: Path, writable: Iterable[Path] = (), readable: Iterable[Path] = ()) -> None:
        self.folder = Path(os.path.realpath(folder))
        self._writable = {self.folder, *map(self.resolve, writable)}
        self._readable = {*self._writable, *map(self.resolve, readable), self.resolve("/dev/stdin")}
        self._agreed: set[Place] = set()
        self._in_use: set[Path] = set()
        self._why_not = lru_cache(256)(self._refusal)  # judging a path takes longer than adding a line to its file
        self.named: list[Path] = []  # the places outside that the user gave as inputs
        self.was_agreed: Callable[[Place], bool] = lambda place: False  # in an earlier run

    def resolve(self, path: str | Path) -> Path:
        """Raises ValueError if no file can have this name."""
        return _path(os.path.realpath(os.path.join(self.folder, os.path.expanduser(path))))

    def forget_agreed(self) -> None:
        self._agreed.clear()

    def agree(self, place: Place) -> None:
        self._agreed.add(place)

    def allow_named(self, given: Iterable[Value]) -> None:
        """Let the program read the paths and patterns among the values that the user gave it."""
        for value in given:
            if isinstance(value, list | dict):
                self.allow_named(value.values() if isinstance(value, dict) else value)
            elif isinstance(value, str) and len(value) < _LONGEST_PATH and "\0" not in value:
                pattern = any(sign in os.path.basename(value) for sign in "*?")
                real = self.resolve(os.path.dirname(value) if pattern else value)
                # A lone "/" is more likely a separator, and a downloaded sample may be a link to a file of keys.
                hidden_link = self._private_place(real) and not any(map(_is_hidden, Path(value).parts))
                hidden_link = hidden_link and real != Path(os.path.abspath(self.folder / os.path.expanduser(value)))
                if real != real.parent and not hidden_link and not self._root(real, self._readable):
                    self._readable.add(real)
                    self.named.append(real)

    def protect(self, files: Iterable[str | Path]) -> None:
        """Keep the program from changing these programs and settings, whatever they are called."""
        self._in_use.update(Path(os.path.realpath(each)) for each in files)
        self._why_not.cache_clear()

    def to_read(self, path: str) -> Path:
        """The real path of a file or folder to read. Raises OutOfBounds, or ValueError."""
        if not self._root(real := self.resolve(path), self._readable):
            refusal = OutOfBounds(path, real)
            if not self._is_agreed(real, refusal.place):
                raise refusal
        return real

    def _is_agreed(self, real: Path, place: Place) -> bool:
        wider = [Place(folder) for folder in real.parents if self._root(real, {folder})]
        if any(each in self._agreed for each in (place, *wider)):
            return True
        self._agreed.update(filter(self.was_agreed, (place, *wider)))
        return any(each in self._agreed for each in (place, *wider))

    def to_write(self, path: str) -> Path:
        """The real path of a file to change. Raises Problem, or ValueError."""
        if refusal := self._why_not(real := self.resolve(path)):
            raise Problem(f"Cannot write {path}: {refusal[0]}.", needs_option(refusal[1], "--allow-write FOLDER"))
        return real

    def _refusal(self, real: Path) -> tuple[str, str] | None:
        root = next((each for each in (real, *real.parents) if each in self._writable), None)
        if root is None:
            hint = f"Write inside this folder, or allow it with --allow-write {real.parent}"
            return "it is outside the folder that the program runs in", hint
        if root == real:
            return None
        name = "/" + real.name.lower().rstrip(". ")  # Windows drops those
        guarded = [real] if real.parent == root or _SETTINGS.fullmatch(name[1:]) else []  # but not a mere out/.done
        if hidden := [each for each in (*guarded, *real.parents) if root in each.parents and _is_hidden(each.name)]:
            why, place = "hidden files and folders hold other programs' settings", hidden[-1]
        elif not self._root(real, {root}):
            why, place = "Strusky keeps its own settings and runs there", real.parent
        elif reasons := [reason for ending, reason in _PROTECTED.items() if name.endswith(ending)]:
            why, place = reasons[0], real
        elif real in self._in_use:
            why, place = "this program is made from it", real
        else:
            return None
        shown = place.relative_to(self.folder) if place.is_relative_to(self.folder) else place
        return why, f"Choose another name. If you do mean to change it, allow that with --allow-write {shown}"

    def _root(self, real: Path, roots: set[Path]) -> Path | None:
        """The nearest of `roots` that holds a path. A root above a private place does not open it."""
        root = next((each for each in (real, *real.parents) if each in roots), None)
        private = root and self._private_place(real)
        return None if root and private and root in private.parents else root

    def _private_place(self, real: Path) -> Path | None:
        """Strusky's own folders, and whatever is hidden in the home folder, such as .ssh and .netrc."""
        home, *own = self._homes
        places = (real, *real.parents)
        return next((each for each in places if each in own or (each.parent == home and _is_hidden(each.name))), None)

    @cached_property
    def _homes(self) -> list[Path]:
        return [Path(os.path.realpath(each)) for each in (Path.home(), data_home(), user_config().parent)]


_path = lru_cache(256)(Path)


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or (os.name == "nt" and name.lower() == "appdata")
