"""What SMTP and IMAP share: how TLS begins, and the words for a connection that failed."""

import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ss.host.config.mail import Account
from ss.lang.diagnostics import Fatal, harmless, shorten

T = TypeVar("T")

SECONDS = 60  # for each answer of a server
_STARTTLS_PORTS, _TLS_PORTS = (25, 143, 587), (465, 993)
_NO_TLS = "Strusky sends no password or mail without TLS. Use the server's port for TLS or STARTTLS."


def secured(account: Account, connect: Callable[[ssl.SSLContext, bool], T]) -> T:
    """Connect, with TLS from the start (True) or by STARTTLS. On an unusual port, both are tried."""
    import httpx2  # the same certificates as for the web

    context = httpx2.create_ssl_context()
    if account.port not in _STARTTLS_PORTS:
        try:
            return connect(context, True)
        except ssl.SSLError as error:
            if account.port in _TLS_PORTS or isinstance(error, ssl.SSLCertVerificationError):
                raise
    return connect(context, False)


def said(account: Account, reply: object) -> str:
    """A server's words, fit to show."""
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else str(reply)
    with suppress(ValueError):  # there is no password
        text = "********".join(text.split(account.password))
    return harmless(shorten(" ".join(text.split()), 300))


def no_tls(account: Account) -> Fatal:
    return Fatal(f"The mail server {account.host} offers no secure connection on port {account.port}.", _NO_TLS)


def not_signed_in(account: Account, reply: object) -> Fatal:
    title = f"The mail server {account.host} did not let {account.user} sign in. It says: {said(account, reply)}"
    hint = "Check address, user and password under [mail] in config.toml. Gmail and others need an app password."
    return Fatal(title, hint)


def unreachable(account: Account, error: Exception) -> Fatal:
    name = f"the mail server {account.host}"
    if isinstance(error, ssl.SSLCertVerificationError):
        hint = "If your organisation has its own certificates, set SSL_CERT_FILE to the file that holds them."
        return Fatal(f"The certificate of {name} is not trusted: {error.verify_message}.", hint)
    if isinstance(error, ssl.SSLError):
        return Fatal(f"Could not make a secure connection to {name}, on port {account.port}.", _NO_TLS)
    if isinstance(error, (socket.gaierror, UnicodeError)):
        return Fatal(f"Could not find {name}.", "Check its spelling in config.toml, and your internet connection.")
    reason = said(account, getattr(error, "strerror", None) or error).rstrip(".")
    hint = "Check its name and port under [mail] in config.toml, and your internet connection."
    return Fatal(f"Could not talk to {name}, on port {account.port}: {reason}.", hint)
