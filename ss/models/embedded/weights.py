"""Downloads and converts local models. A GGUF file appears in the cache whole or not at all, and is made once."""

import json
import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import anyio

from ss.host.config import cache_home
from ss.lang.diagnostics import Fatal, shorten
from ss.lang.hints import run_again

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # another one needs a migration of stored memories
_LAYOUT = 1  # raise this when conversion changes, so that older files are made again
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_READY = {"HuggingFaceTB/SmolLM3-3B": ("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf")}  # llama.cpp's own files
_OTHER_WAYS = "To use a server or a GGUF file instead, run `strusky init`."


def place_of(model: str) -> Path:
    """Where a language model's GGUF file is, or will be once it is fetched."""
    if model.startswith("hf:"):
        return cache_home() / "models" / model[3:].replace("/", "--")
    if model.lower().endswith(".gguf"):
        return Path(model)
    return cache_home() / "models" / f"{model.replace('/', '--')}.v{_LAYOUT}.gguf"


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


async def obtain(model: str, notify: Callable[[str], None]) -> Path:
    """A language model's GGUF file, fetched first if need be."""
    if os.path.isfile(target := place_of(model)):
        return target
    if model.lower().endswith(".gguf") and not model.startswith("hf:"):
        raise Fatal(f"There is no model file {target}.", "Check model in config.toml. A path starts at that file.")
    if error := await _run_job(_Job(model, target), notify):
        raise _explain(model, error) from None
    return target


async def obtain_sentence_model(notify: Callable[[str], None], instead: str = "", name: str = SENTENCE_MODEL) -> Path:
    """The sentence model's GGUF file, fetched first if need be. Its tokenizer is at `tokenizer_beside`."""
    target = place_of(f"{name}.embedding")  # apart from language models, so it is never loaded as one
    if not os.path.isfile(target) and (error := await _run_job(_SentenceJob(name, target), notify)):
        hint = f"Check your internet connection, and that there is room to write in {target.parent}."
        title = f"Cannot download {name}, which compares texts by meaning: {reason_of(error)}"
        raise Fatal(title, f"{hint} {instead}")
    return target


def tokenizer_beside(model: Path) -> Path:
    return model.with_suffix(".tokenizer.json")


def reason_of(error: BaseException) -> str:
    """The first line of a library's error, short enough for a message."""
    return shorten(str(error).strip().partition("\n")[0] or type(error).__name__, 200)


async def _run_job(job: "_Job", notify: Callable[[str], None]) -> Exception | None:
    """Run a job, showing its progress, and give the error that ended it, if any."""
    # A daemon thread, as a stalled download must not hold up Ctrl-C or the exit.
    worker = threading.Thread(target=job.run, daemon=True)
    worker.start()
    try:
        await _show_progress(job, worker, notify)
    finally:
        job.stopped = True
    return job.error


async def _show_progress(job: "_Job", worker: threading.Thread, notify: Callable[[str], None]) -> None:
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Downloading")
    try:
        while worker.is_alive() or job.notices:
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


