"""Offer a file's skills as MCP tools, over standard input and output or over HTTP on this machine."""

import argparse
import asyncio
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import anyio

from ss.apps.cli import DONE, INTERRUPTED, options
from ss.apps.serve.bridges import BRIDGES, call_bridge
from ss.apps.serve.http import Http
from ss.apps.serve.server import JOBS, Definition, build_server
from ss.apps.serve.stdio import Stdio
from ss.host.console import Console
from ss.lang.compiler.skill_tools import offered_tools
from ss.lang.diagnostics import Diagnostic, Refused, Span, counted
from ss.lang.values import Value
from ss.runtime.entry import load_to_run
from ss.runtime.session import Session
from ss.runtime.skills import Skills

_PORT = 8765


class _Aside(Console):
    """A console that prints on standard error, since standard output carries the protocol or the server's address."""

    def out(self, text: str) -> None:
        self.note(text)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, nargs="?", metavar="FILE", help="the .ss program; not needed with --bridges")
    options.add_inputs(parser)
    add("--bridges", action="store_true", help="offer the model and this folder's memory as the tools llm and memory")
    add("--http", action="store_true", help="listen on 127.0.0.1; clients need the token (STRUSKY_TOKEN, or random)")
    add("--port", type=_port, metavar="N", help=f"the port for --http (default {_PORT}; 0 picks a free one)")
    options.add_loading(parser)
    options.add_running(parser)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 65535")
    return int(text)


def execute(args: argparse.Namespace) -> int:
    if args.port is not None and not args.http:
        raise Refused([Diagnostic("--port is only for serving over HTTP.", "Add --http, or leave out --port.")])
    if args.file is None and not args.bridges:
        raise Refused([Diagnostic("There is nothing to serve.", "Name a .ss FILE, add --bridges, or do both.")])
    return anyio.run(_serve, args)


async def _serve(args: argparse.Namespace) -> int:
    console = _Aside()
    transport = Http(_PORT if args.port is None else args.port, console) if args.http else Stdio()
    async with Session(args.file, options.settings(args), console) as session:
        with _until_signal() as stopped:
            bridges = BRIDGES if args.bridges else {}
            if args.bridges:
                await session.trust.allow(session.trust.configured())
            skills, tools = await _skills(session, args, bridges) if args.file else (None, [])
            tools += bridges.values()

            async def call(name: str, arguments: dict[str, Value]) -> Value:
                if skills and name not in bridges:
                    return await skills.call(name, arguments)
                return await call_bridge(session, name, arguments)

            source = f" from {args.file}" if args.file else ""
            console.note(f"Serving {counted(len(tools), 'tool')}{source}. Ctrl-C stops it.")
            name = args.file.stem if args.file else "strusky"
            await transport.serve(build_server(name, tools, call, args.jobs or JOBS))
    return INTERRUPTED if stopped.cancel_called else DONE


async def _skills(
    session: Session, args: argparse.Namespace, bridges: dict[str, Definition]
) -> tuple[Skills, list[Definition]]:
    program = await load_to_run(session, args.file)
    place = Span(program.main.file, 0)
    if not (tools := offered_tools(program.main)):
        hint = "Put the work between `def name $parameter:` and `end`. Each such skill becomes a tool."
        raise Refused([Diagnostic("This file has no skills to serve.", hint, place)])
    if clash := next((tool["name"] for tool in tools if tool["name"] in bridges), None):
        title = f"This file has a skill called {clash}, and --bridges offers a tool of that name."
        raise Refused([Diagnostic(title, "Rename the skill, or leave out --bridges.", place)])
    skills = Skills(session, program)
    await skills.start(dict(args.inputs))
    return skills, tools


@contextmanager
def _until_signal() -> Iterator[anyio.CancelScope]:
    """Leave the block at Ctrl-C or SIGTERM, also in a background job, where the event loop sets no handler."""
    loop = asyncio.get_running_loop()

    def stop(number: int, frame: object) -> None:
        loop.call_soon_threadsafe(scope.cancel)

    with anyio.CancelScope() as scope:
        before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield scope
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
