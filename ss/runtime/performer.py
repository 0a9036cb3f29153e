"""The Performer protocol, through which the runner carries out effects, and its local implementation."""

import inspect
from functools import cached_property
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, Protocol

import anyio

from ss.host.config import Config, Withheld
from ss.host.console import Console
from ss.lang.diagnostics import Fatal
from ss.lang.effects import UseTool, by_keyword
from ss.lang.hints import needs_option
from ss.lang.values import Value, to_text
from ss.models.base import Model
from ss.models.pool import Models
from ss.runtime.settings import Settings
from ss.stdlib import agent_skills
from ss.stdlib.catalog import TOOLBOXES
from ss.stdlib.files.folder import Files
from ss.stdlib.files.transfer import Transfer
from ss.stdlib.files.workbooks import SheetChange, is_workbook
from ss.stdlib.memory.custom_store import GivenStore
from ss.stdlib.python import call_function
from ss.stdlib.registry import declared

if TYPE_CHECKING:
    from ss.mcp.client.servers import Servers
    from ss.models.embedded.sentences import SentenceModel


def shell_is_off(tool: str) -> tuple[str, str]:
    hint = needs_option("If you trust this program, add --allow-shell.", "--allow-shell")
    return f"%{tool} is off, since it can do anything that you can.", hint


class Performer(Protocol):
    """Makes model and tool calls. Journaling, spending limits and concurrency are left to the runner."""

    def model(self, name: str | None) -> Model:
        """The model that answers an `infer` with this `model=`."""

    async def use(self, call: UseTool) -> Value:
        """Make a tool's call. Raises Problem."""

    def peek(self, call: UseTool) -> Value:
        """Make a call synchronously, for a tool whose access is `scout="peek"`."""

    def mark(self, call: UseTool) -> int:
        """For a tool whose access is `resume="check"`: a number that describes its files before the call."""

    def was_made(self, call: UseTool, mark: int) -> bool:
        """Whether the files show that a call which began at `mark` was made, so a resumed run can skip it."""


class LocalPerformer:
    """Acts on this computer: its files, its standard tools, and the servers and models that it is set up for."""

    def __init__(
        self, settings: Settings, config: Config, console: Console, files: Files, models: Models, withheld: Withheld
    ) -> None:
        self._settings, self._config, self._console = settings, config, console
        self._files, self._models = files, models
        store = None if settings.memory_store is None else GivenStore(settings.memory_store)
        services = {"config": config, "withheld": withheld, "console": console, "files": files, "store": store}
        services |= {"allow_local": settings.allow_local, "get_embedder": lambda: self._embedder}
        services |= {"answers_mail": settings.trigger.startswith("mail")}
        self._toolboxes = [box(**services) for box in TOOLBOXES]
        self._methods = {
            tool.name: by_keyword(MethodType(method, box))
            for box in self._toolboxes
            for tool, method in declared(type(box))
        }

    @cached_property
    def _embedder(self) -> "SentenceModel":
        from ss.models.embedded.sentences import SentenceModel

        return SentenceModel(self._console.note)

    @cached_property
    def _servers(self) -> "Servers":
        from ss.mcp.client.servers import Servers

        return Servers(self._config.mcp, self._settings.folder, self._console)

    async def list_tools(self, source: str, alias: str, base: Path) -> list[dict[str, Any]]:
        """Start a server, unless it runs already, and give its tools as wire JSON. Raises Problem."""
        return await self._servers.list_tools(source, alias, base)

    def model(self, name: str | None) -> Model:
        return self._models.inference(name)

    async def use(self, call: UseTool) -> Value:
        tool = call.tool
        if tool.server:
            return await self._servers.call(call)
        if tool.is_external:
            return await call_function(tool.name, self._settings.functions[tool.name], call.arguments)
        if tool.access.runs_command and not self._settings.allow_shell:
            raise Fatal(*shell_is_off(tool.name))
        if tool.agent_skill:
            return await agent_skills.run_script(call, self._files) if tool.access.runs_command else self.peek(call)
        result = self._methods[tool.name](call.arguments)
        value: Value = await result if inspect.isawaitable(result) else result
        return value

    def peek(self, call: UseTool) -> Value:
        if call.tool.agent_skill:
            return agent_skills.read_file(call, self._files)
        value: Value = self._methods[call.tool.name](call.arguments)
        return value

    def mark(self, call: UseTool) -> int:
        return change.mark() if (change := self._change(call)) else self._files.end_of(call.path or "")

    def _change(self, call: UseTool) -> Transfer | SheetChange | None:
        """None for an append to a text file."""
        access, path = call.tool.access, call.path or ""
        if access.source:
            return Transfer(self._files, to_text(call.arguments[access.source]), path, access.takes_source)
        return SheetChange(self._files, path, call.part, call.arguments[access.content]) if is_workbook(path) else None

    def was_made(self, call: UseTool, mark: int) -> bool:
        if change := self._change(call):
            return change.was_made(mark)
        return self._files.was_appended(call.path or "", call.arguments[call.tool.access.content], mark)

    async def aclose(self) -> None:
        if "_servers" in self.__dict__:
            with anyio.CancelScope(shield=True):
                await self._servers.aclose()
        for box in self._toolboxes:
            await box.aclose()
        if "_embedder" in self.__dict__:
            self._embedder.close()
