"""The HTTP side of a model server: its address, which headers and proxy it gets, and one request."""

import ipaddress
import json
import os
import socket
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from ss.diagnostics import Fatal
from ss.models.faults import Fault, is_azure, read_fault

if TYPE_CHECKING:
    import openai


def is_loopback(host: str) -> bool:
    """Whether a host name or address means this computer."""
    host = host.lower().removesuffix(".")
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # as in 127.1
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


class Connection:
    def __init__(self, url: str, key: str) -> None:
        self._url = url
        self._key = key
        self._client: openai.AsyncOpenAI | None = None
        self._options: openai.RequestOptions = {}

    def open(self) -> "openai.AsyncOpenAI":
        """The client, made on first use. That takes about a second, which is not the server's doing."""
        if self._client:
            return self._client
        import httpx2
        import openai

        self._options = {"headers": self._headers(), "follow_redirects": False}
        try:
            parts = urlsplit(self._url)
            path = parts.path.rstrip("/").removesuffix("/chat/completions")
            direct = None
            if is_loopback(parts.hostname or ""):
                # A client with its own transport takes no proxy from the environment, but still takes certificates.
                transport = httpx2.AsyncHTTPTransport(limits=openai.DEFAULT_CONNECTION_LIMITS)
                direct = openai.DefaultAsyncHttpxClient(transport=transport)
            self._client = openai.AsyncOpenAI(
                api_key=self._key or "none",
                admin_api_key="",
                base_url=parts._replace(path=path, query="").geturl(),
                default_query=dict(parse_qsl(parts.query)),
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=10),
                http_client=direct,
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            hint = "Check base_url in config.toml, and the variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            raise Fatal(f"Cannot set up a connection to {self._url} ({type(error).__name__}).", hint) from None
        return self._client

    def _headers(self) -> dict[str, Any]:
        import openai

        # The client would send what these variables hold to any server at all.
        ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
        if not self._url.startswith("https://api.openai.com/"):
            ambient += ["OpenAI-Organization", "OpenAI-Project"]
        ours = {
            "Authorization": f"Bearer {self._key}" if self._key else openai.omit,
            "Content-Type": "application/json",
        }
        if self._key and is_azure(self._url):
            ours["api-key"] = self._key
        kept = ("", *map(str.lower, ours))
        return {name: openai.omit for name in ambient if name.lower() not in kept} | ours

    async def send(self, body: dict[str, Any]) -> dict[str, Any] | Fault:
        """Post one chat request. The result is a completion with at least one choice, or what went wrong."""
        import httpx2
        import openai

        content = json.dumps(body, separators=(",", ":")).encode()
        try:
            response = await self.open().post(
                "/chat/completions", cast_to=httpx2.Response, content=content, options=self._options
            )
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:  # its cause may quote the key, so that is only looked at
            untrusted = "CERTIFICATE" in str(error.__cause__).upper()
            return Fault(0, "its security certificate is not trusted" if untrusted else "the connection failed")
        try:
            data = json.loads(response.content)
        except (ValueError, RecursionError):
            data = response.text if response.status_code != 200 and response.text[:1] not in "<" else None
        match data:
            case {"choices": [dict() as choice, *_]} if response.status_code == 200 and not data.get("error"):
                if choice.get("error"):  # a gateway passes on its provider's fault
                    fault = read_fault(200, choice, response.headers, self._key, body)
                    if fault.kind in ("key", "credit"):
                        return fault
                return dict(data)
        return read_fault(response.status_code, data, response.headers, self._key, body)

    async def aclose(self) -> None:
        if client := self._client:
            self._client = None
            await client.close()
