"""Write, understand and watch this folder's programs in the browser."""

import argparse
import secrets
import socket
import threading
import webbrowser

import anyio
import uvicorn

from ss.apps.cli import DONE, options
from ss.apps.studio.guard import Guard
from ss.apps.studio.routes import Studio
from ss.lang.diagnostics import Diagnostic, Refused


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, help="the port on 127.0.0.1 (default 0: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="print the address, but do not open it")
    options.add_models(parser)
    options.add_running(parser)


def execute(args: argparse.Namespace) -> int:
    try:
        listener = socket.create_server(("127.0.0.1", args.port))
    except (OSError, OverflowError):
        hint = "Leave out --port to get a free one."
        raise Refused([Diagnostic(f"The studio cannot listen on port {args.port}.", hint)]) from None
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    print(address := f"http://127.0.0.1:{port}/?token={token}", flush=True)
    options.console().note("The studio is open at that address. Ctrl-C closes it; a run can be resumed afterwards.")
    if not args.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    async def serve() -> None:
        async with anyio.create_task_group() as tasks:
            studio = Studio(options.settings(args), tasks)
            app = Guard(studio.app(), port, token)
            config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=1)
            try:
                await uvicorn.Server(config).serve([listener])
            finally:
                tasks.cancel_scope.cancel()
                await studio.understanding.aclose()

    anyio.run(serve)
    return DONE
