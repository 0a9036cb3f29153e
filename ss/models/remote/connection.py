"""The HTTP side of a model server: its address, which headers and proxy it gets, and one request."""

import json
import os
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ss.host.loopback import is_loopback
from ss.host.version import VERSION
from ss.lang.diagnostics import Fatal
from ss.models.remote.faults import Fault, is_azure, read_fault

if TYPE_CHECKING:
    import httpx2

_JSON = "application/json"
_KEPT_ALIVE = 100
_OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class Connection:
    def __init__(self, url: str, key: str) -> None:
        self._url = url
        self._key = key
        self._client: httpx2.AsyncClient | None = None
        self._address = ""

    def open(self) -> "httpx2.AsyncClient":
        """The client, made on first use. The time that this takes is not the server's doing."""
        if self._client:
            return self._client
        import httpx2

        try:
            parts = urlsplit(self._url)
            path = parts.path.rstrip("/").removesuffix("/chat/completions")
            self._address = str(httpx2.URL(parts._replace(path=f"{path}/chat/completions").geturl()))
            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=_KEPT_ALIVE)  # --jobs is the limit
            # A client with its own transport takes no proxy from the environment, but still takes certificates.
            direct = httpx2.AsyncHTTPTransport(limits=limits) if is_loopback(parts.hostname or "") else None
            timeout = httpx2.Timeout(None, connect=10)
            self._client = httpx2.AsyncClient(headers=self._headers(), timeout=timeout, limits=limits, transport=direct)
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            hint = "Check base_url in config.toml, and the variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            raise Fatal(f"Cannot set up a connection to {self._url} ({type(error).__name__}).", hint) from None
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
        import httpx2

        client, content = self.open(), json.dumps(body, separators=(",", ":")).encode()
        try:
            response = await client.post(self._address, content=content)
        except (httpx2.HTTPError, OSError) as error:  # its text may quote the key, so that is only looked at
            untrusted = "CERTIFICATE" in str(error).upper()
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
            await client.aclose()
