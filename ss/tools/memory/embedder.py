"""Texts as vectors, by a small sentence model on this computer. It writes no text, so it is no language model."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeAlias

import anyio
import numpy as np
from numpy.typing import NDArray

from ss.diagnostics import Fatal, shorten

Matrix: TypeAlias = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"  # another model needs a migration that empties the table of vectors
WIDTH = 384
_FILES = ("tokenizer.json", "onnx/model.onnx")
_WINDOW, _OVERLAP = 126, 24  # the model's tokenizer stops at 128 tokens, two of which mark the start and end
_TOKENS_AT_ONCE = 1024  # a cancelled run waits for one such step


class Embedder:
    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self._model: _Model | None = None

    async def embed(self, texts: list[str]) -> list[Matrix]:
        """For each text, a row of length 1 for each of its pieces. Together the pieces cover all of it."""
        model = self._model = self._model or await self._load()
        split = await anyio.to_thread.run_sync(lambda: [model.pieces(text) for text in texts])
        pieces = [piece for each in split for piece in each]
        rows = np.empty((len(pieces), WIDTH), np.float32)
        order = sorted(range(len(pieces)), key=lambda place: -len(pieces[place]))  # like lengths need little padding
        while order:
            size = _TOKENS_AT_ONCE // len(pieces[order[0]])
            step, order = order[:size], order[size:]
            rows[step] = await anyio.to_thread.run_sync(model.run, [pieces[place] for place in step])
        return np.split(rows, np.cumsum([len(each) for each in split]))[:-1]

    async def _load(self) -> "_Model":
        files: Future[list[str]] = Future()

        def fetch() -> None:
            try:
                files.set_result(_download(self._notify))
            except Exception as error:  # handed to the waiting task, which reports it
                files.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()  # a stalled download must not hold up Ctrl-C
        while not files.done():  # noqa: ASYNC110
            await anyio.sleep(0.01)
        if failure := files.exception():
            hint = 'Check your internet connection and the room on your disk. mode="fts" needs no model.'
            raise Fatal(f"Cannot download {MODEL}, which search by meaning needs: {_reason(failure)}", hint)
        try:
            return await anyio.to_thread.run_sync(lambda: _Model(*files.result()))
        except Exception as error:  # neither library has an error class of its own to catch
            hint = f'Delete {Path(files.result()[0]).parents[2]} to download it anew. mode="fts" needs no model.'
            raise Fatal(f"Cannot load {MODEL}, which search by meaning needs: {_reason(error)}", hint) from None


def _reason(error: BaseException) -> str:
    return shorten(str(error).strip().partition("\n")[0] or type(error).__name__, 200)


def _download(notify: Callable[[str], None]) -> list[str]:
    import huggingface_hub as hub

    cached = [path for name in _FILES if isinstance(path := hub.try_to_load_from_cache(MODEL, name), str)]
    if len(cached) == len(_FILES):
        return cached
    hub.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    notify(f"Downloading {MODEL} (90 MB), once, to {hub.constants.HF_HUB_CACHE}.")
    return [hub.hf_hub_download(MODEL, name) for name in _FILES]


class _Model:
    def __init__(self, tokenizer: str, weights: str) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        settings = Tokenizer.from_file(tokenizer)
        settings.truncation = settings.padding = None  # the file asks for a cut at 128 tokens
        self._tokenizer = settings.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def pieces(self, text: str) -> list[list[int]]:
        start, *tokens, end = self._tokenizer.encode(text).ids
        places = range(0, max(len(tokens) - _OVERLAP, 1), _WINDOW - _OVERLAP)
        return [[start, *tokens[place : place + _WINDOW], end] for place in places]

    def run(self, pieces: list[list[int]]) -> Matrix:
        ids = np.zeros((len(pieces), max(map(len, pieces))), np.int64)
        mask = np.zeros_like(ids)
        for row, piece in enumerate(pieces):
            ids[row, : len(piece)], mask[row, : len(piece)] = piece, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (self._session.run(None, given)[0] * mask[:, :, None]).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)
