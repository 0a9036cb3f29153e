"""What to tell the user when a server does not start, stops, or fails a call."""

from itertools import takewhile

from mcp import ConnectionClosedError, MCPError
from pydantic import ValidationError

from ss.lang.diagnostics import Fatal, Problem, shorten
from ss.lang.effects import Signature
from ss.lang.hints import run_again
from ss.mcp.client.process import Process
from ss.mcp.client.remote import CLOSED, Exchange, Loss, Remote, unreached
from ss.mcp.client.wire import MALFORMED


class Failures:
    def __init__(self, link: Process | Remote) -> None:
        self.link, self.launch, self.alias = link, link.launch, link.alias

    def refusal(self, tool: Signature, reason: str, hint: str = "") -> Problem:
        hint = hint or f"Check the values that it is given: {tool}"
        return Problem(f"%{tool.name} failed: {shorten(self.launch.hide(reason), 4000)}", hint)

    def of_call(self, tool: Signature, error: BaseException, exchange: Exchange) -> Problem:
        if isinstance(error, MCPError) and not _malformed(error):
            return self.refusal(tool, self._reason(error, exchange.status), exchange.advice())
        title = f"%{tool.name} was called, but no usable result came back: {self._reason(error, exchange.status)}"
        return Problem(title, "It may have done its work. If this happens again, tell the server's maker.")

    def not_repeated(self, tool: Signature, exchange: Exchange) -> Problem:
        title = f"The connection to the server {self.alias} was lost during %{tool.name}{_http(exchange.status)}."
        hint = "Find out whether it did its work before you call it again. Later calls use a new connection."
        return Problem(f"{title} It may have acted, so it was not repeated.", hint)

    def kept_losing(self, tool: Signature, loss: Loss, tries: int, exchange: Exchange) -> Problem:
        hint = "Try again later, or tell whoever runs the server."
        if loss == "not run":
            title = f"The server {self.alias} did not take %{tool.name} on any of {tries} connections"
            return Fatal(f"{title}{_http(exchange.status)}.", hint)
        title = f"The connection to the server {self.alias} was lost during %{tool.name}, {tries} times"
        return Problem(
            f"{title}{_http(exchange.status)}." + ("" if tool.access.only_reads else " It may have acted."), hint
        )

    def stopped(self, error: BaseException | None) -> Fatal:
        if error is None:
            return Fatal(f"The server {self.alias} has been closed.", run_again())
        reason = "" if isinstance(error, ConnectionClosedError) else f" ({self._reason(error)})"
        title = f"The server {self.alias} has stopped{reason}, so its tools cannot be called.{self._tail()}"
        return Fatal(title, run_again(". If the server stops again, tell its maker.", what="the program"))

    def not_started(self, error: BaseException | None, exchange: Exchange, start_timeout: float) -> Fatal:
        if error is None:
            return self.stopped(None)
        if isinstance(error, Problem):
            return Fatal(error.diagnostic.title, error.diagnostic.hint)  # a copy, since each caller adds its own line
        if isinstance(error, TimeoutError):
            title = f"The server {self.alias} did not answer within {start_timeout:g} s of its start."
            hint = "If it is still downloading, try again, or raise start_timeout under [mcp] in config.toml."
            return Fatal(title + self._tail(), hint)
        if _malformed(error):
            title = f"The server {self.alias} cannot be used: {self._reason(error).rstrip('.')}.{self._tail()}"
            return Fatal(title, "Try another version of it, or tell its maker.")
        if isinstance(self.link, Remote):
            return self.link.refusal(error, exchange) or self._no_handshake(error, exchange)
        return self._no_process(error, self.link.installer)

    def _no_handshake(self, error: BaseException, exchange: Exchange) -> Fatal:
        if (cause := unreached(error)) or isinstance(error, CLOSED):
            reason = (self.launch.hide(str(cause)).rstrip(".") or "no answer") if cause else "it hangs up"
            return Fatal(f"Cannot reach the server {self.alias}: {reason}.", "Check its address, and that it runs.")
        title = f"The server {self.alias} did not answer as an MCP server: {self._reason(error, exchange.status)}"
        return Fatal(title, exchange.advice() or "Check its address, which often ends in /mcp.")

    def _no_process(self, error: BaseException, installer: str) -> Fatal:
        tail, hint = self._tail(), "Check its command, arguments and settings against its instructions."
        package = next((each for each in self.launch.args if not each.startswith("-")), "")
        misplaced = installer == "uvx" and package.startswith("@")
        absent = any(sign in tail for sign in ("not found in the package registry", "E404", "ETARGET", "no version of"))
        if misplaced or (installer and absent):
            title = f"The server {self.alias} cannot start: there is no package {self.launch.hide(package)}"
            hint = "Check its name and version. uvx:// takes Python packages, and npx:// takes those from npm."
            hint += " A name that starts with @ is never a Python package." if misplaced else ""
            return Fatal(f"{title} for {installer}.{tail}", hint)
        reason = "it ended before it answered" if isinstance(error, ConnectionClosedError) else self._reason(error)
        return Fatal(f"The server {self.alias} could not start: {reason.rstrip('.')}.{tail}", hint)

    def _reason(self, error: BaseException, status: int = 0) -> str:
        if isinstance(error, ValidationError):
            place = takewhile(lambda step: not str(step)[:1].isupper(), error.errors()[0]["loc"])  # then a class's name
            return f"{MALFORMED}, at {shorten(self.launch.hide('.'.join(map(str, place)))) or 'its top'}."
        return shorten(self.launch.hide(str(error)).partition("\n")[0] or type(error).__name__, 1000) + _http(status)

    def _tail(self) -> str:
        tail = self.link.tail() if isinstance(self.link, Process) else ""
        return f"\n  Its last words:{quoted(tail)}" if tail else ""


def quoted(text: str) -> str:
    lines = shorten(text, 4000).expandtabs(4).splitlines()
    return "".join("\n    " + "".join(filter(str.isprintable, line)) for line in lines)


def _http(status: int) -> str:
    return f" (HTTP {status})" if status >= 300 else ""


def _malformed(error: BaseException) -> bool:
    return isinstance(error, ValidationError) or str(error) == MALFORMED
