"""The standard tools that reach outside the VM. Each docstring is the tool's line in the manual."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ss import values
from ss.config import Config
from ss.console import Console
from ss.effects import FilePath, Reach, Signature, signature_of
from ss.tools.files import Files
from ss.values import Number, Value

if TYPE_CHECKING:
    from ss.tools.web import Web

F = TypeVar("F", bound=Callable[..., object])

SIGNATURES: dict[str, Signature] = {}


def tool(reach: Reach) -> Callable[[F], F]:
    def register(method: F) -> F:
        SIGNATURES[method.__name__] = signature_of(method, reach)
        return method

    return register


class StandardTools:
    def __init__(self, config: Config, console: Console, files: Files, allow_local: bool) -> None:
        self.config = config
        self.console = console
        self.files = files
        self.allow_local = allow_local

    @cached_property
    def web(self) -> "Web":
        from ss.tools.web import Web

        return Web(allow_local=self.allow_local, searxng_url=self.config.web.searxng_url)

    async def aclose(self) -> None:
        if "web" in self.__dict__:
            await self.web.aclose()

    @tool("console")
    def print(self, value: Value) -> None:
        """Show a value on the screen (standard output)."""
        self.console.out(values.to_text(value))

    @tool("console")
    def log(self, value: Value) -> None:
        """Log a progress message (standard error)."""
        self.console.note(values.to_text(value))

    @tool("console")
    def alert(self, value: Value) -> None:
        """Raise an alert that stands out (standard error)."""
        self.console.note(f"ALERT: {values.to_text(value)}")

    @tool("read")
    def read(self, path: FilePath) -> str:
        """Read a file's text."""
        return self.files.read(path)

    @tool("read")
    def list_files(self, dir: FilePath) -> list[Value]:
        """List the files in a folder, sorted, without hidden ones."""
        return self.files.listing(dir)

    @tool("write")
    def write(self, path: FilePath, data: Value) -> None:
        """Save data to a file, replacing what it held."""
        self.files.write(path, data)

    @tool("write")
    def append_to_file(self, path: FilePath, data: Value) -> None:
        """Add a line to the end of a file."""
        self.files.append(path, data)

    @tool("network")
    async def fetch(self, url: str) -> Value:
        """Download a web page's main text, or JSON as a value."""
        return await self.web.fetch(url)

    @tool("network")
    async def websearch(self, query: str, limit: Number = 5) -> list[dict[str, str]]:
        """Search the web. Gives a list of {title, url, text}."""
        return await self.web.search(query, values.to_whole(limit))
