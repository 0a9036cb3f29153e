"""HTTP requests, bounded in time, size and redirects."""

import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2

from ss.host.loopback import is_loopback
from ss.host.version import VERSION
from ss.lang.diagnostics import Problem
from ss.stdlib.web import addresses
from ss.stdlib.web.addresses import shown
from ss.stdlib.web.failures import bad_status, failure
from ss.stdlib.web.sites import Sites

SECONDS = 30.0
BYTES = 20_000_000
REDIRECTS = 10


@dataclass(frozen=True, slots=True)
class Download:
    url: str  # after redirects; it may hold credentials, so errors use `name`
    content_type: str  # lower case, without parameters; empty if the server named none
    body: bytes
    charset: str | None

    @property
    def name(self) -> str:
        return shown(httpx2.URL(self.url))


class Downloader:
    """A pooled HTTP client. Calls share connections, so `allow_local` is fixed for its whole life."""

    def __init__(self, *, allow_local: bool, sites: Sites | None = None) -> None:
        self._allow_local, self._sites = allow_local, sites
        self._client: httpx2.AsyncClient | None = None
        self._direct: httpx2.AsyncClient | None = None  # for loopback, which a proxy would take for itself
        self._opening = anyio.Lock()

    async def get(self, url: httpx2.URL) -> Download:
        request = await self.request("GET", url)
        with bounded(url):
            # Followed here because the client would read each redirect's body with no size cap.
            for _ in range(REDIRECTS + 1):
                async with self.sending(request) as response:
                    if response.is_success:
                        return await read(response)
                    if response.next_request is None:
                        raise bad_status(response, self._sites)
                    request = response.next_request
        hint = "Open it in a browser and use the address where it ends up."
        raise Problem(f"{shown(url)} redirects more than {REDIRECTS} times.", hint)

    async def request(
        self, method: str, url: httpx2.URL, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> httpx2.Request:
        return (await self._for(url)).build_request(method, url, content=body, headers=headers)

    @asynccontextmanager
    async def sending(
        self, request: httpx2.Request, watch: Callable[[str, dict[str, Any]], None] | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """Make one request, with its site's headers. They are taken off the request that a redirect leads to."""
        addresses.require_web(request.url)
        added = httpx2.Headers(self._sites.headers_for(request.url) if self._sites else {})
        if not self._allow_local:
            await addresses.keep_public(request)
        if watch:
            _trace(request, watch)
        replaced = {name: request.headers[name] for name in added if name in request.headers and name != "cookie"}
        request.headers.update(added)
        auth = httpx2.Auth() if "authorization" in added else None  # or a login in the address would replace it
        client = await self._for(request.url)
        async with aclosing(await client.send(request, stream=True, auth=auth)) as response:
            if onward := response.next_request:
                for name in added:
                    onward.headers.pop(name, None)
                onward.headers.update(replaced)
            yield response

    async def aclose(self) -> None:
        for client in filter(None, (self._client, self._direct)):
            await client.aclose()

    async def _for(self, url: httpx2.URL) -> httpx2.AsyncClient:
        async with self._opening:
            self._client = self._client or await anyio.to_thread.run_sync(_new_client, False)
            if not is_loopback(url.host):
                return self._client
            self._direct = self._direct or await anyio.to_thread.run_sync(_new_client, True)
            return self._direct


def _trace(request: httpx2.Request, watch: Callable[[str, dict[str, Any]], None]) -> None:
    """Tell `watch` of each step of the request, after the guard that may be listening already."""
    guard = request.extensions.get("trace")

    async def trace(event: str, info: dict[str, Any]) -> None:
        if guard:
            await guard(event, info)
        watch(event, info)

    request.extensions = {**request.extensions, "trace": trace}


@contextmanager
def bounded(url: httpx2.URL) -> Iterator[None]:
    """One deadline for a request and its redirects, with the client's failures as Problems."""
    try:
        with anyio.fail_after(SECONDS):
            yield
    except TimeoutError:
        hint = "The site is slow or down. Try again later."
        raise Problem(f"{shown(url)} did not finish answering within {SECONDS:g} seconds.", hint) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ssl.SSLError, UnicodeError) as error:
        raise failure(shown(url), error) from None


def _new_client(direct: bool) -> httpx2.AsyncClient:
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
    try:
        return httpx2.AsyncClient(
            headers={"User-Agent": f"Strusky/{VERSION}"},
            timeout=None,  # one deadline covers the whole download
            limits=limits,
            transport=httpx2.AsyncHTTPTransport(limits=limits) if direct else None,  # with one, proxies are ignored
        )
    except OSError as error:
        hint = "Correct or unset the SSL_CERT_FILE and SSL_CERT_DIR environment variables."
        raise Problem(f"The trusted certificates could not be loaded: {error.strerror}.", hint) from None
    except (ValueError, ImportError, httpx2.InvalidURL):
        hint = "Check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY. Each starts with http://, https:// or socks5://."
        raise Problem("This computer's proxy setting cannot be used.", hint) from None


async def read(response: httpx2.Response) -> Download:
    body = bytearray()
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:  # unpacked a megabyte at a time, so a gzip bomb stops early
            body += chunk
            if len(body) > BYTES:
                hint = "Ask the site for a smaller part, or save it with a browser and use %read."
                raise Problem(f"{shown(response.url)} is larger than the limit of {BYTES / 1e6:g} MB.", hint)
    content_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Download(str(response.url), content_type, bytes(body), response.charset_encoding)
