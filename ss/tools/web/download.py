"""One HTTP GET, bounded in time, size and redirects, with its failures in plain words."""

import socket
import ssl
from contextlib import aclosing
from dataclasses import dataclass

import anyio
import httpx2

from ss.diagnostics import Problem, shorten
from ss.loopback import is_loopback
from ss.tools.web import addresses
from ss.tools.web.addresses import shown
from ss.version import VERSION

SECONDS = 30.0
BYTES = 20_000_000
REDIRECTS = 10

_STATUSES = {
    401: ("asks for a login", "Use a page that opens without signing in, or check the name and password."),
    403: ("refused the request", "The site may block programs or need a login. Try another source."),
    404: ("was not found", "Check the spelling, or open the address in a browser to see whether it moved."),
    407: ("is behind a proxy that asks for a login", "Check the name and password in HTTP_PROXY and HTTPS_PROXY."),
    410: ("has been removed", "Look for the page's new address."),
    429: ("is getting too many requests", "Wait a while, then run again with fewer calls at once: --jobs 1."),
}


@dataclass(frozen=True, slots=True)
class Download:
    url: str  # after redirects; it may hold credentials, so errors use `name`
    content_type: str  # lower case, without parameters; empty if the server named none
    body: bytes
    charset: str | None

    @property
    def name(self) -> str:
        return shown(httpx2.URL(self.url))


class BadStatus(Problem):
    """The server answered, but not with the page."""

    status = 0


class Downloader:
    """A pooled HTTP client. Calls share connections, so `allow_local` is fixed for its whole life."""

    def __init__(self, *, allow_local: bool) -> None:
        self._allow_local = allow_local
        self._client: httpx2.AsyncClient | None = None
        self._direct: httpx2.AsyncClient | None = None  # for loopback, which a proxy would take for itself
        self._opening = anyio.Lock()

    async def get(self, url: httpx2.URL) -> Download:
        async with self._opening:
            if self._client is None:
                self._client = await anyio.to_thread.run_sync(_new_client, False)
        try:
            with anyio.fail_after(SECONDS):
                return await self._follow(self._client, url)
        except TimeoutError:
            hint = "The site is slow or down. Try again later."
            raise Problem(f"{shown(url)} did not finish answering within {SECONDS:g} seconds.", hint) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, ssl.SSLError, UnicodeError) as error:
            raise _failure(shown(url), error) from None

    async def aclose(self) -> None:
        for client in filter(None, (self._client, self._direct)):
            await client.aclose()

    async def _for(self, url: httpx2.URL, usual: httpx2.AsyncClient) -> httpx2.AsyncClient:
        if not is_loopback(url.host):
            return usual
        async with self._opening:
            self._direct = self._direct or await anyio.to_thread.run_sync(_new_client, True)
        return self._direct

    async def _follow(self, client: httpx2.AsyncClient, url: httpx2.URL) -> Download:
        # Followed here because the client would read each redirect's body with no size cap.
        request = (await self._for(url, client)).build_request("GET", url)
        for _ in range(REDIRECTS + 1):
            addresses.require_web(request.url)
            if not self._allow_local:
                await addresses.keep_public(request)
            sender = await self._for(request.url, client)
            async with aclosing(await sender.send(request, stream=True)) as response:
                if response.next_request is None:
                    return await _read(response)
                request = response.next_request
        hint = "Open it in a browser and use the address where it ends up."
        raise Problem(f"{shown(url)} redirects more than {REDIRECTS} times.", hint)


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
        hint = 'Check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY. A SOCKS proxy needs: pip install "httpx2[socks]"'
        raise Problem("This computer's proxy setting cannot be used.", hint) from None


async def _read(response: httpx2.Response) -> Download:
    if not response.is_success:
        raise _bad_status(shown(response.url), response.status_code)
    body = bytearray()
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:  # unpacked a megabyte at a time, so a gzip bomb stops early
            body += chunk
            if len(body) > BYTES:
                hint = "Ask the site for a smaller part, or save it with a browser and use %read."
                raise Problem(f"{shown(response.url)} is larger than the limit of {BYTES / 1e6:g} MB.", hint)
    content_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Download(str(response.url), content_type, bytes(body), response.charset_encoding)


def _bad_status(name: str, status: int) -> BadStatus:
    if status >= 500:
        what, hint = "has a problem on its server", "The fault is the site's. Try again later."
    else:
        what, hint = _STATUSES.get(status, ("did not give the page", "Check that the address opens in a browser."))
    label = f"{status} {httpx2.codes.get_reason_phrase(status)}".strip()
    problem = BadStatus(f"{name} {what} (status {label}).", hint)
    problem.status = status
    return problem


def _failure(name: str, error: Exception) -> Problem:
    cause: BaseException | None = error
    while cause and not isinstance(cause, (ssl.SSLError, socket.gaierror)):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        hint = "If your organisation has its own certificates, set SSL_CERT_FILE to the file that holds them."
        return Problem(f"The certificate of {name} is not trusted: {cause.verify_message}.", hint)
    if isinstance(cause, ssl.SSLError):
        hint = "If the site does not offer https, start the address with http://."
        return Problem(f"Could not make a secure connection to {name}.", hint)
    if cause:
        return Problem(f"Could not find the server for {name}.", "Check the spelling and your internet connection.")
    if isinstance(error, httpx2.ProxyError):
        hint = "Check HTTPS_PROXY, or ask whoever runs the proxy."
        return Problem(f"The proxy did not let the request for {name} through: {shorten(str(error))}.", hint)
    if isinstance(error, httpx2.ConnectError):
        return Problem(f"Could not connect to {name}.", "Check the address, your internet connection and any proxy.")
    if isinstance(error, (httpx2.InvalidURL, UnicodeError)):
        return Problem(f"{name} is not a valid web address, or redirects to one that is not.", "Try it in a browser.")
    return Problem(f"The answer from {name} was cut off or damaged.", "Try again later.")
