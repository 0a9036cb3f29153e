"""Asks a person to let a program read outside its bounds, and remembers a yes for that program."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ss.host.console import Console
from ss.lang.diagnostics import harmless
from ss.runtime.settings import Settings
from ss.runtime.trust import agreements
from ss.stdlib.files.bounds import Bounds, OutOfBounds, Place

T = TypeVar("T")


class ReadPermission:
    def __init__(self, program: Path | None, settings: Settings, bounds: Bounds, console: Console) -> None:
        self._program, self._bounds, self._console = program, bounds, console
        self._may_ask = settings.consent == "ask" and not settings.yes
        bounds.was_agreed = self._was_agreed

    async def asking(self, read: Callable[[], Awaitable[T]]) -> T:
        """Do something that reads, asking about each other place that it needs. Raises OutOfBounds."""
        while True:
            try:
                return await read()
            except OutOfBounds as refusal:
                if not await self._agrees(refusal):
                    raise

    async def require(self, path: str) -> None:
        """Raise OutOfBounds unless this path may be read, or the person now allows it."""

        async def look() -> None:
            with suppress(ValueError):  # the read itself reports it
                self._bounds.to_read(path)

        await self.asking(look)

    async def _agrees(self, refusal: OutOfBounds) -> bool:
        question = (
            f"The program wants to read {refusal.path}, which is outside its folder. It could send on what it reads.\n"
            f"Let it read {refusal.place}, from now on? [y/N]"
        )
        answer = await self._console.ask(harmless(question)) if self._may_ask else None
        if (answer or "").strip().lower() not in ("y", "yes"):
            return False
        self._bounds.agree(refusal.place)
        agreements.remember([self._subject(refusal.place)] if self._program else [], True, self._console)
        return True

    def _was_agreed(self, place: Place) -> bool:
        return bool(self._program) and any(agreements.answers([self._subject(place)]).values())

    def _subject(self, place: Place) -> str:
        return agreements.subject("read", os.path.realpath(self._program or ""), str(place.path), str(place.own_files))
