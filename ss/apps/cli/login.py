"""Sign in to a remote MCP server in the browser, so that programs can use it, also when nobody is watching."""

import argparse
from pathlib import Path

import anyio
from mcp.client.oauth import OAuthError

from ss.apps.cli import DONE, options
from ss.lang.diagnostics import Problem, Refused
from ss.mcp.client.clocks import Clocks
from ss.mcp.client.signin import SignIn
from ss.mcp.client.sources import resolve, servers_in
from ss.runtime.session import Session


def add_server(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="the server's address, or a JSON file of servers")
    parser.add_argument("name", nargs="?", metavar="NAME", help="its name in that file, if the file has several")


def configure(parser: argparse.ArgumentParser) -> None:
    add_server(parser)
    options.add_trust(parser)


def execute(args: argparse.Namespace) -> int:
    anyio.run(_sign_in, args, sign_in := sign_in_for(args))
    print(f"You are signed in to {sign_in.alias}.")
    return DONE


async def _sign_in(args: argparse.Namespace, sign_in: SignIn) -> None:
    if "://" not in args.source:  # an address that the user typed needs no further consent
        async with Session(None, options.settings(args), options.console()) as session:
            await session.trust.allow(session.trust.imported(args.source, sign_in.alias, Path.cwd()))
    try:
        await sign_in.auth.authorize()
    except OAuthError as error:
        raise sign_in.failure(error) from None


def sign_in_for(args: argparse.Namespace) -> SignIn:
    """The sign-in to the server that the command line names. Raises Refused."""
    try:
        name = _name(args.source, args.name)
        if not (launch := resolve(args.source, name, Path.cwd())).signs_in:
            hint = "Only a server at an address does, and only if it is not given an Authorization header or password."
            raise Problem(f"The server {name} takes no sign-in.", hint)
    except Problem as problem:
        raise Refused(problem.diagnostics) from None
    return SignIn(launch, name, options.console(), Clocks(), asked_for=True)


def _name(source: str, given: str | None) -> str:
    if "://" in source:
        return source.partition("://")[2].partition("?")[0].partition("/")[0].rpartition("@")[2]
    if not source.lower().endswith(".json"):
        hint = "Give what follows `from` in the program's import: an https:// address, or a JSON file and a name in it."
        raise Problem(f"{source} is neither an address nor a JSON file of servers.", hint)
    if given is None and len(names := list(servers_in(Path(source).expanduser()))) != 1:
        raise Problem(f"Which server of {source} do you mean?", f"Add its name. It has: {', '.join(names) or 'none'}.")
    return names[0] if given is None else given
