"""All the standard tools that reach outside the VM. Those for the console, the clock and commands are here."""

from datetime import date

import anyio

from ss import limits, values
from ss.diagnostics import Fatal, Problem, shorten
from ss.tools.file_tools import FileTools
from ss.tools.memory_tools import MemoryTools
from ss.tools.toolbox import tool
from ss.tools.web_tools import WebTools
from ss.values import Number, Value


class StandardTools(FileTools, WebTools, MemoryTools):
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

    @tool("pause")
    async def ask(self, question: str) -> str:
        """Put a question to the person running the program, and give what they type."""
        if (answer := await self.console.ask(question)) is None:
            title = f"Nobody is here to answer: {shorten(question, 200)}"
            raise Fatal(title, "Run or resume it on a terminal, or take the value as an `input`.")
        return answer

    @tool("pause")
    async def wait(self, seconds: Number) -> None:
        """Do nothing for this many seconds."""
        if not 0 <= seconds <= limits.WAIT_SECONDS:
            raise Problem(f"Cannot wait {seconds} seconds.", f"Give a number from 0 to {limits.WAIT_SECONDS:,}.")
        await anyio.sleep(seconds)

    @tool("clock")
    def today(self) -> str:
        """Today's date, as in 2026-01-31."""
        return date.today().isoformat()

    @tool("shell")
    async def shell(self, command: Value, timeout: Number = 60) -> str:  # noqa: ASYNC109
        """Run a program and give what it prints. It needs --allow-shell."""
        from ss.tools.shell import run_command

        return await run_command(command, self.files.folder, timeout)
