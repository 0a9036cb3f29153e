"""The two search services, each giving a list of {title, url, text}."""

import re

import anyio
from pydantic import BaseModel, ValidationError

from ss.lang.diagnostics import Problem, shorten
from ss.stdlib.web import addresses
from ss.stdlib.web.download import Downloader
from ss.stdlib.web.failures import BadStatus

SECONDS = 60.0
_LATER = "Check your internet connection, wait a minute and try again, or set searxng_url under [web] in config.toml."
_ENCYCLOPEDIA = re.compile(r"https?://([\w-]+\.)*(wikipedia\.org|grokipedia\.com)/")
_CONTROL_QUERY = "weather"
_CONTROL_HITS = 3  # more than ddgs's two encyclopedias give when the search engines refuse


class _Hit(BaseModel):
    url: str
    title: str | None = None
    content: str | None = None


class _Answer(BaseModel):
    results: list[_Hit]
    unresponsive_engines: list[list[str]] = []


async def searxng(downloader: Downloader, address: str, query: str, limit: int) -> list[dict[str, str]]:
    try:
        base = addresses.parse(address)
    except Problem:
        hint = 'Under [web] in config.toml, write it as in searxng_url = "http://localhost:8080".'
        raise Problem("The SearXNG address is not a valid web address.", hint) from None
    url = base.copy_with(path=base.path.rstrip("/").removesuffix("/search") + "/search")
    try:
        page = await downloader.get(url.copy_merge_params({"q": query, "format": "json"}))
        answer = _Answer.model_validate_json(page.body)
    except BadStatus as problem:
        if problem.status != 403:
            raise
        hint = "In the server's settings.yml, add json to the `formats` list under `search`, then restart it."
        raise Problem(f"SearXNG at {addresses.shown(base)} does not allow JSON answers (status 403).", hint) from None
    except ValidationError:
        hint = "Check that searxng_url in config.toml is the address of a SearXNG server."
        raise Problem(f"{addresses.shown(url)} did not answer with search results.", hint) from None
    if not answer.results and answer.unresponsive_engines:
        failed = shorten(", ".join(": ".join(engine) for engine in answer.unresponsive_engines), 200)
        hint = "Wait a while and try again, or turn on other engines in the server's settings.yml."
        raise Problem(f"SearXNG found nothing, and some of its engines failed ({failed}).", hint)
    return [{"title": hit.title or "", "url": hit.url, "text": hit.content or ""} for hit in answer.results[:limit]]


async def keyless(query: str, limit: int) -> list[dict[str, str]]:
    """Search through ddgs, which needs no key or server of the user's."""
    with anyio.move_on_after(SECONDS):
        return await anyio.to_thread.run_sync(_keyless, query, limit, abandon_on_cancel=True)
    raise Problem(f"The web search did not finish within {SECONDS:g} seconds.", _LATER)


def _keyless(query: str, limit: int) -> list[dict[str, str]]:
    hits = _ask_ddgs(query, limit)
    # When the engines refuse, ddgs gives no results or only its encyclopedias', so see whether a sure query finds more.
    doubtful = len(hits) < _CONTROL_HITS and all(_ENCYCLOPEDIA.match(hit["url"]) for hit in hits)
    if doubtful and len(_ask_ddgs(_CONTROL_QUERY, _CONTROL_HITS)) < _CONTROL_HITS:
        raise Problem("The search engines are giving no results, probably because of too many searches.", _LATER)
    return hits


def _ask_ddgs(query: str, limit: int) -> list[dict[str, str]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, RatelimitException, TimeoutException

    try:
        hits = DDGS().text(query, max_results=limit)
    except RatelimitException:
        raise Problem("The search engines refused because of too many searches.", _LATER) from None
    except TimeoutException:
        raise Problem("The search engines took too long to answer.", _LATER) from None
    except DDGSException as error:
        if str(error) == "No results found.":
            return []
        raise Problem(f"The web search failed: {addresses.without_logins(str(error))}", _LATER) from None
    return [{"title": hit["title"], "url": hit["href"], "text": hit["body"]} for hit in hits[:limit]]
