"""Joins the pieces of a path, so that a value such as "Cole/Dunn LLP" is one name, on every system."""

import re
from collections.abc import Container

from ss.lang.values import Value

_REFUSED = re.compile(r'[/\\:*?"<>|\x00-\x08\x0b\x0c\x0e-\x1f]')  # a line break or a tab is an error of its own
_DEVICE = re.compile(r"(?i)(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[0-9¹²³])(?= *(?:\.|\Z))")
_PLAINLY_FOLDER = re.compile(r"(?:\.{0,2}|~|[A-Za-z]:)[/\\]|\\\\|\.\Z")


def path_of(names: Container[int], *pieces: str) -> str:
    """`names` has the positions of the pieces that are values. The others are kept, with their slashes."""
    done: list[str] = []
    step: list[tuple[str, bool]] = []  # the pieces since the last slash, and whether each is a value
    for at, piece in enumerate(pieces):
        starts_folder = not at and "".join(pieces[1:2]).startswith(("/", "\\")) and _PLAINLY_FOLDER.match(piece)
        if at in names and not starts_folder:
            step.append((_REFUSED.sub("-", piece), True))
            continue
        first, *rest = re.split(r"([/\\])", piece)
        step += [(first, False)] if first else []
        for slash, text in zip(rest[::2], rest[1::2], strict=True):
            done += _name_of(step), slash
            step = [(text, False)] if text else []
    return "".join([*done, _name_of(step)])


def fields_as_names(value: Value) -> Value:
    """A record from which %fill makes a path."""
    if not isinstance(value, dict):
        return value
    return {name: path_of({0}, each) if type(each) is str else each for name, each in value.items()}


def _name_of(step: list[tuple[str, bool]]) -> str:
    name = "".join(text for text, _ in step)
    if not name or not any(is_value for _, is_value in step):
        return name
    if step[-1][1]:  # Windows drops these
        name = name.rstrip(". ") or "_"
    if step[0][1] and name.startswith((".", "~")):  # it would be hidden, or the home folder
        name = "_" + name
    return f"{found[0]}_{name[found.end() :]}" if (found := _DEVICE.match(name)) else name


def refused_by_windows(name: str) -> str:
    """What Windows would refuse or take for something else in the name of one file or folder, or nothing."""
    if found := _REFUSED.search(name) or _DEVICE.match(name):
        return f'"{found[0]}"'
    return "a dot or a space at the end" if name.endswith((".", " ")) and name not in (".", "..") else ""
