"""A server's process group, which ends with Strusky however Strusky ends."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio

from ss.host import windows_job

# The SDK does not tell the group's id. It also loses a dead server's last output if that has no line end, or if a
# write to the server fails first: hence the closing message (it would log an empty line as a fault) and `cat`.
_CLOSING = '{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}'
_START = f"""echo $$ > "$0/pid" || exit; trap : TERM; "$@"
echo '{_CLOSING}'
echo > "$0/ended"; exec cat > /dev/null 2>&1"""
# Its input ends when we die, even of SIGKILL.
_GUARD = 'read _; read pid < "$0/pid" && kill -s TERM -- -$pid && { sleep 0.2; kill -s KILL -- -$pid; }; rm -rf "$0"'


class Group:
    """Wraps a server's command so that its process group can be ended, by a guard process if Strusky is killed."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._gone = scratch, False
        self._guard: subprocess.Popen[bytes] | None = None

    @asynccontextmanager
    async def around(self, words: list[str], unset: list[str]) -> AsyncIterator[list[str]]:
        """The command to start for `words`, without the variables in `unset`. Its group ends with the block."""
        if sys.platform == "win32":  # there the SDK ends the tree with Strusky, but not with the server
            yield windows_job.wrapped(words, unset, _CLOSING)
            return
        self._guard, watcher = _start_guard(self._scratch), asyncio.create_task(self._watch())
        try:
            yield ["/bin/sh", "-c", "".join(f"unset {name}; " for name in unset) + _START, str(self._scratch), *words]
        finally:
            try:
                await self._end()
            finally:
                self._forget()
                watcher.cancel()

    def kill(self) -> None:
        """Send SIGKILL to the group. It awaits nothing, so no cancellation can cut it short."""
        if self._id():
            self._signal(signal.SIGKILL)
            self._forget()

    async def _watch(self) -> None:
        """End the group once the server exits. Its child could hold the output open, and a call would then hang."""
        try:
            await self._ended()
        except asyncio.CancelledError:  # the loop is closing, and the SDK's cancelled task waits for the server's end
            with anyio.move_on_after(2):
                await self._ended()
        finally:
            await self._end()

    async def _ended(self) -> None:
        while not self._gone and not (self._scratch / "ended").exists():  # noqa: ASYNC110 - another process makes it
            await asyncio.sleep(0.2)

    async def _end(self) -> None:
        try:
            with anyio.move_on_after(0.5, shield=True):
                alive = self._signal(signal.SIGTERM)
                while alive:
                    await anyio.sleep(0.025)
                    alive = self._signal(0)
        finally:
            self.kill()

    def _forget(self) -> None:
        """Stop signalling the group and end its guard, since the group's id may now be reused."""
        self._gone = True
        if self._guard:
            with self._guard:
                self._guard.kill()

    def _id(self) -> int | None:
        try:
            return None if self._gone else int((self._scratch / "pid").read_text())
        except (OSError, ValueError):
            return None

    def _signal(self, number: int) -> bool:
        """Send a signal to the group, and return whether any process was there to get it."""
        with suppress(ProcessLookupError, PermissionError):
            if group := self._id():
                os.killpg(group, number)
                return True
        return False


def _start_guard(scratch: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", _GUARD, str(scratch)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
        start_new_session=True,
    )