class _Job:
    """Makes one model's file, in a thread, under a lock that other runs wait for."""

    def __init__(self, model: str, target: Path) -> None:
        self.model = model
        self.target = target
        self.downloads = target.with_suffix(".download")  # kept after a failure, so that another try fetches less
        self.notices: list[str] = []
        self.done = self.total = 0
        self.stopped = False
        self.error: Exception | None = None

    def checkpoint(self) -> None:
        if self.stopped:
            raise Fatal("Fetching the model was interrupted.", run_again())

    def run(self) -> None:
        from filelock import FileLock, Timeout

        draft = self.target.with_suffix(".part")  # the lock makes one name enough, so kills leave no pile of drafts
        try:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.target.with_suffix(".lock"))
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
                    from huggingface_hub import logging

                    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
                    self._make(draft)
                    with draft.open("rb+") as file:
                        os.fsync(file.fileno())
                    draft.replace(self.target)
                    shutil.rmtree(self.downloads, ignore_errors=True)
            finally:
                draft.unlink(missing_ok=True)
                lock.release()
        except Exception as error:  # handed to the waiting task, which reports it
            self.error = error

    def _make(self, draft: Path) -> None:
        if self.model.startswith("hf:"):
            if len(parts := self.model[3:].split("/", 2)) < 3:
                raise Fatal(f"{self.model} does not name a file.", 'Write model = "hf:OWNER/REPOSITORY/FILE.gguf".')
            self._copy_ready_file(draft, "/".join(parts[:2]), parts[2])
            return
        if self.model in _READY:
            with _unless_absent():
                self._copy_ready_file(draft, *_READY[self.model])
                return
        self._convert(draft)

    def _copy_ready_file(self, draft: Path, repository: str, name: str) -> None:
        [source] = self._download(repository, [name])
        draft.unlink(missing_ok=True)
        try:
            draft.hardlink_to(source.resolve())
        except OSError:  # another disk
            shutil.copyfile(source, draft)

    def _convert(self, draft: Path) -> None:
        from ss.models.embedded.convert import check_convertible, convert

        small = [self._fetch(self.model, name) for name in _DESCRIPTIONS]
        folder, parts = small[0].parent, ["model.safetensors"]
        with _unless_absent():
            self._fetch(self.model, "chat_template.jinja", folder.name)
        check_convertible(self.model, folder)
        with _unless_absent():
            index = self._fetch(self.model, "model.safetensors.index.json", folder.name)
            parts = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        weights = self._download(self.model, parts, folder.name)
        self.notices.append(
            f"Converting {self.model} for this computer, once. Only the smaller, converted file is kept."
        )
        convert(folder, weights, draft, self.checkpoint)

    def _download(self, repository: str, names: list[str], revision: str | None = None) -> list[Path]:
        """Download files with a progress bar. Any that are in the user's Hugging Face cache are used from there."""
        import huggingface_hub as hub

        theirs = {name: hub.try_to_load_from_cache(repository, name, revision=revision) for name in names}
        found = {name: Path(path) for name, path in theirs.items() if isinstance(path, str)}
        urls = {name: hub.hf_hub_url(repository, name, revision=revision) for name in names if name not in found}
        sizes = {name: hub.get_hf_file_metadata(url).size or 0 for name, url in urls.items()}
        if sizes:
            self.notices.append(
                f"Downloading {repository} ({size_text(sum(sizes.values()))}), once, to {self.target.parent}."
            )
        self.done, self.total = 0, sum(sizes.values())
        for name in sizes:
            found[name] = self._fetch(repository, name, revision)
        self.total = 0
        return [found[name] for name in names]

    def _fetch(self, repository: str, name: str, revision: str | None = None) -> Path:
        import huggingface_hub as hub

        meter = self._meter()
        return Path(
            hub.hf_hub_download(repository, name, revision=revision, cache_dir=self.downloads, tqdm_class=meter)
        )

    def _meter(self) -> Any:
        """The hub reports progress to a tqdm class. This one draws nothing, and is where a download is stopped."""
        from huggingface_hub.utils.tqdm import tqdm

        job, before = self, self.done

        class Meter(tqdm):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]
                self.bytes = before + (options.get("initial") or 0)

            def update(self, n: float | None = 1) -> None:
                job.checkpoint()
                self.bytes += int(n or 0)
                job.done = max(job.done, self.bytes)

        return Meter


class _SentenceJob(_Job):
    def _make(self, draft: Path) -> None:
        from ss.models.embedded.convert_bert import convert_bert

        config, tokenizer, weights = self._download(self.model, ["config.json", "tokenizer.json", "model.safetensors"])
        shutil.copyfile(tokenizer, tokenizer_beside(self.target))  # first, so the model is never there without it
        convert_bert(config, tokenizer, weights, draft, self.checkpoint)


def _is_absent(error: BaseException | None) -> bool:
    from huggingface_hub.errors import HfHubHTTPError

    if isinstance(error, HfHubHTTPError):
        return error.response.status_code in (401, 403, 404)
    return error is not None and _is_absent(error.__cause__)


@contextmanager
def _unless_absent() -> Iterator[None]:
    """Skip the rest of the block if the hub does not serve a file. Any other error is raised."""
    try:
        yield
    except Exception as error:
        if not _is_absent(error):
            raise


def _explain(model: str, error: Exception) -> Fatal:
    if isinstance(error, Fatal):
        return error
    if _is_absent(error):
        return Fatal(
            f"Hugging Face has no model {model} with the files needed, or does not let you download it.",
            "Check model in config.toml. For a private or gated model, set the variable HF_TOKEN.",
        )
    if isinstance(error, OSError) and error.errno and error.strerror:
        hint = "Make room on the disk, or name another folder in the variable STRUSKY_CACHE."
        return Fatal(f"Cannot store the model {model}: {error.strerror.lower()} ({error.filename or 'disk'}).", hint)
    hint = run_again(f".\n{_OTHER_WAYS}", before="Check your internet connection and the room on your disk, then")
    return Fatal(f"Cannot fetch and convert the model {model}: {reason_of(error)}", hint)
