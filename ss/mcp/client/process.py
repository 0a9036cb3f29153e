"""A server as a child process: finding its command, starting it, and keeping the end of its error output."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS, StdioServerParameters, stdio_client

from ss.host import windows
from ss.lang.diagnostics import Fatal
from ss.mcp.client.group import Group
from ss.mcp.client.sources import Launch
from ss.mcp.client.wire import RepairedStream

# What an installer needs behind a proxy or a private index. The SDK passes on only PATH, HOME and the like.
_FOR_INSTALLERS = re.compile(
    r"(?i)SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|(HTTPS?|ALL|NO)_PROXY"
    r"|UV_(?!PUBLISH)\w+|npm_config_.+|XDG_(CACHE|CONFIG|DATA)_HOME|TMPDIR"
)
_TAIL_BYTES, _TAIL_LINES = 64_000, 12


class Process:
    def __init__(self, launch: Launch, alias: str, folder: Path) -> None:
        self.launch, self.alias, self.folder = launch, alias, launch.cwd or folder
        self.installer = name if (name := Path(launch.command).stem) in ("uvx", "uv", "npx") else ""
        self._log: Path | None = None
        self._group: Group | None = None
        self._final_tail = ""

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Any]:
        passed = {k: v for k, v in os.environ.items() if self.installer and _FOR_INSTALLERS.fullmatch(k)}
        self.launch.secrets.update(v for k, v in passed.items() if re.search("(?i)token|password|auth", k))
        words = [self._command(), *self.launch.args]
        if sys.platform == "win32":
            windows.check_arguments(words)
        env = {k: v for k, v in passed.items() if k not in self.launch.unset} | self.launch.env
        unset = [name for name in DEFAULT_INHERITED_ENV_VARS if name in self.launch.unset]
        with tempfile.TemporaryDirectory(prefix="strusky-", ignore_cleanup_errors=True) as scratch:
            self._log = Path(scratch, "said")  # a file never fills up, as a pipe would
            self._group = Group(Path(scratch))
            try:
                with self._log.open("a", encoding="utf-8") as log:
                    async with self._group.around(words, unset) as (command, *args):
                        parameters = StdioServerParameters(command=command, args=args, env=env, cwd=self.folder)
                        async with stdio_client(parameters, errlog=log) as (reader, writer):
                            yield RepairedStream(reader, log), writer
            finally:
                self._final_tail, self._log = self.tail(), None

    def kill(self) -> None:
        if self._group:
            self._group.kill()

    def _command(self) -> str:
        command = os.path.expanduser(self.launch.command)
        if not self.folder.is_dir():
            raise Fatal(f"The folder to start the server {self.alias} in does not exist.", 'Correct its "cwd".')
        path = self.launch.env.get("PATH", os.environ.get("PATH", os.defpath))
        places = [path, os.path.dirname(sys.executable)]
        if command in ("uvx", "uv"):
            with suppress(ImportError, FileNotFoundError):
                from uv import find_uv_bin

                places.append(os.path.dirname(find_uv_bin()))
        name = os.path.abspath(self.folder / command) if os.path.dirname(command) else command
        path = os.pathsep.join(places)
        found = (
            windows.find_command(name, self.folder, path) if sys.platform == "win32" else shutil.which(name, path=path)
        )
        if found:
            return os.path.abspath(found)
        hints = {"npx": "Install Node.js, which includes npx: https://nodejs.org", "uvx": "Run: pip install uv"}
        hint = hints.get(command, 'Install it, or give its full path as "command". Its arguments go in "args".')
        title = f"The server {self.alias} needs the command `{self.launch.hide(command)}`, which is not installed."
        raise Fatal(title, hint)

    def tail(self) -> str:
        """The end of its standard error, and of what it printed that was no message."""
        if self._log is None or not self._log.exists():
            return self._final_tail
        with self._log.open("rb") as log:
            if (size := log.seek(0, os.SEEK_END)) > _TAIL_BYTES:
                log.seek(size - _TAIL_BYTES)
                log.readline()  # half a line may hold half a key, which could not be recognised
            else:
                log.seek(0)
            text = self.launch.hide(re.sub(r"\x1b\[[\d;]*\w", "", log.read().decode(errors="replace")))
        lines = [line for line in text.splitlines() if line.strip()][-_TAIL_LINES:]
        return "\n".join("".join(filter(str.isprintable, line[:300])) for line in lines)
