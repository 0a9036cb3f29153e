"""Sign out of a remote MCP server: delete its tokens from this computer, and ask it to cancel them."""

import argparse

import anyio
from mcp.client.oauth import OAuthError

from ss.apps.cli import DONE
from ss.apps.cli.login import add_server, sign_in_for
from ss.mcp.client.signin import SignIn


def configure(parser: argparse.ArgumentParser) -> None:
    add_server(parser)


def execute(args: argparse.Namespace) -> int:
    print(anyio.run(_sign_out, sign_in_for(args)))
    return DONE


async def _sign_out(sign_in: SignIn) -> str:
    try:
        if not await sign_in.auth.get_tokens():
            return f"You were not signed in to {sign_in.alias}."
        revoked = await sign_in.auth.delete_tokens()
    except OAuthError as error:
        raise sign_in.failure(error) from None
    doubt = "" if revoked else " It did not confirm that, so your account there may still list Strusky."
    return f"You are signed out of {sign_in.alias}.{doubt}"
