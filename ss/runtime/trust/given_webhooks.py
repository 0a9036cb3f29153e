"""Keeps the webhook addresses of a run's inputs out of its journal, and finds them and those of its files again."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ss.host.console import Console
from ss.host.found_webhooks import NAME
from ss.host.secrets import Secrets
from ss.lang import opcodes as op
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused
from ss.lang.effects import UseTool
from ss.lang.hints import Hint
from ss.lang.masking import SEAL
from ss.lang.values import Value
from ss.runtime.journal import held_addresses
from ss.runtime.journal.entries import STANDARD
from ss.runtime.journal.runs import Run
from ss.runtime.journal.undo import changes_of
from ss.stdlib.catalog import BUILTINS

_MISSING = "This run needs a webhook's address that is no longer where it came from. No journal keeps one."


def add_from_inputs(secrets: Secrets, program: DecodedProgram, inputs: Mapping[str, Value], by_trigger: bool) -> None:
    """What a mail or a webhook brought is left out, as that is the sender's data, and no secret of the user's."""
    nodes = [node for line in program.lines() for node in op.walk(line.opcode)]
    posts = any(isinstance(node, op.Calling) and node.tool == "post" for node in nodes)
    events = (each for each in nodes if by_trigger and isinstance(each, op.Trigger) and each.on != "file")
    brought = {name for each in events for name in (each.into, each.headers)}
    defaults = {each.name: each.default for each in nodes if isinstance(each, op.Input)}
    for name, value in inputs.items():
        is_typed = isinstance(default := defaults.get(name), op.Constant) and default.value == value
        if name not in brought and not is_typed:
            sealed = secrets.seal(json.dumps(value))  # what a variable supplies is not to be held
            secrets.found.add_from(sealed, posts and name in _posted_to(nodes))


def _posted_to(nodes: list[op.Node]) -> set[str]:
    """The registers that the address of a %post is made of, directly or through assignments."""
    names = set[str]()
    for call in (each for each in nodes if isinstance(each, op.Calling) and each.tool == "post"):
        for address in (*call.args[:1], *(value for name, value in call.named if name == "url")):
            names.update(op.registers_read(address))
    for node in reversed(nodes):
        if isinstance(node, op.Assign) and node.target.name in names:
            names.update(op.registers_read(node.value))
    return names


async def find_again(
    secrets: Secrets, run: Run, given: Mapping[str, Value], peek: Callable[[UseTool], Value], console: Console
) -> None:
    """Get the addresses that a run needs to go on: from `given`, its files, or the person. Raises Refused."""
    query = f"SELECT inputs FROM run UNION ALL SELECT result FROM whole_calls WHERE instr(result, '{NAME}:')"
    texts = (json.dumps(json.loads(text), ensure_ascii=False) for [text] in run.rows(query))
    wanted = {seal["digest"] for text in texts for seal in SEAL.finditer(text) if seal["name"] == NAME}
    held_addresses.restore(run.id, secrets.found)
    sources = _sources(run, given, peek)
    while wanted - secrets.found.by_digest.keys():
        known = len(wanted & secrets.found.by_digest.keys())
        answer = None if (source := next(sources, None)) else await console.ask(f"{_MISSING} Paste it:")
        secrets.found.add_from(source or json.dumps(answer), is_posted_to=True)
        if not source and known == len(wanted & secrets.found.by_digest.keys()):
            anew = "Or run the program anew, which repeats its posts."
            command = f"Give it again, just as it was: strusky resume {run.id} address=...\n{anew}"
            hint = Hint(command, studio=f"Press Resume again, and paste it just as it was. {anew}")
            raise Refused([Diagnostic(_MISSING, hint)])


def _sources(run: Run, given: Mapping[str, Value], peek: Callable[[UseTool], Value]) -> Iterator[str]:
    """As JSON, whatever may hold them. The run may have moved a file that it read."""
    yield from map(json.dumps, given.values())
    reads = (call for call in run.calls() if call.tool in STANDARD and STANDARD[call.tool].reads == "files")
    again = {call.digest: UseTool(BUILTINS[call.tool[1:]], call.request) for call in reads if NAME in repr(call.result)}
    calls, changed = again.values(), [each.file for each in changes_of(run) if each.kind != "folder"]
    moved = (
        UseTool(call.tool, {**call.arguments, "path": str(file)})
        for call in calls
        for file in changed
        if file.suffix == Path(call.path or "").suffix
    )
    for call in chain(calls, moved):
        with suppress(Problem):
            yield json.dumps(peek(call))
