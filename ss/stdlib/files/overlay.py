"""A dry run's files: writes go to a temporary folder, and reads look there first."""

import errno
import filecmp
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ss.stdlib.files.bounds import Bounds
from ss.stdlib.files.folder import Files


class FilesAside(Files):
    """Obeys the same rules as `Files`, and changes nothing of the user's."""

    scratch: Path

    def __init__(self, folder: Path, bounds: Bounds | None = None) -> None:
        super().__init__(folder, bounds)
        self._scratch = tempfile.TemporaryDirectory(prefix="strusky-dry-")
        self.scratch = Path(os.path.realpath(self._scratch.name))
        self._moved: dict[Path, Path] = {}  # each file that would be gone, and its new place in the temporary folder
        self._writes = Counter[Path]()
        self._came_from: dict[Path, Path] = {}
        self._drives: dict[str, Path] = {}  # the folder that stands for each; only Windows has more than one

    def _aside(self, place: Path) -> Path:
        real = Path(os.path.realpath(place))
        drive = self._drives.setdefault(real.drive, self.scratch / f"files{len(self._drives)}.d")
        return drive.joinpath(*real.parts[1:])

    def locate(self, path: str) -> Path:
        place = super().locate(path)
        if ".." in place.parts and "\0" not in path:  # the folder that it climbs out of may be a temporary one
            before = Path(*place.parts[: place.parts.index("..")])
            if not (os.name == "nt" or os.path.isdir(before) or os.path.isdir(self._aside(before))):
                return place  # Windows alone climbs out of a folder that is not there
            place = place if os.path.isdir(before) else Path(os.path.realpath(place))
        if "\0" in path:
            return place
        if not os.path.exists(aside := self._aside(place)):
            return aside if self._moved and Path(os.path.realpath(place)) in self._moved else place
        return place if aside.is_dir() and place.is_dir() else aside

    def _names_in(self, folder: str) -> set[str]:
        aside = self._aside(super().locate(folder))
        real = Path(os.path.realpath(super().locate(folder)))
        kept = {name for name in super()._names_in(folder) if real / name not in self._moved}
        return kept | {each.name for each in aside.glob("*") if each.is_file()}

    def take(self, source: Path, target: Path) -> None:
        if (aside := self._aside(source)).exists():
            aside.replace(target)
        elif os.access(source.parent, os.W_OK):
            shutil.copyfile(source, target)
        else:
            raise _error(errno.EACCES)
        self.changed.setdefault(source, source.exists())
        self._moved[source] = target
        if first := self._came_from.pop(aside, None):
            self._moved[first] = target
        self._came_from[target] = first or source

    def prepared(self, target: Path, whole: bool) -> Path:
        """It fails where the real write would: under a file, or with no permission."""
        aside, above = self._aside(target), next(each for each in target.parents if each.exists())
        if not above.is_dir() or aside.is_dir():
            raise IsADirectoryError if aside.is_dir() else _error(errno.ENOTDIR)
        if not os.access(target if whole and target.exists() else above, os.W_OK):
            raise _error(errno.EACCES)
        aside.parent.mkdir(parents=True, exist_ok=True)
        if whole and target.exists() and not aside.exists() and target not in self._moved:
            shutil.copyfile(target, aside)
        self.changed.setdefault(target, target.exists())
        self._writes[aside] += 1
        return aside

    def as_real(self, text: str) -> str:
        """A message with the user's own paths in place of the temporary ones."""
        text = text.replace(f"{self._aside(self.folder)}{os.sep}", "")
        for drive, aside in self._drives.items():
            text = text.replace(str(aside), drive)
        return text

    def would_change(self) -> Iterator[str]:
        """What a real run would have done to each file."""
        arrivals = {new for old, new in self._moved.items() if self.changed[old] and not self._aside(old).exists()}
        for real, existed in sorted(self.changed.items()):
            if not (aside := self._aside(real)).is_file():
                if existed and real in self._moved:
                    yield f"move {self.shown(real)} to {self.as_real(str(self._moved[real])).replace(os.sep, '/')}"
                continue
            if aside in arrivals and not existed and self._writes[aside] == 1:
                continue
            name, size = self.shown(real), aside.stat().st_size
            if not (existed and real.is_file()):
                yield f"make {name} ({size:,} bytes)"
            elif filecmp.cmp(real, aside, shallow=False):
                yield f"write {name} again, as it is"
            elif self._writes[aside] == len(changes := self.sheet_changes.get(real, [])):
                for sheet, only_adds in dict.fromkeys(changes):
                    place = f'the sheet "{sheet}" of {name}' if sheet else name
                    yield f"add rows to {place}" if only_adds else f"write {place}"
            elif _starts_with(aside, real):
                yield f"add {size - real.stat().st_size:,} bytes to {name}"
            else:
                yield f"replace {name} ({real.stat().st_size:,} bytes now, {size:,} then)"

    def close(self) -> None:
        self._scratch.cleanup()


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _starts_with(whole: Path, start: Path) -> bool:
    with whole.open("rb") as longer, start.open("rb") as shorter:
        return all(longer.read(len(block)) == block for block in iter(lambda: shorter.read(1 << 20), b""))
