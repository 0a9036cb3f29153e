"""Where each local model's GGUF file is, and how it is downloaded or converted."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

from ss.host.config import cache_home
from ss.lang.diagnostics import Fatal, shorten
from ss.lang.hints import run_again
from ss.models.embedded.job import Job, run_job
from ss.models.embedded.pins import PINS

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
    if (target := place_of(model)) == Path(model):
        if os.path.isfile(target):
            return target
        raise Fatal(f"There is no model file {target}.", "Check model in config.toml. A path starts at that file.")
    if error := await run_job(_Job(model, target), notify):
        raise _explain(model, error) from None
    return target


async def obtain_sentence_model(notify: Callable[[str], None], instead: str = "", name: str = SENTENCE_MODEL) -> Path:
    """The sentence model's GGUF file, fetched first if need be. Its tokenizer is at `tokenizer_beside`."""
    target = place_of(f"{name}.embedding")  # apart from language models, so it is never loaded as one
    if error := await run_job(_SentenceJob(name, target), notify):
        if isinstance(error, Fatal):
            raise error
        hint = f"Check your internet connection, and that there is room to write in {target.parent}."
        title = f"Cannot download {name}, which compares texts by meaning: {reason_of(error)}"
        raise Fatal(title, f"{hint} {instead}")
    return target


def tokenizer_beside(model: Path) -> Path:
    return model.with_suffix(".tokenizer.json")


def reason_of(error: BaseException) -> str:
    """The first line of a library's error, short enough for a message."""
    return shorten(str(error).strip().partition("\n")[0] or type(error).__name__, 200)


class _Job(Job):
    """Fetches a language model: a ready GGUF file, or else the maker's files to convert."""

    def _make(self, draft: Path) -> None:
        from ss.models.embedded.hub import Absent

        if self.model.startswith("hf:"):
            if len(parts := self.model[3:].split("/", 2)) < 3:
                raise Fatal(f"{self.model} does not name a file.", 'Write model = "hf:OWNER/REPOSITORY/FILE.gguf".')
            self._copy_ready_file(draft, "/".join(parts[:2]), parts[2])
            return
        if self.model in _READY:
            with suppress(Absent):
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
        from ss.models.embedded.hub import Absent, Download, locate

        def fetch(name: str) -> Path:
            return Download(locate(self.model, name, revision), self.downloads, self.checkpoint).finish()

        revision, parts = locate(self.model, "config.json").revision, ["model.safetensors"]
        optional = nullcontext() if self.model in PINS else suppress(Absent)  # a pinned model needs all its files
        for name in _DESCRIPTIONS:
            fetch(name)
        with optional:
            fetch("chat_template.jinja")
        check_convertible(self.model, self.downloads)
        with optional:
            parts = sorted(set(json.loads(fetch("model.safetensors.index.json").read_bytes())["weight_map"].values()))
        weights = self._download(self.model, parts, revision)
        self.notices.append(
            f"Converting {self.model} for this computer, once. Only the smaller, converted file is kept."
        )
        convert(self.downloads, weights, draft, self.checkpoint)

    def _download(self, repository: str, names: list[str], revision: str | None = None) -> list[Path]:
        """Download files with a progress bar. Any that are in the user's Hugging Face cache are used from there."""
        from ss.models.embedded.hub import Download, in_users_cache, locate

        found = {name: path for name in names if (path := in_users_cache(repository, name, revision, self.checkpoint))}
        wanted = [locate(repository, name, revision) for name in names if name not in found]
        self._under_way = [Download(remote, self.downloads, self.checkpoint) for remote in wanted]
        if wanted:
            had = f" Going on from the {size_text(self.done)} already there." if self.done >= 1e6 else ""
            place = self.target.parent
            self.notices.append(f"Downloading {repository} ({size_text(self.total)}), once, to {place}.{had}")
        found |= {each.remote.name: each.finish() for each in self._under_way}
        return [found[name] for name in names]


class _SentenceJob(_Job):
    def _make(self, draft: Path) -> None:
        from ss.models.embedded.convert_bert import convert_bert

        config, tokenizer, weights = self._download(self.model, ["config.json", "tokenizer.json", "model.safetensors"])
        shutil.copyfile(tokenizer, tokenizer_beside(self.target))  # first, so the model is never there without it
        convert_bert(config, tokenizer, weights, draft, self.checkpoint)


def _explain(model: str, error: Exception) -> Fatal:
    from ss.models.embedded.hub import Absent

    if isinstance(error, Fatal):
        return error
    if isinstance(error, Absent) and model in PINS:
        return Fatal(f"Cannot download {model}: {error}.", f"Try another network, or a newer Strusky.\n{_OTHER_WAYS}")
    if isinstance(error, Absent):
        return Fatal(
            f"Hugging Face has no model {model} with the files needed, or does not let you download it.",
            "Check model in config.toml. For a private or gated model, set the variable HF_TOKEN.",
        )
    if isinstance(error, OSError) and error.errno and error.strerror:
        hint = "Make room on the disk, or name another folder in the variable STRUSKY_CACHE."
        return Fatal(f"Cannot store the model {model}: {error.strerror.lower()} ({error.filename or 'disk'}).", hint)
    hint = run_again(f".\n{_OTHER_WAYS}", before="Check your internet connection and the room on your disk, then")
    return Fatal(f"Cannot fetch and convert the model {model}: {reason_of(error)}", hint)
