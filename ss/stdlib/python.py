"""A Python caller's own functions as tools."""

import inspect
import json
from collections.abc import Callable
from functools import partial

import anyio

from ss.lang import values
from ss.lang.diagnostics import Problem, StruskyError
from ss.lang.effects import by_keyword
from ss.lang.values import Value


async def call_function(name: str, function: Callable[..., object], arguments: dict[str, Value]) -> Value:
    """Call a Python function as a tool. Values are copied both ways, so it never shares a list with a register."""
    call = partial(by_keyword(function), json.loads(values.to_json(arguments)))
    try:
        result = await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
        result = await result if inspect.isawaitable(result) else result
    except StruskyError:
        raise
    except Exception as error:
        hint = f"Check the values that it is given, or the Python function behind %{name}."
        raise Problem(f"%{name} failed: {type(error).__name__}: {error}", hint) from error
    try:
        return values.from_json(json.dumps(result))
    except (TypeError, ValueError, RecursionError) as error:
        hint = "Make the function return text, a number, a bool, None, or a list or dict of those."
        raise Problem(f"%{name} gave something that a register cannot hold: {error}", hint) from None
