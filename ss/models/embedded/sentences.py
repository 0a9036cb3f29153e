"""Sentence embeddings for search by meaning and for learning from examples, made on this computer by llama.cpp."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
import numpy as np
from numpy.typing import NDArray

from ss.lang.diagnostics import Fatal
from ss.lang.hints import run_again
from ss.models.embedded.llama import check_engine, import_llama, server_params
from ss.models.embedded.weights import SENTENCE_MODEL, obtain_sentence_model, reason_of, tokenizer_beside

_WINDOW, _OVERLAP = 126, 24  # the model's tokenizer stops at 128 tokens, two of which mark the start and end
_PIECES_AT_ONCE = 16  # a cancelled run waits for one such step
_BATCH_TOKENS = 256  # short pieces share a batch; attention's cost grows with the square of its size


class SentenceModel:
    """Fetches and loads the model at the first call. Make one call at a time."""

    def __init__(
        self,
        notify: Callable[[str], None],
        instead: str = 'mode="fts" needs no model.',
        name: str = SENTENCE_MODEL,
        threads: int = 0,
    ) -> None:
        """`instead` tells the user what works without it."""
        self._notify, self._instead, self._name = notify, instead, name
        self._threads = threads
        self._tokenizer: Any = None
        self._server: Any = None

    async def load(self) -> None:
        if self._server is None:
            await anyio.to_thread.run_sync(check_engine, "The model that compares texts by meaning", self._instead)
            await anyio.to_thread.run_sync(
                self._load, await obtain_sentence_model(self._notify, self._instead, self._name)
            )

    async def embed(self, texts: list[str]) -> list[NDArray[np.float32]]:
        """A matrix for each text, with one unit vector for each of the overlapping pieces that cover it."""
        await self.load()
        split = await anyio.to_thread.run_sync(lambda: [self._pieces(text) for text in texts])
        pieces = [piece for each in split for piece in each]
        rows: list[list[float]] = []
        for start in range(0, len(pieces), _PIECES_AT_ONCE):
            rows += await anyio.to_thread.run_sync(self._run, pieces[start : start + _PIECES_AT_ONCE])
        return np.split(np.array(rows, np.float32), np.cumsum([len(each) for each in split], dtype=int))[:-1]

    def close(self) -> None:
        self._server = None  # dropping it stops its threads and frees the model

    def _load(self, path: Path) -> None:
        from tokenizers import Tokenizer

        llama = import_llama()
        params = server_params(path, secrets.token_hex(16))  # its port cannot be turned off, so nobody gets the key
        params.embedding, params.n_gpu_layers = True, 0
        params.n_parallel, params.n_ctx = _PIECES_AT_ONCE, _PIECES_AT_ONCE * _BATCH_TOKENS
        if self._threads:
            params.cpuparams.n_threads = params.cpuparams_batch.n_threads = self._threads
        params.n_batch = params.n_ubatch = _BATCH_TOKENS
        params.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        try:
            # The model's own tokenizer, not llama.cpp's version of it, so that texts split as the stored ones did.
            settings = Tokenizer.from_file(str(tokenizer_beside(path)))
            settings.truncation = settings.padding = None  # the file asks for a cut at 128 tokens
            self._tokenizer = settings.compile()
            self._server = llama.Server(params)
        except Exception as error:  # neither library has an error class of its own to catch
            title = f"Cannot load {self._name}, which compares texts by meaning: {reason_of(error)}"
            raise Fatal(title, f"Delete {path} to download it anew. {self._instead}") from None

    def _pieces(self, text: str) -> list[list[int]]:
        start, *tokens, end = self._tokenizer.encode(text).ids
        places = range(0, max(len(tokens) - _OVERLAP, 1), _WINDOW - _OVERLAP)
        return [[start, *tokens[place : place + _WINDOW], end] for place in places]

    def _run(self, pieces: list[list[int]]) -> list[list[float]]:
        reply = self._server.handle_embeddings({"input": pieces})
        if "data" not in reply:
            hint = run_again(f". {self._instead}", before="Close other programs to free some memory, and")
            raise Fatal(f"The sentence model failed in llama.cpp: {reply.get('error', reply).get('message')}", hint)
        return [each["embedding"] for each in reply["data"]]
