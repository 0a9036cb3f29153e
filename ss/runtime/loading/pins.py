"""Checks the MCP tools that a program calls against the contracts pinned in its lock files."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from shlex import quote

from ss.host.console import Console
from ss.host.disk import file_problem
from ss.lang import opcodes as op
from ss.lang.compiler.program import MEMORY
from ss.lang.compiler.schemas import OTHERS, Inputs, server_tools
from ss.lang.diagnostics import Diagnostic, Problem, Refused, Span
from ss.lang.effects import Signature
from ss.lang.masking import masked
from ss.lang.syntax.parser import parse
from ss.mcp.contracts.breaks import breaks
from ss.mcp.contracts.compare import differences
from ss.mcp.contracts.dumps import FLAT, read_tool
from ss.mcp.contracts.schema import Contract, Parameter, as_json, parameter_of
from ss.runtime.loading.entries import Entry
from ss.runtime.loading.loader import Loaded, Source
from ss.runtime.loading.lock import Pin, PinnedParameter, lock_path, read_lock, write_lock
from ss.runtime.loading.pinned_servers import calls_to


class Pins:
    """The pinned and the current contracts of every file in a program that imports a server."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.files = [_File(source) for source in loaded.sources if source.module.servers]
        self.accepting = f"strusky contracts accept {quote(loaded.program.main.file)}"

    def findings(self) -> Iterator[Diagnostic]:
        """An error for each call that a change breaks, and a warning for any other change."""
        for file in self.files:
            yield from file.unreadable.values()
            for name, changes in file.changes().items():
                title = f"%{name} has changed since it was pinned, in a way that breaks no call here:{changes}"
                hint = f"To accept the change, run: {self.accepting}"
                drift = Diagnostic(title, hint, file.calls[name][0][0], "contract-drift", "warning")
                yield from list(self._broken(file, name, changes)) or [drift]

    def check(self, console: Console) -> None:
        """Raises `Refused` if a change breaks a call, with the program's other problems after it."""
        refusals: list[Diagnostic] = []
        for found in map(masked, self.findings()):
            (refusals.append if found.severity == "error" else console.warn)(found)
        if refusals:
            raise Refused(refusals + self.loaded.problems)

    def _broken(self, file: "_File", name: str, changes: str) -> Iterator[Diagnostic]:
        hint = f"Go back to the server's earlier version, or make this call suit the new one and run: {self.accepting}"
        for span, call in file.calls[name]:
            if reasons := "; ".join(breaks(call, file.pinned[name], file.current.get(name))):
                title = f"%{name} has changed since it was pinned, and this call would break: {reasons}.{changes}"
                yield Diagnostic(title, hint, span, "contract-broken")

    def are_complete(self) -> bool:
        """Whether every call to a server that was not started has a pin."""
        return all(all(_calls_pinned(each, alias).values()) for each in self.loaded.sources for alias in each.unstarted)

    def save_new(self, console: Console) -> None:
        """Pin the tools that have no pin, and drop the pins of tools that are no longer called."""
        for file in self.files:
            kept = {name: tool for name, tool in file.pinned.items() if name in file.calls}
            try:
                _save(file.path, file.current | kept)
            except OSError as error:
                title = f"Cannot pin the contracts of this program's tools: {(error.strerror or '').lower()}."
                hint = "A change to them may go unnoticed. Keep the program in a folder that you can write to."
                console.warn(Diagnostic(title, hint, Span(str(lock_path(file.path)), 0), severity="warning"))


def pin_problems(loaded: Loaded) -> list[Diagnostic]:
    """What a run would say about the pins and the lock files that hold them. Nothing is written."""
    try:
        return [*map(masked, Pins(loaded).findings())]
    except Refused as refusal:
        return refusal.diagnostics


def unchecked(loaded: Loaded) -> Iterator[Diagnostic]:
    """A warning for each server that was not started, which says how far each of its calls could be checked."""
    for source in loaded.sources:
        for alias in source.unstarted:
            calls = _calls_pinned(source, alias)
            title = f"The server {alias} was not started or contacted, since you have not agreed to it."
            if checked := [call for call in calls if calls[call]]:
                title += f"\n    Checked only against {lock_path(source.path).name}: {', '.join(checked)}."
            if others := [call for call in calls if not calls[call]]:
                title += f"\n    Not checked: {', '.join(others)}."
            imports = (each for each in source.entries if any(_imports(opcode, alias) for opcode in each.opcodes))
            span = next((each.span for each in imports), Span(source.module.file, 0))
            hint = "If you trust this folder, give the command again with --trust, which is remembered."
            yield masked(Diagnostic(title, hint, span, "server-unstarted", "warning"))


def _calls_pinned(source: Source, alias: str) -> dict[str, bool]:
    """Each call to a server that was not started, in words, and whether its tool has a pin."""
    pinned = {tool["name"] for tool in source.module.servers[alias].tools}
    return {
        f"%{call.tool} on line {line.span.line}": tool in pinned
        for line in source.module.lines
        for tool, call in calls_to(source.module, alias, line.opcode)
    }


def _imports(opcode: op.Opcode, alias: str) -> bool:
    return isinstance(opcode, op.Import) and opcode.name == alias


