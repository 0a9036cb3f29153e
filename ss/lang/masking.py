"""Keys, passwords and webhook addresses typed into a program: finding them, and keeping them out of messages."""

import re
from dataclasses import replace

from ss.lang.diagnostics import Diagnostic
from ss.lang.hints import edited
from ss.lang.webhooks import find_webhooks, secrets_of_address

HIDDEN = "********"
SEAL = re.compile("\ue000(?P<name>[\\w.-]*):(?P<digest>[0-9a-f]+)\ue001")  # a secret's place in a journal
_MIXED = r"(?=[\w+/=-]{0,200}\d)[\w+/=-]"  # a word with no digit is more likely a name or a placeholder
_KEY = re.compile(
    rf"(?<![\w-])(?:sk[-_]{_MIXED}{{16,}}|(?:gh[pousr]_|github_pat_|hf_|gsk_|xox[abprs]-|AIza){_MIXED}{{20,}}"
    r"|AKIA[0-9A-Z]{16})"
    r"""|(?P<label>(?i:(?:api[-_]?key|access[-_]?key|secret|token|password)["”']?\s?[=:]\s?["“']?|[?&]key=|bearer ))"""
    rf"{_MIXED}{{12,}}(?![\w+/=-]|\.[a-z]{{2,4}}\b)"
)
# Whatever _KEY finds holds one of these, and looking for them is many times quicker.
_CLUES = ("sk-", "sk_", *(f"gh{kind}_" for kind in "pousr"), "github_pat_", "hf_", "xox", "aiza", "akia")
_LABELS = ("key", "secret", "token", "password", "bearer ")


def has_key(text: str) -> bool:
    return _KEY.search(text) is not None or any(find_webhooks(text))


def mask_webhooks(text: str) -> str:
    """Replace all that follows the host in each webhook address."""
    for start, end in reversed([*find_webhooks(text)]):
        text = text[:start] + HIDDEN + text[end:]
    return text


def mask_address(text: str, address: str) -> str:
    """Replace each token of a private address, also where a message has shortened it."""
    for token in secrets_of_address(address):
        text = re.sub(re.escape(token[:4]) + r"[^\s/…]*…", f"{HIDDEN}…", text.replace(token, HIDDEN))
    return text


def mask(text: str) -> str:
    """Replace whatever looks like a key or password with asterisks."""
    text = mask_webhooks(SEAL.sub(HIDDEN, text))
    if not any(map(text.casefold().__contains__, _CLUES + _LABELS)):
        return text
    return _KEY.sub(lambda found: (found["label"] or "") + HIDDEN, text)


def masked(found: Diagnostic) -> Diagnostic:
    """A diagnostic with keys masked in its title, hint and source line."""
    span = found.span and replace(found.span, source=mask(found.span.source))
    return replace(found, title=mask(found.title), hint=edited(found.hint, mask), span=span)
