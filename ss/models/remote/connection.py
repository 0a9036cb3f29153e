"""One model server's `openai` client: its address, which headers and proxy it gets, and one request.

Left to itself, the package sends the OPENAI_ variables and a description of this computer to any server. So all of its
headers are omitted, and a server gets only those of `_headers`. It neither retries nor parses replies here.
"""

import json
import os
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ss.host.loopback import is_loopback
from ss.host.version import VERSION
from ss.lang.diagnostics import Fatal
from ss.models.remote.faults import Fault, is_azure, read_response

if TYPE_CHECKING:
    from httpx2 import Response
    from openai import AsyncOpenAI, RequestOptions

_JSON = "application/json"
_KEPT_ALIVE = 100
_OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class Connection:
    def __init__(self, url: str, key: str) -> None:
        self._url = url
        self._key = key
        self._client: AsyncOpenAI | None = None
        self._address = ""
        self._options: RequestOptions = {}

    def open(self) -> "AsyncOpenAI":
        """The client, made on first use. That is slow, so call this before a request's time limit starts."""
        if self._client:
            return self._client
        # With OPENAI_LOG set, the import would turn on every library's log, and those may quote keys.
        log_level = os.environ.pop("OPENAI_LOG", None)
        try:
            import httpx2
            import openai
        finally:
            if log_level is not None:
                os.environ["OPENAI_LOG"] = log_level
        try:
            parts = urlsplit(self._url)
            path = parts.path.rstrip("/").removesuffix("/chat/completions")
            # A whole address, since the package would put the path after a base_url's query.
            self._address = parts._replace(path=f"{path}/chat/completions").geturl()
            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=_KEPT_ALIVE)  # --jobs is the limit
            # A client with its own transport takes no proxy from the environment, but still takes certificates.
            direct = httpx2.AsyncHTTPTransport(limits=limits) if is_loopback(parts.hostname or "") else None
            hooks = {"response": [_correct_charset]}
            self._client = openai.AsyncOpenAI(
                api_key="unused",
                base_url=self._url,
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=10),
                http_client=httpx2.AsyncClient(
                    headers=self._headers(), limits=limits, transport=direct, event_hooks=hooks
                ),
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            hint = "Check base_url in config.toml, and the variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            raise Fatal(f"Cannot set up a connection to {self._url} ({type(error).__name__}).", hint) from None
        unasked = [*self._client.default_headers, "Authorization", "X-Stainless-Retry-Count"]
        self._options = {"headers": dict.fromkeys(unasked, openai.omit)}
        return self._client

    def _headers(self) -> dict[str, str]:
        headers = {"Accept": _JSON, "Content-Type": _JSON, "User-Agent": f"strusky/{VERSION}"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        if self._key and is_azure(self._url):
            headers["api-key"] = self._key
        if self._url.startswith("https://api.openai.com/"):
            headers |= {name: os.environ[each] for name, each in _OPENAI_ACCOUNT.items() if os.environ.get(each)}
        return headers

    async def send(self, body: dict[str, Any]) -> dict[str, Any] | Fault:
        """Post one chat request. The result is a completion with at least one choice, or what went wrong."""
        client = self.open()
        import httpx2
        import openai

        content = json.dumps(body, separators=(",", ":")).encode()  # the package's encoder fails on half a character
        try:
            response = await client.post(self._address, cast_to=httpx2.Response, content=content, options=self._options)
        except openai.APIStatusError as error:
            response = error.response
        except (openai.APIConnectionError, OSError) as error:  # its cause may quote the key, so it is never shown
            untrusted = "CERTIFICATE" in f"{error} {error.__cause__}".upper()
            return Fault(0, "its security certificate is not trusted" if untrusted else "the connection failed")
        return read_response(response, self._key, body)

    async def aclose(self) -> None:
        if client := self._client:
            self._client = None
            await client.close()


async def _correct_charset(response: "Response") -> None:
    """The package decodes every error's text, and would crash on one that is wrongly labelled UTF-16 or UTF-32."""
    if (response.charset_encoding or "").startswith("utf"):
        response.encoding = "utf-8"
