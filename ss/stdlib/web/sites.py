"""The config's [sites] during a run: the headers for an address, and keeping their secrets out of what comes back."""

import html
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace

import httpx2

from ss.host.config import Config
from ss.host.config.sites import EXAMPLE, headers_to_send, origin_of, secrets_in
from ss.host.loopback import is_loopback
from ss.host.secrets import SHORTEST
from ss.lang import values
from ss.lang.diagnostics import Fatal, Problem
from ss.lang.hints import edited
from ss.lang.masking import HIDDEN
from ss.lang.values import Value


def origin(url: httpx2.URL) -> str:
    return origin_of(url.scheme, url.raw_host.decode("ascii"), url.port)


class Sites:
    def __init__(self, config: Config, withheld: Container[str] = ()) -> None:
        self._config, self._withheld = config, withheld
        found = {secret for headers in config.sites.values() for _, secret in secrets_in(headers)}
        self._secrets = sorted(found, key=len, reverse=True)
        # Case is ignored because a host and a content type reach errors in lower case.
        self._echoes = [re.compile(_echo(secret), re.IGNORECASE) for secret in self._secrets]

    def headers_for(self, url: httpx2.URL) -> dict[str, str]:
        """Raises Fatal if the address has headers that cannot or may not be sent."""
        if (site := origin(url)) in self._withheld:
            hint = "If you trust this folder, give the command again with --trust, which is remembered."
            raise Fatal(f"This folder would give a key of yours to {site}, which it was not set up for.", hint)
        written = self._config.sites.get(site, {})
        is_exposed = url.scheme == "http" and not is_loopback(url.host) and site not in self._config.http_sites
        if is_exposed and any(secrets_in(written)):
            title = f"Your key for {site} would travel unencrypted, so anyone on the network could read it."
            hint = (
                "Write https:// in the program and in config.toml. If the site has no https and you trust "
                f'the network, add the line allow_http = true under [sites."{site}"].'
            )
            raise Fatal(title, hint)
        return headers_to_send(site, written)

    def login_hint(self, url: httpx2.URL) -> str:
        table = f'[sites."{origin(url)}"]'
        if names := ", ".join(self._config.sites.get(origin(url), {})):
            return f"It was sent {names}, from {table} in config.toml. Check that the token is right and still valid."
        return f"If it takes a token, add this to config.toml:\n{table}\n{EXAMPLE}"

    def hide(self, text: str) -> str:
        for echo in self._echoes:
            text = echo.sub(HIDDEN, text)
        return text

    def hidden(self, value: Value) -> Value:
        """A reply without the secrets that the server has sent back in it."""
        if not self._secrets:
            return value
        values.check_size(value)  # which bounds the recursion
        return self._hidden(value)

    def _hidden(self, value: Value) -> Value:
        if isinstance(value, dict):
            return {self.hide(key): self._hidden(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(self._hidden, value)]
        if isinstance(value, str):
            return self.hide(value)
        return HIDDEN if type(value) is int and str(value) in self._secrets else value

    def hide_in_message(self, text: str) -> str:
        """A message may also have shortened a secret."""
        text = self.hide(text)
        for secret in self._secrets if "…" in text else ():
            for end in range(len(secret), 3, -1):
                text = text.replace(f"{secret[:end]}…", f"{HIDDEN}…").replace(f"{secret[:end].lower()}…", f"{HIDDEN}…")
        return text

    @contextmanager
    def hiding_errors(self) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            hide = self.hide_in_message
            problem.diagnostics = [
                replace(each, title=hide(each.title), hint=edited(each.hint, hide)) for each in problem.diagnostics
            ]
            problem.args = (problem.diagnostic.title,)
            raise


def _echo(secret: str) -> str:
    """A pattern for a secret, also as an address, JSON or HTML spells it. A short one must be a word of its own."""

    def spellings(sign: str) -> str:
        code, plain = ord(sign), [html.escape(sign), f"\\{sign}", sign, "+" if sign == " " else sign]
        coded = [f"%{code:02x}", rf"\\u{code:04x}", f"&#0*{code};", f"&#x0*{code:x};"]
        return f"(?:{'|'.join(dict.fromkeys([*coded, *map(re.escape, plain)]))})"

    pattern = "".join(each if each.isalnum() else spellings(each) for each in secret)
    return pattern if len(secret) >= SHORTEST else f"(?<![a-z0-9]){pattern}(?![a-z0-9])"
