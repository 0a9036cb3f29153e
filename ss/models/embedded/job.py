"""Makes a model's file in the cache: once, whole or not at all, with a progress bar and a way to stop."""

import os
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from ss.lang.diagnostics import Fatal
from ss.lang.hints import run_again
from ss.models.embedded.stopping import must_stop_fetching

if TYPE_CHECKING:
    from ss.models.embedded.hub import Download


async def run_job(job: "Job", notify: Callable[[str], None]) -> Exception | None:
    """Run a job unless its file is there, showing its progress, and give the error that ended it, if any."""
    if os.path.isfile(job.target):
        if os.path.isdir(job.downloads):  # the run that made it was killed before it could tidy
            job.tidy()
        return None
    if must_stop_fetching():
        raise _interrupted()
    # A daemon thread, as a stalled download must not hold up Ctrl-C or the exit.
    worker = threading.Thread(target=job.run, daemon=True)
    worker.start()
    try:
        await _show_progress(job, worker, notify)
    finally:
        job.stop()
    return job.error


async def _show_progress(job: "Job", worker: threading.Thread, notify: Callable[[str], None]) -> None:
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Downloading")
    try:
        while worker.is_alive() or job.notices:
            if must_stop_fetching():
                raise _interrupted()
            if job.done >= job.total and bar.live.is_started:
                bar.stop()
            while job.notices:
                notify(job.notices.pop(0))
            if job.done < job.total and sys.stderr.isatty():
                bar.update(task, total=job.total, completed=job.done)
                bar.start()
            await anyio.sleep(0.05)
    finally:
        if bar.live.is_started:
            bar.stop()


class Job:
    """Makes one model's file, in a thread, under a lock that other runs wait for."""

    def __init__(self, model: str, target: Path) -> None:
        self.model = model
        self.target = target
        self.downloads = target.with_suffix(".download")  # kept after a failure, so that the next try goes on from it
        self.notices: list[str] = []
        self.error: Exception | None = None
        self._draft = target.with_suffix(".part")  # the lock makes one name enough, so kills leave no pile of drafts
        self._lock_file = target.with_suffix(".lock")
        self._under_way: list[Download] = []
        self._stopped = self._making = False

    @property
    def done(self) -> int:
        return sum(each.done for each in self._under_way)

    @property
    def total(self) -> int:
        return sum(each.remote.size for each in self._under_way)

    def checkpoint(self) -> None:
        if self._stopped:
            raise _interrupted()

    def stop(self) -> None:
        self._stopped = True
        if self._making:  # the process may end before the thread's next checkpoint
            with suppress(OSError):
                self._draft.unlink()

    def tidy(self) -> None:
        """Remove all but the finished file. Whoever takes the lock from now on finds that file, and does nothing."""
        shutil.rmtree(self.downloads, ignore_errors=True)
        with suppress(OSError):
            self._lock_file.unlink()

    def run(self) -> None:
        from filelock import FileLock, Timeout

        try:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self._lock_file)
            with suppress(Timeout):
                lock.acquire(timeout=0)
            if not lock.is_locked:
                self.notices.append(f"Waiting for another run that is fetching {self.model}.")
            while not lock.is_locked:
                self.checkpoint()
                with suppress(Timeout):
                    lock.acquire(timeout=0.2)
            try:
                if not self.target.is_file():
                    self._make_whole()
            finally:
                lock.release()
            self.tidy()
        except Exception as error:  # handed to the waiting task, which reports it
            self.error = error

    def _make_whole(self) -> None:
        from huggingface_hub import logging

        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        for unusable in self.downloads.glob("models--*"):  # the hub's own client left these, and cannot go on from them
            shutil.rmtree(unusable, ignore_errors=True)
        self._making = True
        try:
            self._make(self._draft)
            with self._draft.open("rb+") as file:
                os.fsync(file.fileno())
            self._draft.replace(self.target)
        finally:
            self._making = False
            self._draft.unlink(missing_ok=True)

    def _make(self, draft: Path) -> None:
        raise NotImplementedError


def _interrupted() -> Fatal:
    return Fatal("Fetching the model was interrupted.", run_again())
