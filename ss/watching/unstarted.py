"""The journal of an event whose run could not begin, so that it is listed like any other failure."""

import json
from contextlib import suppress
from pathlib import Path

from ss.compiler.program import DecodedProgram, Line, Module
from ss.config import load_config, secrets_of
from ss.diagnostics import Refused, Span
from ss.journal import journal
from ss.masking import mask
from ss.runtime.settings import Settings
from ss.secrets import Secrets
from ss.syntax.parser import parse
from ss.tools.catalog import BUILTINS
from ss.values import Value
from ss.watching.store import Event

_STAND_IN = ("input $why as text", "%fail $why")  # resuming or replaying it says what went wrong


def record(path: Path, event: Event, settings: Settings, error: str) -> str:
    """Journal the event and the error, and give the error as it may be shown."""
    secrets = Secrets()
    with suppress(Refused):  # the config may be just what is broken
        secrets = secrets_of(load_config(settings.config, path))
    error = mask(secrets.hide(error))
    lines = [Line(Span(str(path), 0), opcode) for opcode in map(parse, _STAND_IN) if opcode]
    program = DecodedProgram((Module(str(path), lines),), BUILTINS)
    inputs: dict[str, Value] = {"why": f"This run could not begin.\n{error}", "event": json.loads(event.value)}
    kept: dict[str, Value] = {"config": None, "allow_write": [], "reused": [], "undoable": True}
    kept |= {"trigger": event.words, "never_began": True}
    journal.begin(program, inputs, settings.folder, kept, secrets, event.run).close("failed", error)
    return error
