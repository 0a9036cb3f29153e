"""A disk cache of llama.cpp's KV state, one file for each fixed prompt. Losing one costs time and nothing else."""

import hashlib
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

ROOM = 3_000_000_000
KEPT_SECONDS = 30 * 24 * 3600
_DRAFT_SECONDS = 3600


def _checksum(path: Path) -> str:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            total = zlib.crc32(block, total)
    return f"{total:08x}"


class PrefixStore:
    """The cache's folder. Files are named KEY.CHECKSUM.kv, since llama.cpp would load a damaged one unnoticed."""

    def __init__(self, folder: Path, identity: str) -> None:
        self.folder = folder
        self._identity = identity
        self._checked: dict[str, str] = {}

    def key(self, prefix: list[int]) -> str:
        return hashlib.sha256(f"{self._identity} {prefix}".encode()).hexdigest()[:32]

    def find(self, key: str) -> str | None:
        """The name of this key's file, if it has one with a good checksum. Each is verified once in a run."""
        if key not in self._checked:
            for path in self.folder.glob(f"{key}.*.kv"):
                with suppress(OSError):
                    if path.name != f"{key}.{_checksum(path)}.kv":
                        path.unlink()
                        continue
                    self._checked[key] = path.name
                    path.touch()
        return self._checked.get(key)

    def discard(self, key: str) -> None:
        with suppress(OSError):
            (self.folder / self._checked.pop(key)).unlink()

    def draft(self) -> Path:
        """A temporary path to save a state to, for `keep`."""
        return self.folder / f"{os.urandom(8).hex()}.part"

    def keep(self, key: str, draft: Path) -> None:
        """Move a finished draft into the cache under this key."""
        self._checked[key] = draft.replace(self.folder / f"{key}.{_checksum(draft)}.kv").name
        self.prune()

    def prune(self) -> None:
        """Evict old files, and the least recently used ones that are over the size limit.

        Those of an older model, llama.cpp or prompt are never touched again, so they are the first to go.
        """
        room, now = ROOM, time.time()
        with suppress(OSError):  # another run may be pruning too
            files = [(path.stat(), path) for path in self.folder.iterdir() if path.suffix in (".kv", ".part")]
            for stat, path in sorted(files, key=lambda file: -file[0].st_mtime):
                room -= stat.st_size
                age = now - stat.st_mtime
                stale = age > _DRAFT_SECONDS if path.suffix == ".part" else room < 0 or age > KEPT_SECONDS
                if stale and path.name not in self._checked.values():
                    path.unlink()
