"""HTTP clients that use the environment's proxy for everything but this computer."""

from typing import Any

import httpx2

from ss.host.loopback import is_loopback

# A server may close an idle connection just as a call is sent on it, and nobody could then tell whether it acted.
_POOL = httpx2.Limits(max_connections=None, keepalive_expiry=1)
_LOOPBACK = ("localhost", "*.localhost", "127.0.0.0/8", "[::1]")


def client_for(url: str, **settings: Any) -> httpx2.AsyncClient:
    """A client for one server."""
    direct = httpx2.AsyncHTTPTransport(limits=_POOL) if is_loopback(httpx2.URL(url).host) else None
    return httpx2.AsyncClient(transport=direct, limits=_POOL, **settings)


def client_for_any() -> httpx2.AsyncClient:
    """A client for signing in, whose requests go wherever the server says."""
    return httpx2.AsyncClient(mounts={f"all://{host}": None for host in _LOOPBACK})
