"""An MCP server that is its own authorisation server: the SDK's routes, with a provider that agrees at once."""

import secrets
import time

from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthToken

from support.mcp_site import Site


class GuardedSite(Site):
    def __init__(self, legacy=False, registers=True):
        super().__init__(legacy)
        self.registers, self.declines, self.lifetime = registers, False, 3600
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.issued, self.sign_ins, self.refreshes = [], 0, 0

    def settings(self):
        auth = AuthSettings(
            issuer_url=self.origin,
            resource_server_url=self.url,
            validate_token_resource=True,
            required_scopes=["notes"],
            client_registration_options=ClientRegistrationOptions(enabled=self.registers, default_scopes=["notes"]),
            revocation_options=RevocationOptions(enabled=True),
        )
        return {"auth": auth, "auth_server_provider": self}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        self.sign_ins += 1
        code = secrets.token_hex()
        asked = params.model_dump(exclude={"state"})
        self.codes[code] = AuthorizationCode(
            code=code, client_id=client.client_id, expires_at=time.time() + 60, **asked
        )
        answer = {"error": "access_denied"} if self.declines else {"code": code}
        return construct_redirect_uri(str(params.redirect_uri), state=params.state, **answer)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(client, authorization_code)

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.pop(refresh_token, None)  # each works once

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        self.refreshes += 1
        return self._issue(client, refresh_token)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()

    def _issue(self, client, grant):
        access, refresh = secrets.token_hex(), secrets.token_hex()
        facts = {"client_id": client.client_id, "scopes": grant.scopes, "resource": grant.resource}
        self.access[access] = AccessToken(token=access, **facts)
        self.refresh[refresh] = RefreshToken(token=refresh, **facts)
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime)
