"""One HTTP POST. Every error says whether the data may have arrived, and none is raised once it is accepted."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anyio
import httpx2

from ss.lang import values
from ss.lang.diagnostics import Diagnostic, Problem, Throttled, harmless, shorten
from ss.lang.masking import mask, mask_address
from ss.lang.values import Value
from ss.stdlib.web import addresses, download, pages
from ss.stdlib.web.addresses import shown
from ss.stdlib.web.download import Download, Downloader
from ss.stdlib.web.failures import LOGINS, status_of
from ss.stdlib.web.sites import Sites, origin
from ss.stdlib.web.throttling import retry_after

_NOT_SENT = "The data was not sent."
_MAY_HAVE_ARRIVED = "The data may have arrived."
_CHECK_FIRST = "Check whether it did before you send it again."
_REFUSALS = {
    404: "Check the address. A webhook that was deleted answers like this too.",
    405: "This address takes no data. Look up the one that does in the site's instructions.",
    407: "Check the name and password in HTTP_PROXY and HTTPS_PROXY.",
    410: "The address has been removed. Look up or make a new one.",
    413: "It is too much for the site. Send less at a time.",
    429: "The site is getting too many requests. Wait a while, and send less often.",
}
_OTHER_REFUSAL = "Look up in the site's instructions which address and fields it expects."


class Post:
    """One call of %post, with how far it has got."""

    def __init__(self, downloader: Downloader, sites: Sites, warn: Callable[[Diagnostic], None]) -> None:
        self._downloader, self._sites, self._warn = downloader, sites, warn
        self._address = ""
        self._may_have_sent = False  # some of the request may have left this computer
        self._answer: httpx2.Response | None = None  # the last one, whose body may yet fail to come

    async def send(self, address: str, data: Value) -> Value:
        """Whatever takes a post may be a webhook, so no message shows a token from the address's path."""
        self._address = address
        try:
            return await self._send(address, data)
        except Problem as problem:
            found = problem.diagnostic
            problem.diagnostics = [replace(found, title=mask_address(found.title, address))]
            problem.args = (problem.diagnostic.title,)
            raise

    async def _send(self, address: str, data: Value) -> Value:
        page: Download | Problem
        try:
            page = await self._exchange(addresses.parse(address), data)
        except Problem as problem:
            page = problem
        if (answer := self._answer) and answer.is_success:
            return await self._reply(shown(answer.url), page)
        if answer and answer.status_code == httpx2.codes.TOO_MANY_REQUESTS:
            found = self._not_accepted(answer, self._reason(page)).diagnostic
            refusal = Throttled(found.title, found.hint)
            refusal.seconds = retry_after(answer.headers, page.body if isinstance(page, Download) else b"")
            raise refusal
        if answer:
            raise self._not_accepted(answer, self._reason(page))
        assert isinstance(page, Problem)
        title, hint = page.diagnostic.title, page.diagnostic.hint
        if self._may_have_sent:
            raise type(page)(f"{title} {_MAY_HAVE_ARRIVED}", _CHECK_FIRST)
        unsent = type(page)(f"{title} {_NOT_SENT}", hint)
        unsent.had_no_effect = True
        raise unsent

    async def _exchange(self, url: httpx2.URL, data: Value) -> Download:
        body, kind = _encoded(data)
        request = await self._downloader.request("POST", url, body, {"Content-Type": kind})
        with download.bounded(url):
            for _ in range(download.REDIRECTS + 1):
                async with self._downloader.sending(request, self._watch) as response:
                    onward = response.next_request
                    if not (onward and onward.method == "POST" and _same_origin(onward.url, url)):
                        self._answer = response
                        return await download.read(response)
                    request = onward
        raise Problem(f"{shown(url)} redirects more than {download.REDIRECTS} times.")

    def _watch(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(".send_request_headers.started") and info["request"].method == b"POST":  # not a CONNECT
            self._may_have_sent = True

    async def _reply(self, name: str, page: Download | Problem) -> Value:
        """The reply as %fetch would give it. If that fails it is text or null, as an error would invite a repeat."""
        if isinstance(page, Problem):
            return self._fallback(None, name, page)
        if not page.body.strip():
            return ""
        try:
            value = await anyio.to_thread.run_sync(pages.to_value, page, abandon_on_cancel=True)
            values.check_size(value)
        except Problem as problem:
            return self._fallback(self._sites.hide(pages.decoded(page)) if pages.is_text(page) else None, name, problem)
        return self._sites.hidden(value)

    def _fallback(self, text: str | None, name: str, problem: Problem) -> Value:
        title = f"{name} accepted the data, but its reply could not be read. {problem.diagnostic.title}"
        hint = f"Do not send it again. %post gives {'null' if text is None else 'the reply as plain text'} here."
        title = mask_address(self._sites.hide_in_message(title), self._address)
        self._warn(Diagnostic(title, hint, severity="warning"))
        return text

    def _reason(self, page: Download | Problem) -> str:
        """The start of what the site says about a refusal, unless that is a whole page."""
        if isinstance(page, Problem) or page.content_type in pages.HTML or not pages.is_text(page):
            return ""
        words = " ".join(self._sites.hide(pages.decoded(page))[:2_000].split())
        return f" It says: {harmless(shorten(mask(mask_address(words, self._address)), 200))}" if words else ""

    def _not_accepted(self, answer: httpx2.Response, reason: str) -> Problem:
        name, code, status = shown(answer.url), answer.status_code, status_of(answer)
        if code < 400:
            onward = f" to {shown(answer.next_request.url)}" if answer.next_request else ""
            title = f"{name} answered with a redirect{onward} ({status}), which %post did not follow."
            hint = f"{_CHECK_FIRST} If the address has moved, and you trust the new one, write that in the program."
            return Problem(f"{title} The data may have arrived at the first address, and went nowhere else.", hint)
        if code >= 500:
            return Problem(f"{name} has a problem on its server ({status}). {_MAY_HAVE_ARRIVED}{reason}", _CHECK_FIRST)
        hint = self._sites.login_hint(answer.url) if code in LOGINS else _REFUSALS.get(code, _OTHER_REFUSAL)
        return Problem(f"The data was sent to {name}, which did not accept it ({status}).{reason}", hint)


def _same_origin(onward: httpx2.URL, url: httpx2.URL) -> bool:
    return onward.scheme == url.scheme and origin(onward) == origin(url)


def _encoded(data: Value) -> tuple[bytes, str]:
    """The body and its content type."""
    with suppress(UnicodeError):
        if len(body := (data if isinstance(data, str) else values.to_json(data)).encode()) > download.BYTES:
            raise Problem(f"%post sends at most {download.BYTES / 1e6:g} MB at once.", "Send it in smaller parts.")
        return body, "text/plain; charset=utf-8" if isinstance(data, str) else "application/json"
    raise Problem("The data holds half of a character, which UTF-8 cannot carry.", "Check where the text comes from.")
