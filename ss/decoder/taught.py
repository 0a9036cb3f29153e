"""The list of tools on which the embedded model's adapter was trained. A standard tool that is not in it is new."""

import re
from functools import cache

from ss.lang.effects import Signature
from ss.prompts import read_prompt

PYTHONS_OWN = frozenset(("add", "append", "length", "range"))  # the model writes these as Python does


def taught_prompt() -> str:
    return read_prompt("decoder-smollm3.txt")


@cache
def _parameters() -> dict[str, list[str]]:
    headings = re.findall(r"(?m)^(\w+)\((.*?)\)(?::|$)", taught_prompt())
    return {name: [each.removesuffix("_") for each in re.findall(r"\w+", listed)] for name, listed in headings}


def is_new(tool: Signature) -> bool:
    return tool.is_standard and tool.name not in _parameters() and tool.name not in PYTHONS_OWN


def is_taught(tool: Signature, parameter: str) -> bool:
    return parameter in _parameters().get(tool.name, ())


def taught_about(tool: Signature) -> str:
    """Its line in that list."""
    return "".join(re.findall(rf"(?m)^{tool.name}\(.*", taught_prompt()))
