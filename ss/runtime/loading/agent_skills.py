"""Reads a SKILL.md, as the Agent Skills specification lays it out: YAML front matter, and then the instructions."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

import yaml

from ss.host import disk
from ss.lang import limits
from ss.lang.diagnostics import Problem
from ss.lang.effects import AgentSkill
from ss.stdlib.agent_skills import is_inside

_OPENING, _CLOSING = re.compile(r"\s*---[ \t]*\n"), re.compile(r"(?m)^---[ \t]*$")
_FIELD = re.compile(r"(?m)^([\w-]+): +([^\s|>].*(?:\n[ \t]+\S.*)*)")  # with the indented lines that go on with it
_FORM = "Start it with these four lines:\n---\nname: style\ndescription: What it does, and when to use it.\n---"


def read_skill(path: Path) -> AgentSkill:
    """Fields beyond the specification's are ignored, as is a name that is not its folder's. Raises Problem."""
    if not is_inside(path, path.parent):
        raise Problem(f"{path} is a link that leads outside the skill's folder.", "Import the file that it leads to.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise Problem(f"{path} is not a file.", "Name the SKILL.md file in the skill's folder.")
    text = disk.read_text(path, limits.SOURCE_BYTES)
    if not (opening := _OPENING.match(text)):
        raise Problem(f"{path} does not start with the skill's name and description.", _FORM)
    if not (closing := _CLOSING.search(text, opening.end())):
        raise Problem(f"The name and description in {path} have no line of --- after them.", _FORM)
    fields = _fields(path, text[opening.end() : closing.start()], opening[0].count("\n"))
    for name in ("name", "description"):
        if not (isinstance(fields, dict) and fields.get(name)):
            raise Problem(f"{path} has no {name} between its lines of ---, and a skill needs one.", _FORM)
    return AgentSkill(path.as_posix(), re.sub(r"\A\s*\n", "", text[closing.end() :]).rstrip())


def _fields(path: Path, front: str, lines_above: int) -> object:
    if len(front) > limits.FRONT_MATTER:
        title = f"{path} has over {limits.FRONT_MATTER:,} characters between its lines of ---."
        raise Problem(title, "Move the instructions below the second one.")
    try:
        return _parsed(front)
    except (yaml.YAMLError, RecursionError) as error:
        with suppress(yaml.YAMLError, RecursionError):  # people write `description: Use when: ...`, and agents take it
            return _parsed(_FIELD.sub(lambda field: f"{field[1]}: {json.dumps(field[2])}", front))
        mark = getattr(error, "problem_mark", None)
        where = f"Line {lines_above + mark.line + 1}" if mark else "The start"
        hint = "Between the lines of ---, write each field as `name: value`, and indent with spaces, not tabs."
        raise Problem(f"{where} of {path} is not valid YAML.", hint) from None


def _parsed(front: str) -> object:
    return yaml.load(front, yaml.BaseLoader)  # it makes only texts, lists and records, whatever the tags say
