"""[inputs]: the environment variables in its texts, and which of them are secrets.

The texts are kept as they were written, so an unset variable stops only a program that has that input.
"""

import os
from collections.abc import Container, Iterator
from typing import Any

from ss.host.config.environment import VARIABLE
from ss.host.config.settings import Config
from ss.host.secrets import is_secret, with_texts
from ss.lang.diagnostics import Problem
from ss.lang.webhooks import secrets_of_address

_PLAIN = "$${"  # stands for ${ itself


def variables_in(value: Any) -> dict[str, str]:
    """The variables that an input's texts name, each with its value, or "" if it is not set."""
    names = VARIABLE.findall(repr(value).replace(_PLAIN, " "))
    return {name: os.environ.get(name, "").strip() for name in names}


def configured_input(config: Config, name: str, withheld: Container[str]) -> Any:
    """An input's value with its variables filled in. Raises Problem if one is unset, or if the input is `withheld`."""
    variables = variables_in(config.inputs[name])
    if name in withheld:
        title = f"This folder would fill it from your {', '.join(variables)}, and you have not agreed to that."
        raise Problem(title, "If you trust this folder, give the command again with --trust, which is remembered.")
    if empty := [each for each, value in variables.items() if not value]:
        hint = (
            f"Set it before running: `export {empty[0]}=...`, or in PowerShell `$env:{empty[0]} = '...'`. "
            f"If you mean those very characters, write $${{{empty[0]}}}."
        )
        raise Problem(f"It uses the environment variable {empty[0]}, which is empty or not set.", hint)
    return _filled(config.inputs[name], variables)


def _filled(value: Any, variables: dict[str, str]) -> Any:
    def fill(text: str) -> str:
        return "${".join(VARIABLE.sub(lambda found: variables[found[1]], part) for part in text.split(_PLAIN))

    return with_texts(value, fill)


def secrets_in(inputs: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each secret that a variable brings, by its name. One that is an address, or a part of one, always counts."""
    for name, written in inputs.items():
        for variable, value in variables_in(written).items():
            if is_secret(name, value) or "://" in repr(written):
                yield variable, value
            elif "://" in value:
                yield from ((variable, each) for each in (value, *secrets_of_address(value)))
