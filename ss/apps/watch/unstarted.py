"""The journal of an event whose run could not begin, so that it is listed like any other failure."""

import json
from contextlib import suppress
from pathlib import Path

from ss.apps.watch.store import Event
from ss.host.config import load_config, secrets_of
from ss.host.secrets import Secrets
from ss.lang.compiler.program import DecodedProgram, Line, Module
from ss.lang.diagnostics import Refused, Span
from ss.lang.masking import mask
from ss.lang.syntax.parser import parse
from ss.lang.values import Value
from ss.runtime.journal import journal
from ss.runtime.settings import Settings
from ss.stdlib.catalog import BUILTINS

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
