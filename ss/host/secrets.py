"""The secrets that the config and the environment supply: hidden in output, and sealed in journals.

A seal names a secret and holds a short digest of it. A resumed run opens it with the secret as it is supplied then.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any

from ss.host.found_webhooks import FoundWebhooks
from ss.lang.diagnostics import Diagnostic, Fatal
from ss.lang.hints import edited
from ss.lang.masking import HIDDEN, SEAL, has_key, mask_webhooks
from ss.lang.webhooks import find_webhooks, secrets_of_address

SEAL_IN_JSON = "\\ue000"
SHORTEST = 8  # anything shorter turns up in ordinary text
_NAMED = re.compile(r"(?i)(?<![a-z])(key|pass|pat)(?![a-z])|(apikey|token|secret|passw(or)?d|credential)s?(?![a-z])")
_ORDINARY = re.compile(r"[A-Za-z_ ]{,15}|[/~].*")  # as in sort_key = "due_date", or TOKEN_FILE=/run/token


def names_a_secret(name: str) -> bool:
    return _NAMED.search(name) is not None


def is_secret(name: str, value: str) -> bool:
    """Whether a setting or variable holds a secret, by its name or by the look of its value."""
    if "hook" in name.lower() and "://" in value and secrets_of_address(value):
        return True
    return (names_a_secret(name) and not _ORDINARY.fullmatch(value)) or (" " not in value and has_key(value))


def could_be_secret(value: str) -> bool:
    """Whether a value is long enough for a secret, and more than a plain word."""
    return len(value) >= SHORTEST and not re.fullmatch(r"[A-Za-z_ ]{,15}", value)


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with each text in it changed."""
    if isinstance(value, dict):
        return {change(key): with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


class Secrets:
    def __init__(self) -> None:
        self._seals: dict[str, str] = {}  # by secret, the longest first
        self._starts: set[str] = set()  # as JSON spells them
        self.found = FoundWebhooks()

    def add(self, name: str, secret: str) -> None:
        self._add(name, secret.strip())
        self._add(name, json.dumps(secret.strip(), ensure_ascii=False)[1:-1])  # as it is inside a record that is shown

    def _add(self, name: str, secret: str) -> None:
        if len(secret) >= SHORTEST and secret not in self._seals:
            seal = "\ue000" + re.sub(r"[^\w.-]", "_", name) + f":{_digest(secret)}\ue001"
            self._seals = dict(sorted([*self._seals.items(), (secret, seal)], key=lambda each: -len(each[0])))
            self._starts.add(json.dumps(secret[:SHORTEST])[1:-1])

    def add_among(self, settings: Mapping[str, object]) -> None:
        """Add those of these settings or variables that hold one."""
        for name, value in settings.items():
            if isinstance(value, dict):
                self.add_among(value)
            elif isinstance(value, list):
                for item in value:
                    self.add_among({name: item})
            elif isinstance(value, str) and len(value) >= SHORTEST and is_secret(name, value):
                self.add(name, value)
                self.add_webhooks(name, value)

    def add_webhooks(self, name: str, text: str) -> None:
        """Add the secret of each webhook address in a text."""
        for start, end in find_webhooks(text):
            self.add(name, text[start:end])

    def _seal(self, text: str) -> str:
        for secret, seal in self._seals.items():
            if secret[:SHORTEST] in text:
                text = text.replace(secret, seal)
                text = re.sub(re.escape(secret[:SHORTEST]) + r"[^\s…]{,300}…", partial(_cut, secret), text)
        return self.found.seal(text)

    def hide(self, text: str) -> str:
        text = self._seal(text)
        return mask_webhooks(SEAL.sub(HIDDEN, text) if "\ue000" in text else text)

    def hidden(self, found: Diagnostic) -> Diagnostic:
        span = found.span and replace(found.span, source=self.hide(found.span.source))
        return replace(found, title=self.hide(found.title), hint=edited(found.hint, self.hide), span=span)

    def seal(self, encoded: str) -> str:
        """JSON with a seal in place of each secret."""
        if self.found.may_be_in(encoded) or any(start in encoded for start in self._starts):
            return json.dumps(with_texts(json.loads(encoded), self._seal))
        return encoded

    def unseal(self, value: Any) -> Any:
        """The value as it was before it was sealed. Raises Fatal if one of its secrets is not supplied now."""

        def opened(seal: re.Match[str]) -> str:
            supplied = (each for each in self._seals if _digest(each) == seal["digest"])
            if secret := self.found.by_digest.get(seal["digest"]) or next(supplied, None):
                return secret
            title = f"This run used the secret {seal['name']}, which is now missing or different. No journal keeps one."
            raise Fatal(title, "Set it as it was. Or run the program anew with --reuse, which keeps the other answers.")

        return with_texts(value, lambda text: SEAL.sub(opened, text) if "\ue000" in text else text)


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()[:6]


def _cut(secret: str, found: re.Match[str]) -> str:
    """A message may have shortened a secret."""
    return f"{HIDDEN}…" if secret.startswith(found[0][:-1]) else found[0]
