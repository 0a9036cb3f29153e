"""What the web tools do. Calls may run at once."""

import anyio

from ss.diagnostics import Problem
from ss.tools.web import addresses, links, pages, search
from ss.tools.web.download import Download, Downloader
from ss.values import Value

QUERY_LENGTH = 2_000


class Web:
    def __init__(self, *, allow_local: bool, searxng_url: str | None) -> None:
        self._searxng_url = searxng_url
        self._sites = Downloader(allow_local=allow_local)
        # Kept apart, so that %fetch can never reuse a connection to a local SearXNG.
        self._searxng = Downloader(allow_local=True)

    async def download(self, url: str) -> Download:
        return await self._sites.get(addresses.parse(url))

    async def fetch(self, url: str) -> Value:
        return await anyio.to_thread.run_sync(pages.to_value, await self.download(url), abandon_on_cancel=True)

    async def links(self, url: str) -> list[Value]:
        return await anyio.to_thread.run_sync(links.links, await self.download(url), abandon_on_cancel=True)

    async def feed(self, url: str) -> list[Value]:
        return await anyio.to_thread.run_sync(links.entries, await self.download(url), abandon_on_cancel=True)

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
        await self._sites.aclose()
        await self._searxng.aclose()
