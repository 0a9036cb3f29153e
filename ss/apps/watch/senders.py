"""What services that call webhooks send and expect: their headers, their delivery ids, and Slack's handshakes."""

import re
from collections.abc import Mapping
from hashlib import sha256

from ss.host.secrets import names_a_secret
from ss.lang.masking import HIDDEN, has_key
from ss.lang.values import Value
from ss.lang.webhooks import tokens_in

# Where an id stays the same when an event is sent again: a header, or a field of a body that has the given marks.
_DELIVERY_IDS: dict[str, tuple[str, dict[str, str] | None]] = {
    "GitHub": ("x-github-delivery", None),
    "GitLab and others": ("idempotency-key", None),
    "Standard Webhooks": ("webhook-id", None),
    "Svix": ("svix-id", None),
    "Shopify": ("x-shopify-webhook-id", None),
    "Twilio": ("i-twilio-idempotency-token", None),
    "Jira": ("x-atlassian-webhook-identifier", None),
    "Slack": ("event_id", {"type": "event_callback"}),
    "Stripe": ("id", {"object": "event"}),
    "Typeform": ("event_id", {"event_type": "form_response"}),
}
_ID_HEADERS = {name for name, marks in _DELIVERY_IDS.values() if marks is None}
_CREDENTIAL = re.compile(r"auth(?!or$)|cookie|session|sign|hmac|jwt|assertion|csrf|xsrf|cert|(?<![a-z])(sig|pwd)\b")
_SCHEME = re.compile(r"(?i)(bearer|basic|digest|token) |.*://[^/]*@")
_DESCRIBES = re.compile(
    r"accept.*|content-.*|user-agent|host|.*-(id|uuid|delivery|event|topic|type|time|timestamp|at|for|ip|host|domain)"
)
_CODE = 6  # characters outside plain words that make a value look like a password


def shown_headers(headers: Mapping[str, str]) -> dict[str, Value]:
    """The headers under names that a program can write after a dot, with each credential hidden."""
    return {name.replace("-", "_"): HIDDEN if _is_credential(name, text) else text for name, text in headers.items()}


def _is_credential(name: str, text: str) -> bool:
    if name in _ID_HEADERS:
        return False
    if names_a_secret(name.replace("event-key", "")) or _CREDENTIAL.search(name):  # Bitbucket's X-Event-Key is a topic
        return True
    return bool(_SCHEME.match(text) or has_key(text) or (not _DESCRIBES.fullmatch(name) and tokens_in(text, _CODE)))


def delivery_id(headers: Mapping[str, str], body: Value) -> str | None:
    """A digest of the event's id, if it has one."""
    fields = body if isinstance(body, dict) else {}
    for name, marks in _DELIVERY_IDS.values():
        found = headers.get(name) if marks is None else fields.get(name) if marks.items() <= fields.items() else None
        if found:
            return sha256(ascii((name, found)).encode()).hexdigest()[:32]
    return None


def handshake(body: Value) -> dict[str, str] | None:
    """The answer, if Slack is only checking the address."""
    match body:
        case {"type": "url_verification", "challenge": str(challenge)} if challenge.isascii():
            return {"challenge": challenge}
        case {"ssl_check": "1"}:
            return {}
    return None


def is_slack(headers: Mapping[str, str], body: Value) -> bool:
    """Slack takes any status but 200 for a failure, and shows a reply's body to whoever gave the command."""
    match body:
        case {"type": "event_callback"} | {"command": _, "response_url": _} | {"type": _, "trigger_id": _}:
            return True
    return "x-slack-signature" in headers or headers.get("user-agent", "").startswith("Slackbot")
