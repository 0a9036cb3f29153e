"""Why a request failed, in plain words."""

import socket
import ssl

import httpx2

from ss.lang.diagnostics import Problem, shorten
from ss.stdlib.web.addresses import shown
from ss.stdlib.web.sites import Sites

LOGINS = (401, 403)  # the statuses that a token may cure

_STATUSES = {
    401: ("asks for a login", "Use a page that opens without signing in, or check the name and password."),
    403: ("refused the request", "The site may block programs or need a login. Try another source."),
    404: ("was not found", "Check the spelling, or open the address in a browser to see whether it moved."),
    407: ("is behind a proxy that asks for a login", "Check the name and password in HTTP_PROXY and HTTPS_PROXY."),
    410: ("has been removed", "Look for the page's new address."),
    429: ("is getting too many requests", "Wait a while, then run again with fewer calls at once: --jobs 1."),
}


class BadStatus(Problem):
    """The server answered, but not with the page."""

    status = 0


def status_of(response: httpx2.Response) -> str:
    """As in "status 404 Not Found". The server's own phrase is not used, as it could say anything."""
    return f"status {response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()


def bad_status(response: httpx2.Response, sites: Sites | None) -> BadStatus:
    status = response.status_code
    if status >= 500:
        what, hint = "has a problem on its server", "The fault is the site's. Try again later."
    else:
        what, hint = _STATUSES.get(status, ("did not give the page", "Check that the address opens in a browser."))
    if sites and status in LOGINS:
        hint += f"\n{sites.login_hint(response.url)}"
    problem = BadStatus(f"{shown(response.url)} {what} ({status_of(response)}).", hint)
    problem.status = status
    return problem


def failure(name: str, error: Exception) -> Problem:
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
