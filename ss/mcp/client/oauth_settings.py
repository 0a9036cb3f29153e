"""The "oauth" setting of a server's JSON entry, for a server that does not let clients register themselves."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ss.lang.diagnostics import Problem

KEYS = ("clientId", "clientSecret", "scopes", "callbackPort", "redirectUri")


@dataclass(frozen=True, slots=True, repr=False)
class OAuthSettings:
    client_id: str = ""
    client_secret: str = ""
    scopes: tuple[str, ...] = ()
    redirect: str = ""  # where the browser is sent back to. Empty: the SDK chooses


def read_oauth(given: dict[str, Any], where: str, text: Callable[[object, str], str]) -> OAuthSettings:
    """`text` checks that a value is text, and expands its variables."""
    client_id, secret, port, redirect = (text(given.get(key) or "", key).strip() for key in KEYS if key != "scopes")
    listed = given.get("scopes") or []
    scopes = " ".join(text(each, "scopes") for each in (listed if isinstance(listed, list) else [listed])).split()
    if secret and not client_id:
        raise Problem(f'{where} has a "clientSecret" but no "clientId".', "Add the id that came with the secret.")
    if not redirect and (port or client_id):
        redirect = f"http://localhost:{port}/callback" if port else "http://127.0.0.1:0/callback"
    local = re.fullmatch(r"http://(?:localhost|127\.0\.0\.1|\[::1\]):([0-9]{1,5})(?:/[\w./~-]*)?", redirect)
    if redirect and not (local and int(local[1]) < 2**16):
        hint = 'Write "callbackPort": 8123, or "redirectUri": "http://localhost:8123/callback".'
        raise Problem(f"{where} does not send the browser back to a port on this computer after a sign-in.", hint)
    return OAuthSettings(client_id, secret, tuple(scopes), redirect)
