"""The standard tools for the web."""

from functools import cached_property
from typing import TYPE_CHECKING

import anyio

from ss.host.config import Config, Withheld
from ss.host.console import Console
from ss.lang import access, values
from ss.lang.values import Number, Value
from ss.stdlib.registry import Toolbox, tool

if TYPE_CHECKING:
    from ss.stdlib.web.client import Web


class WebTools(Toolbox):
    console: Console
    config: Config
    withheld: Withheld
    allow_local: bool

    @cached_property
    def web(self) -> "Web":
        from ss.stdlib.web.client import Web
        from ss.stdlib.web.sites import Sites

        sites = Sites(self.config, self.withheld.sites)
        return Web(allow_local=self.allow_local, searxng_url=self.config.web.searxng_url, sites=sites)

    async def aclose(self) -> None:
        if "web" in self.__dict__:
            with anyio.CancelScope(shield=True):
                await self.web.aclose()

    @tool(
        access.READS_WEB_REUSABLY,
        gives="the web page at {url}",
        example="$page = %fetch https://example.com/\n%print $page",
    )
    async def fetch(self, url: str) -> Value:
        """Download a web page's main text, or JSON as a value."""
        return await self.web.fetch(url)

    @tool(
        access.POSTS,
        does="send {data} to the address {url}",
        example='$reply = %post https://example.com/hook {"text": "The report is ready."}\n%print $reply',
    )
    async def post(self, url: str, data: Value) -> Value:
        """Send data to a web address, such as a webhook. A record or list goes as JSON. Gives the reply."""
        return await self.web.post(url, data, self.console.warn)

    @tool(
        access.READS_WEB_REUSABLY,
        gives="the[ first {limit}] results of a web search for {query}",
        example='$hits = %websearch "spring tides" limit=3\n%print (%column $hits "title")',
    )
    async def websearch(self, query: str, limit: Number = 5) -> list[dict[str, str]]:
        """Search the web. Gives a list of {title, url, text}."""
        return await self.web.search(query, values.to_whole(limit))

    @tool(
        access.READS_WEB,
        gives="the links on the web page at {url}",
        example='$links = %links https://example.com/\n%print (%column $links "text")',
    )
    async def links(self, url: str) -> list[Value]:
        """A web page's links, as a list of {text, url}."""
        return await self.web.links(url)

    @tool(
        access.READS_WEB,
        gives="the entries of the feed at {url}",
        example='$news = %feed https://example.com/feed.xml\n%print (%column $news "title")',
    )
    async def feed(self, url: str) -> list[Value]:
        """The entries of an RSS or Atom feed, as a list of {id, title, url, text, date}."""
        return await self.web.feed(url)
