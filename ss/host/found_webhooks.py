"""The webhook addresses that a run has met in its inputs and files. A table may hold thousands."""

import re
from hashlib import sha256

from ss.lang.webhooks import find_webhooks, tokens_in

NAME = "found_webhook"  # in their seals
_ADDRESS = re.compile(r"""(?i)(?:https?://|hooks\.|discord(?=\.com/))[^\s"\\]+""")
_ALONE = re.compile(r"""(?i)"(?:\s|\\[nrt])*https?://[^/\s"\\]+/([^\s"\\]+)(?:\s|\\[nrt])*\"""")  # a whole JSON text
_HOST_END = re.compile(r"(?<=[\w\]])/")
_CLUES = ("://", "hooks.", "discord.com/")


class FoundWebhooks:
    """The secret of each is all that follows its host."""

    def __init__(self) -> None:
        self.by_digest: dict[str, str] = {}
        self._seals: dict[str, str] = {}
        self._lengths: list[int] = []  # of the secrets, the longest first

    def add_from(self, encoded: str, is_posted_to: bool = False) -> None:
        """Add those in some JSON. If it `is_posted_to`, an address of any site counts, when it is all of the JSON."""
        if not any(clue in encoded for clue in _CLUES):
            return
        for address in {*_ADDRESS.findall(encoded)}:
            for start, end in find_webhooks(address):
                self.add(address[start:end])
        if is_posted_to and (alone := _ALONE.fullmatch(encoded)) and tokens_in(alone[1]):
            self.add(alone[1])

    def add(self, secret: str) -> None:
        digest = sha256(secret.encode(errors="replace")).hexdigest()[:16]
        self.by_digest[digest], self._seals[secret] = secret, f"\ue000{NAME}:{digest}\ue001"
        if len(secret) not in self._lengths:
            self._lengths = sorted([*self._lengths, len(secret)], reverse=True)

    def may_be_in(self, text: str) -> bool:
        return bool(self._seals) and any(clue in text for clue in _CLUES)

    def seal(self, text: str) -> str:
        return _ADDRESS.sub(self._sealed, text) if self.may_be_in(text) else text

    def _sealed(self, found: re.Match[str]) -> str:
        """What was found may be several addresses with commas between, or one with more joined on."""
        text, parts, done = found[0], [], 0
        for at in (slash.end() for slash in _HOST_END.finditer(text)):
            ends = (at + length for length in self._lengths if text[at : at + length] in self._seals)
            if at >= done and (end := next(ends, 0)):
                parts += [text[done:at], self._seals[text[at:end]]]
                done = end
        return "".join(parts) + text[done:]