def accept_contracts(loaded: Loaded, console: Console) -> list[str]:
    """Pin every called tool as it is now, and say what that changed."""
    said: list[str] = []
    for file in map(_File, loaded.sources):
        for warning in file.unreadable.values():
            console.warn(warning)
        unanswered = {name: tool for name, tool in file.pinned.items() if name in file.calls and not file.seen(name)}
        try:
            _save(file.path, unanswered | file.current)
        except OSError as error:
            raise file_problem("write", lock_path(file.path), error) from None
        said += [f"Accepted %{name}:{changes}" for name, changes in file.changes().items()]
        said += [f"Pinned %{name}." for name in file.current if name not in file.pinned]
    return said


class _File:
    """One file's calls, with each server tool's contract as pinned and as it is now."""

    def __init__(self, source: Source) -> None:
        self.path = source.path
        self.servers = {alias: each for alias, each in source.module.servers.items() if alias not in source.unstarted}
        try:
            lock = read_lock(source.path)
        except Problem as problem:
            raise Refused([problem.diagnostic.at(Span(str(lock_path(self.path)), 0)).coded("cannot-load")]) from None
        self.pinned = {pin.tool: _contract(pin) for pin in lock.contract}
        readings = {saved.line: saved.exact for saved in lock.reading}
        own, taken = source.module.skills(), source.module.taken_over()
        self.calls: dict[str, list[tuple[Span, op.Calling]]] = {}
        for entry in source.entries:
            for node in op.walk(_as_written(entry, readings)):
                if isinstance(node, op.Calling) and node.tool not in own:
                    name = f"{MEMORY}.{node.tool}" if node.tool in taken else node.tool
                    self.calls.setdefault(name, []).append((entry.span, node))
        self.current: dict[str, Contract] = {}
        self.unreadable: dict[str, Diagnostic] = {}
        offered = {name: tool for server in self.servers.values() for name, tool in server_tools(server).items()}
        for name in (name for name in self.calls if name in offered):
            try:
                self.current[name] = _live(offered[name])
            except Problem as problem:
                title = f"The contract of %{name} cannot be read, so it is not checked. {problem.diagnostic.title}"
                hint = "Tell the server's author."
                self.unreadable[name] = Diagnostic(
                    title, hint, self.calls[name][0][0], "contract-unreadable", "warning"
                )

    def seen(self, name: str) -> bool:
        """Whether this tool's current contract, or its absence, is known. It is not if its server did not start."""
        return name not in self.unreadable and any(name.startswith(f"{alias}.") for alias in self.servers)

    def changes(self) -> dict[str, str]:
        """Each changed tool's differences, as lines to put under a heading."""
        changed = {}
        for name, old in self.pinned.items():
            if name not in self.calls or not self.seen(name):
                continue
            new = self.current.get(name)
            lines = [each.describe("in the lock", "on the server") for each in differences(FLAT, name, old, new)]
            if new and not lines and any(any(breaks(call, old, new)) for _, call in self.calls[name]):
                was, now = ", ".join(old.parameters), ", ".join(new.parameters)
                lines = [f"the order is ({was}) in the lock, and ({now}) on the server"]
            if lines:
                changed[name] = "".join(f"\n    {line}" for line in lines)
        return changed


def _live(tool: Signature) -> Contract:
    """A tool's current contract, including any parameters that the server requires without describing."""
    found, inputs = read_tool(tool.listed), Inputs(tool.listed)
    parameters = {name: found.parameters.get(key, Parameter()) for name, key in inputs.keys.items()}
    others = {OTHERS: Parameter(("object",))} if inputs.takes_others else {}
    return Contract(tool.name, parameters | others, frozenset(inputs.required))


def _as_written(entry: Entry, readings: dict[str, list[str]]) -> tuple[op.Opcode | None, ...]:
    """An entry's opcodes before normalization, which fits calls to today's server and hides what they meant."""
    if entry.loose and entry.span.source in readings:
        with suppress(Problem):  # the decoder reports a saved reading that is not exact
            return tuple(map(parse, readings[entry.span.source]))
    return (parse(entry.span.source),) if entry.opcodes and not entry.loose else entry.opcodes


def _save(program: Path, tools: dict[str, Contract]) -> None:
    lock = read_lock(program)
    if (pins := [_pin(name, tools[name]) for name in sorted(tools)]) != lock.contract:
        write_lock(program, lock.model_copy(update={"contract": pins}))


def _pin(name: str, tool: Contract) -> Pin:
    parameters = []
    for key, each in tool.parameters.items():
        plain = [option for option in each.options or [] if not isinstance(option, (list, dict))]
        parameters.append(
            PinnedParameter(
                name=key,
                type=" or ".join(each.types) or "any",
                required=key in tool.required,
                enum=None if each.enum is None else plain,
                enum_json=[as_json(option) for option in each.options or [] if option not in plain],
            )
        )
    return Pin(tool=name, parameter=parameters)


def _contract(pin: Pin) -> Contract:
    parameters = {
        each.name: parameter_of(
            set(each.type.split(" or ")) - {"any"}, None if each.enum is None else [*each.enum, *each.enum_json]
        )
        for each in pin.parameter
    }
    required = [each.name for each in pin.parameter if each.required]
    return Contract(pin.tool, parameters, frozenset(required))
