"""One unit vector for each text, from one sentence model or several."""

import asyncio
from collections.abc import Callable
from typing import cast

import anyio
import numpy as np

from ss.models.answers.classifier import Floats
from ss.models.embedded.sentences import SentenceModel


class Vectors:
    """The models' vectors are put end to end. Each model is fetched and loaded on first use."""

    def __init__(self, models: tuple[str, ...], notify: Callable[[str], None]) -> None:
        # Several run side by side, on a thread each. With more, one's idle threads would take the other's cores.
        instead, threads = "An infer with no examples can do without it.", int(len(models) > 1)
        self._models = [SentenceModel(notify, instead, name, threads) for name in models]
        self._kept: dict[str, Floats] = {}
        self._lock = anyio.Lock()

    async def of(self, text: str) -> Floats:
        return cast(Floats, (await self._embed([text]))[0])

    async def kept(self, texts: list[str]) -> Floats:
        """A row for each text. They are remembered, as suits examples and labels."""
        async with self._lock:
            if new := [text for text in dict.fromkeys(texts) if text not in self._kept]:
                self._kept.update(zip(new, await self._unlocked(new), strict=True))
        return np.array([self._kept[text] for text in texts])

    async def _embed(self, texts: list[str]) -> Floats:
        async with self._lock:
            return await self._unlocked(texts)

    async def _unlocked(self, texts: list[str]) -> Floats:
        for model in self._models:
            await model.load()  # in turn, so that a failure is raised as it is
        made = await asyncio.gather(*(model.embed(texts) for model in self._models))
        parts = [[pieces.mean(axis=0) for pieces in each] for each in made]
        joined = np.hstack(parts).astype(np.float64)
        return cast(Floats, joined / np.linalg.norm(joined, axis=1, keepdims=True))

    def close(self) -> None:
        for model in self._models:
            model.close()
