"""Finds and downloads files on the Hugging Face hub, whose own client cannot resume in a later process."""

import hashlib
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from ss.lang.diagnostics import Fatal
from ss.lang.hints import run_again
from ss.models.embedded.pins import PINS

_TRIES, _PAUSE = 5, 1.0  # tries in a row that bring nothing new, and the seconds between them
_PASSING = (408, 429, 500, 502, 503, 504)
_DIGEST = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Absent(Exception):
    """The hub does not serve a file, or not in its pinned version."""


@dataclass(frozen=True)
class Remote:
    repository: str
    name: str
    revision: str
    size: int
    version: str  # its digest, or else a mirror's own ETag


def locate(repository: str, name: str, revision: str | None = None) -> Remote:
    """Ask the hub about a file. A mirror may hold only `main`, which will do if it has the pinned content."""
    if not (pin := PINS.get(repository)) or not (digest := pin.digests.get(name)):
        return _ask(repository, name, revision or "main")
    try:
        found = _ask(repository, name, pin.revision)
    except Absent:
        found = _ask(repository, name, "main")
    if len(found.version) == len(digest) and _DIGEST.fullmatch(found.version) and found.version != digest:
        raise Absent(f"the hub has another version of {name} than the one that Strusky was made for")
    return Remote(repository, name, found.revision, found.size, digest)


def _ask(repository: str, name: str, revision: str) -> Remote:
    try:
        facts = huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(repository, name, revision=revision))
    except HfHubHTTPError as error:
        if error.response.status_code in (401, 403, 404):
            raise Absent(f"the hub does not serve {name}") from None
        raise
    if facts.size is None or not facts.etag or not facts.commit_hash:
        raise ValueError("what answered is not the hub; the network may want you to sign in first")
    return Remote(repository, name, facts.commit_hash, facts.size, facts.etag)


def in_users_cache(repository: str, name: str, revision: str | None, checkpoint: Callable[[], None]) -> Path | None:
    """The file, if another program has put it in the user's Hugging Face cache. A pinned one must match its digest."""
    pin = PINS.get(repository)
    digest = pin.digests.get(name, "") if pin else ""
    for each in (pin.revision, "main") if pin and digest else (revision,):
        path = huggingface_hub.try_to_load_from_cache(repository, name, revision=each)
        if isinstance(path, str) and _matches(Path(path), digest, checkpoint):
            return Path(path)
    return None


class Download:
    """One file's download into a folder. It goes on from what an earlier try left there of the same version."""

    def __init__(self, remote: Remote, folder: Path, checkpoint: Callable[[], None]) -> None:
        self.remote, self._checkpoint = remote, checkpoint
        self.path = folder / re.sub(r"[/\\:]", "--", remote.name)
        stamp = folder / f"{self.path.name}.version"
        folder.mkdir(exist_ok=True)
        if not stamp.is_file() or stamp.read_bytes() != remote.version.encode():
            self.path.unlink(missing_ok=True)
            stamp.write_bytes(remote.version.encode())
        self.path.touch()
        self.done = self.path.stat().st_size

    def finish(self) -> Path:
        """Fetch the rest and check the whole. If the part from an earlier try was damaged, start again once."""
        for _ in range(2 if self.done else 1):
            self._fetch_rest()
            if self.done == self.remote.size and _matches(self.path, self.remote.version, self._checkpoint):
                return self.path
            self.done = self.path.write_bytes(b"")
        raise Fatal(
            f"{self.remote.name} of {self.remote.repository} arrived damaged, and was thrown away.",
            run_again(". If it happens again, try another network."),
        )

    def _fetch_rest(self) -> None:
        tries, furthest = 0, self.done
        while self.done < self.remote.size:
            try:
                self._request()
            except (httpx2.TransportError, ConnectionError):
                tries, furthest = 1 if self.done > furthest else tries + 1, max(furthest, self.done)
                if tries == _TRIES:
                    raise
                time.sleep(_PAUSE)

    def _request(self) -> None:
        self._checkpoint()
        url = huggingface_hub.hf_hub_url(self.remote.repository, self.remote.name, revision=self.remote.revision)
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        if self.done:
            headers["Range"] = f"bytes={self.done}-"
        session, timeout = huggingface_hub.get_session(), constants.HF_HUB_DOWNLOAD_TIMEOUT
        with session.stream("GET", url, headers=headers, timeout=timeout, follow_redirects=True) as response:
            if (status := response.status_code) not in (200, 206):
                raise (ConnectionError if status in _PASSING else OSError)(f"the hub answered with status {status}")
            with self.path.open("ab" if status == 206 else "wb") as file:  # 200 is the whole file, whatever was asked
                self.done = file.tell()
                for chunk in response.iter_bytes():
                    self._checkpoint()
                    self.done += file.write(chunk)
                    file.flush()
                    if self.done > self.remote.size:
                        return
        if self.done < self.remote.size:
            raise ConnectionError("the hub sent only a part of the file")


def _matches(path: Path, version: str, checkpoint: Callable[[], None]) -> bool:
    """Whether a file has this digest. A version that is no digest matches any file."""
    if not _DIGEST.fullmatch(version):
        return True
    digest = hashlib.sha256() if len(version) == 64 else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        while chunk := file.read(1 << 22):
            checkpoint()
            digest.update(chunk)
    return digest.hexdigest() == version
