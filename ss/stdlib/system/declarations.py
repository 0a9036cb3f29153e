"""The standard tools for the console, waiting and commands."""

from typing import Annotated

import anyio

from ss.host.console import Console, RowToReview
from ss.lang import access, limits, values
from ss.lang.diagnostics import Fatal, Problem, counted, shorten
from ss.lang.effects import FieldOf
from ss.lang.values import Number, Value
from ss.stdlib.files.folder import Files
from ss.stdlib.registry import Toolbox, tool


class SystemTools(Toolbox):
    files: Files
    console: Console

    @tool(access.SHOWS, does="show {value}", example='%print "Good morning"  # prints: Good morning')
    def print(self, value: Value) -> None:
        """Show a value on the screen (standard output)."""
        if not self.console.draws(value):
            self.console.out(values.to_text(value))

    @tool(access.SHOWS, does="show {value} as a progress message", example='%log "Reading the letters"')
    def log(self, value: Value) -> None:
        """Log a progress message (standard error)."""
        self.console.note(values.to_text(value))

    @tool(access.SHOWS, does="raise the alert {value}", example='%alert "The fern needs water"')
    def alert(self, value: Value) -> None:
        """Raise an alert that stands out (standard error)."""
        self.console.note(f"ALERT: {values.to_text(value)}")

    @tool(
        access.ASKS_PERSON,
        does="ask the person {question}",
        example='$name = %ask "What is your name?"\n%print "Hello, $name"',
    )
    async def ask(self, question: str) -> str:
        """Put a question to the person running the program, and give what they type."""
        if (answer := await self.console.ask(question)) is None:
            title = f"Nobody is here to answer: {shorten(question, 200)}"
            raise Fatal(title, "Run it on a terminal, or take the value as an `input`.")
        return answer

    @tool(
        access.ASKS_PERSON_OFTEN,
        gives="{rows} after the person has confirmed or corrected {field} in each[, choosing from {choices}]",
        example=(
            '$rows = [{"text": "Hello", "mood": "sad"}]\n'
            '$rows = %review $rows "mood" choices=["glad", "sad"]\n'
            "%print $rows[0].mood"
        ),
    )
    async def review(
        self, rows: list[Value], field: Annotated[str, FieldOf("rows")], choices: Value = None
    ) -> list[Value]:
        """Have the person confirm or correct a field in each row."""
        from ss.stdlib.system.review import review

        async def ask(question: str, row: RowToReview) -> str:
            if (answer := await self.console.review(question, row)) is None:
                title = f'Nobody is here to review "{field}" in {counted(len(rows), "row")}.'
                raise Fatal(title, "Go on with the run on a terminal, or in the studio.")
            return answer

        return await review(rows, field, choices, ask)

    @tool(access.WAITS, does="wait {seconds} seconds", example="%wait 0.5")
    async def wait(self, seconds: Number) -> None:
        """Do nothing for this many seconds."""
        if not 0 <= seconds <= limits.WAIT_SECONDS:
            raise Problem(f"Cannot wait {seconds} seconds.", f"Give a number from 0 to {limits.WAIT_SECONDS:,}.")
        await anyio.sleep(seconds)

    @tool(
        access.RUNS_COMMAND,
        does=(
            "run the command {command}[ for at most {timeout} seconds][ with options={options}], "
            "which is outside the infer promise"
        ),
        example='%print (%shell "echo Hello")  # prints: Hello',
    )
    async def shell(self, command: Value, timeout: Number = 60, options: bool = False) -> str:  # noqa: ASYNC109
        """Run a program and give what it prints. It needs --allow-shell."""
        from ss.stdlib.system.shell import run_command

        # `options` has done its work in the linker, which knows what the program typed.
        return await run_command(command, self.files.folder, timeout)
