"""Web addresses: reading one, naming it in an error, and keeping requests off the local network."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

import anyio
import httpx2

from ss.lang.diagnostics import Problem, shorten
from ss.lang.hints import needs_option
from ss.lang.masking import mask_webhooks

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?![0-9])", re.IGNORECASE)  # a digit after the colon starts a port
_NAT64 = IPv6Network("64:ff9b::/96")
_HINT = "Write it as in https://example.com/page. For a file on this computer, use %read."


def parse(text: str) -> httpx2.URL:
    """Parse a web address, where a bare host means https. Bad text is never echoed: it could hold a password."""
    text = text.strip()
    try:
        url = httpx2.URL(text if _SCHEME.match(text) else f"https://{text}")
        require_web(url)
    except (httpx2.InvalidURL, UnicodeError):
        raise Problem("This is not a valid web address.", _HINT) from None
    return url


def require_web(url: httpx2.URL) -> None:
    if url.scheme not in ("http", "https"):
        raise Problem("Only addresses that start with http:// or https:// can be fetched.", _HINT)
    if not url.host.strip(".") or "%" in url.host or not 0 <= (url.port or 0) <= 65535:
        raise Problem("This is not a valid web address.", _HINT)


def shown(url: httpx2.URL) -> str:
    """An address without the parts that carry passwords and keys."""
    return shorten(mask_webhooks(str(url.copy_with(userinfo=b"", query=None, fragment=None))), 200)


def without_logins(message: str) -> str:
    """Remove logins from a library's message, which may quote the proxy's address."""
    return shorten(re.sub(r"://\S*@", "://", message), 200)


def is_public(address: str) -> bool:
    """Whether an IP address is on the public internet. For IPv6 that wraps an IPv4 address, that one decides."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        carried = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if carried:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


async def resolve(host: str) -> list[str]:
    try:
        return [entry[4][0] for entry in await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except socket.gaierror:
        return []  # a proxy may know the name; without one, connecting reports the failure


async def keep_public(request: httpx2.Request) -> None:
    """Refuse a local host now, and again once connected, since a name can change its address in between."""
    url = request.url
    host = url.raw_host.decode("ascii")
    refusal = Problem(
        f"{shown(url)} is on this computer or a private network.",
        needs_option("If you meant to reach it, run the program again with --allow-local.", "--allow-local"),
    )
    if not all(map(is_public, await resolve(host))):
        raise refusal
    direct = False

    async def check_connection(event: str, info: dict[str, Any]) -> None:
        nonlocal direct
        if event == "connection.connect_tcp.started":
            direct = info["host"] == host  # any other host is the user's own proxy, which may be local
        elif event == "connection.connect_tcp.complete" and direct:
            stream = info["return_value"]
            peer = stream.get_extra_info("server_addr")
            if not (peer and is_public(peer[0])):
                await stream.aclose()
                raise refusal

    request.extensions = {**request.extensions, "trace": check_connection}
