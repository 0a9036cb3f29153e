"""What the web tools do. Calls may run at once."""

from collections.abc import Callable

import anyio

from ss.host.config import Config
from ss.lang.diagnostics import Diagnostic, Problem
from ss.lang.values import Value, to_list
from ss.stdlib.web import addresses, links, pages, search
from ss.stdlib.web.download import Download, Downloader
from ss.stdlib.web.posting import Post
from ss.stdlib.web.sites import Sites

QUERY_LENGTH = 2_000


class Web:
    def __init__(self, *, allow_local: bool, searxng_url: str | None, sites: Sites | None = None) -> None:
        self._searxng_url = searxng_url
        self._sites = sites or Sites(Config())
        self._downloader = Downloader(allow_local=allow_local, sites=self._sites)
        # Kept apart, so that %fetch can never reuse a connection to a local SearXNG.
        self._searxng = Downloader(allow_local=True)

    async def download(self, url: str) -> Download:
        return await self._downloader.get(addresses.parse(url))

    async def _read(self, url: str, convert: Callable[[Download], Value]) -> Value:
        with self._sites.hiding_errors():
            page = await self.download(url)
            return await anyio.to_thread.run_sync(lambda: self._sites.hidden(convert(page)), abandon_on_cancel=True)

    async def fetch(self, url: str) -> Value:
        return await self._read(url, pages.to_value)

    async def links(self, url: str) -> list[Value]:
        return to_list(await self._read(url, links.links))

    async def feed(self, url: str) -> list[Value]:
        return to_list(await self._read(url, links.entries))

    async def post(self, url: str, data: Value, warn: Callable[[Diagnostic], None]) -> Value:
        with self._sites.hiding_errors():
            return await Post(self._downloader, self._sites, warn).send(url, data)

    async def search(self, query: str, limit: int = 5) -> list[dict[str, str]]:
        if not query.strip():
            raise Problem("There is nothing to search for.", 'Give some words, as in %websearch "tide tables".')
        if len(query) > QUERY_LENGTH:
            raise Problem(f"This search is longer than {QUERY_LENGTH:,} characters.", "Search for a few key words.")
        if limit < 1:
            raise Problem(f"A search cannot give {limit} results.", "Set the limit to 1 or more.")
        if self._searxng_url:
            return await search.searxng(self._searxng, self._searxng_url, query, limit)
        return await search.keyless(query, limit)

    async def aclose(self) -> None:
        await self._downloader.aclose()
        await self._searxng.aclose()
