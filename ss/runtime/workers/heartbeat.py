"""Sends a worker's heartbeats while it cannot: llama.cpp holds up every Python thread while it loads a model.

A child process sends them. Each line of its input lists the calls under way, and it ends when that input does, so a
killed worker still falls silent.
"""

import asyncio
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from subprocess import DEVNULL, PIPE

from temporalio.client import AsyncActivityCancelledError
from temporalio.service import RPCError

from ss.host.secrets import Secrets
from ss.lang.diagnostics import Fatal
from ss.runtime.workers import connection, limits

ReportCalls = Callable[[Iterable[bytes]], None]  # takes the task tokens of the calls under way


@asynccontextmanager
async def backup_heartbeats(address: str) -> AsyncIterator[ReportCalls]:
    """Start the child process. Report to it whenever a call begins or ends, and at each heartbeat. Raises Fatal."""
    command = sys.executable, "-P", "-m", __name__, address
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    assert child.stdin and child.stdout
    pipe = child.stdin
    try:
        if not await child.stdout.readline():
            raise Fatal("The worker could not start its second process.", "Check that memory is free, and try again.")
        yield lambda tokens: None if pipe.is_closing() else pipe.write(f"{' '.join(map(bytes.hex, tokens))}\n".encode())
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()


async def _send_heartbeats(address: str) -> None:
    client = await connection.connect(address, Secrets())
    latest = "", time.monotonic()

    def listen() -> None:
        nonlocal latest
        for line in sys.stdin:
            latest = line, time.monotonic()

    (listening := threading.Thread(target=listen, daemon=True)).start()
    print("ready", flush=True)
    while listening.is_alive():
        line, heard = latest
        if 1.5 * limits.HEARTBEAT_SECONDS < time.monotonic() - heard < limits.LOAD_SECONDS:
            for token in line.split():
                with suppress(RPCError, AsyncActivityCancelledError):  # the worker learns of it by itself
                    await client.get_async_activity_handle(task_token=bytes.fromhex(token)).heartbeat()
        await asyncio.sleep(limits.HEARTBEAT_SECONDS)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the worker's to handle
    asyncio.run(_send_heartbeats(sys.argv[1]))
