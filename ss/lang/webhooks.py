"""Web addresses that are passwords, since whoever knows their path can post there."""

import re
from collections.abc import Iterator

_ADDRESS = re.compile(
    r"""(?i)(?P<post>%post\s+(?:url=)?["“']?)?(?:https?://|(?<![\w./-]))(?P<host>[\w.:@\[\]-]{1,300})/"""
    r"""(?P<rest>(?!/)(?:(?!https?://)[^\s"'“”`<>\\$,|])+(?<![.;:)\]}]))"""
)
# Services whose every such address is a secret. Each pattern is matched from the start of the host.
_SERVICES = {
    "Slack": r"hooks\.slack(-gov)?\.com/",
    "Discord": r"([\w-]+\.)?discord(app)?\.com/api/(v\d+/)?webhooks/",
    "Teams": r"[\w.-]+\.office(365)?\.com/webhook",
    "Teams Workflows and Power Automate": r".*/triggers/.*[?&]sig=",
    "Zapier": r"(hooks|mcp)\.zapier\.com/",
    "Telegram": r"[^/]+/(file/)?bot\d+(:|%3A)",
    "Google Chat": r"chat\.googleapis\.com/.*[?&](key|token)=",
    "Google Apps Script": r"script\.google\.com/macros/s/",
    "IFTTT": r"maker\.ifttt\.com/",
    "PagerDuty": r"events\.([\w-]+\.)?pagerduty\.com/integration/",
    "Healthchecks": r"hc-ping\.com/",
}
_SERVICE = re.compile("|".join(_SERVICES.values()), re.IGNORECASE)
_HOOK = re.compile(r"(?i)(?<![a-z])(incoming)?(web-?)?hooks?(?![a-z])|/services/T\w+/B")  # any other service
_CLUES = ("hook", "%post", "/bot", "sig=", "/services/t", "zapier.", ".google", "ifttt.", "pagerduty.", "hc-ping.")
_WORDS = re.compile(r"[A-Z]?[a-z]{2,15}(?![a-z0-9])|(?<![A-Za-z0-9])\d{1,4}(?![A-Za-z0-9])|[\W_]")
_SURE, _UNSURE = 4, 10  # the characters outside words that make a token, by how sure it is that this is a webhook


def tokens_in(path: str, least: int = _SURE) -> list[str]:
    """The parts of a path or query that are more than words and small numbers."""
    return [part for part in re.split(r"[/?&=#]", path) if len(_WORDS.sub("", part)) >= least]


def _is_webhook(found: re.Match[str]) -> bool:
    address = f"{found['host']}/{found['rest']}"
    if found["post"] or _SERVICE.match(address):
        return bool(tokens_in(found["rest"]))
    hook = _HOOK.search(address) if "://" in found[0] else None
    return bool(hook and tokens_in(address[max(hook.end(), len(found["host"])) :], _UNSURE))


def find_webhooks(text: str) -> Iterator[tuple[int, int]]:
    """Where the secret of each webhook address in a text starts and ends. It is all that follows the host."""
    if "/" in text and any(map(text.lower().__contains__, _CLUES)):
        yield from (found.span("rest") for found in _ADDRESS.finditer(text) if _is_webhook(found))


def secrets_of_address(address: str) -> list[str]:
    """The parts to hide of an address that is known to be private, the longest first."""
    rest = address.strip().split("://", 1)[-1].partition("/")[2]
    return sorted(tokens_in(rest), key=len, reverse=True)
