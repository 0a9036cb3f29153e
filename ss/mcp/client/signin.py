"""Signing in to a remote server with the SDK's OAuth client, which also stores and refreshes the tokens."""

import sqlite3
import sys
from pathlib import Path

from mcp.client import oauth

from ss.host.config import data_home
from ss.host.console import Console
from ss.lang.diagnostics import Fatal, harmless, shorten
from ss.mcp.client.clocks import Clocks
from ss.mcp.client.proxies import client_for_any
from ss.mcp.client.sources import Launch

KEY_EXAMPLE = '"headers" in mcp_servers.json, as in "Authorization": "Bearer ${TOKEN}"'
_MINUTES = 5  # for the person
# In place of the SDK's words, which are for programmers. By the error's `reason`.
_REASONS = {
    "access_denied": "access was declined in the browser",
    "expired": f"it was not finished within {_MINUTES} minutes",
    "insecure_server_url": "its address must start with https://",
    "resource_mismatch": "it asks for a sign-in that is meant for another address",
    "issuer_not_listed": "it no longer uses the service that you signed in with",
    "port_unavailable": 'another program is using the port that its "oauth" setting names',
}


def someone_is_there() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


class _Store(oauth.FileOAuthStore):
    """The SDK's owner-only SQLite file. It is first made by a sign-in, so other servers need no data folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, encryption_key=None)
        self.folder = folder

    async def get(self, key: oauth.StoreKey) -> str | None:
        return await super().get(key) if self.folder.is_dir() else None


class SignIn:
    """The user's sign-in to one server. `auth` adds its token to requests, and only to those for that address."""

    def __init__(self, launch: Launch, alias: str, console: Console, clocks: Clocks, asked_for: bool = False) -> None:
        self.launch, self.alias, self.console = launch, alias, console
        self._clocks, self._asked_for = clocks, asked_for
        self._store = _Store(data_home() / "sign-ins")
        self._issuer = ""
        self._unconfigured = self._auth(None)
        self.auth = self._auth(self._settings)

    def _auth(self, settings: oauth.ServerSettingsLookup | None) -> oauth.UserAuth:
        app = oauth.OAuthApp(
            "Strusky",
            store=self._store,
            authorization_handler=self._in_browser,
            server_settings=settings,
            http_client_factory=client_for_any,
        )
        return app.auth(self.launch.url, user_id="local")

    async def _settings(self, _: oauth.AuthContext) -> oauth.ServerSettings:
        given, client = self.launch.oauth, None
        if given.client_id and not self._issuer and (tokens := await self._unconfigured.get_tokens()):
            self._issuer = tokens.authorization_server.issuer
        if given.client_id and self._issuer:
            secret = given.client_secret or None
            client = oauth.RegisteredClient(issuer=self._issuer, client_id=given.client_id, client_secret=secret)
        return oauth.ServerSettings(
            client=client,
            scopes=given.scopes or None,
            redirect_uri=given.redirect or None,
            allow_fixed_redirect_uri=bool(given.redirect),
        )

    async def _in_browser(self, auth: oauth.UserAuth, challenge: oauth.Challenge | None) -> None:
        if not (self._asked_for or someone_is_there()):
            raise oauth.AuthorizationRequiredError(reason="nobody_there")
        with self._clocks.stopped():
            if self.launch.oauth.client_id:  # the SDK wants to know which service knows that id
                self._issuer = (await self._unconfigured.discover()).authorization_server.issuer
            self.console.note(f"Signing in to the server {self.alias}. Go on in your browser, or press Ctrl-C to stop.")
            await oauth.authorize_in_browser(auth, challenge, timeout=60 * _MINUTES)

    def failure(self, error: oauth.OAuthError, status: int = 0) -> Fatal:
        """What went wrong, and what to do. The service's own description is left out, since it may quote a token."""
        command, key = f"`{self.launch.login_command}`", f"If it takes a key instead, put that in {KEY_EXAMPLE}."
        if error.reason == "nobody_there":
            title = f"The server {self.alias} refused to let Strusky in{f' (HTTP {status})' if status else ''}"
            return Fatal(f"{title}: you need to sign in.", f"Run {command}, and then try again. {key}")
        reason = _REASONS.get(error.reason) or harmless(shorten(self.launch.hide(str(error)), 500)).rstrip(".")
        hint = f"To try again, run {command}. {key}"
        if isinstance(error, oauth.PreRegistrationRequiredError):
            reason = "it does not let new programs register themselves"
            hint = f'Get a client id from its maker, and add "oauth": {{"clientId": "..."}} to its JSON entry. {key}'
        elif error.reason == "unsupported_version" or self._is_of_store(error):
            reason = f"the sign-ins in {self._store.folder} cannot be read or saved"
            hint = "If a newer Strusky wrote them, upgrade. Otherwise delete that folder, and sign in again."
        elif isinstance(error, oauth.OAuthUnavailableError):
            hint = "Check its address and your connection, or try again later. An earlier sign-in is kept."
        return Fatal(f"Cannot sign in to the server {self.alias}: {reason}.", hint)

    @staticmethod
    def _is_of_store(error: oauth.OAuthError) -> bool:
        cause = error.__cause__
        while isinstance(cause, oauth.OAuthError):
            cause = cause.__cause__
        return isinstance(cause, (sqlite3.Error, PermissionError, FileExistsError, NotADirectoryError))
