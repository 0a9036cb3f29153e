"""Windows' ways: names that no file may have, `npm` being `npm.cmd`, and its arguments passing through cmd.exe."""

import os
import re
import sys
from pathlib import Path, PureWindowsPath

from ss.lang import file_names
from ss.lang.diagnostics import Problem

_ON_WINDOWS = sys.platform == "win32"
_BATCH = (".bat", ".cmd")
_RUNNABLE = (".com", ".exe", *_BATCH)  # PATHEXT also lists scripts, which only a shell can start
_BUILT_IN = ("cd", "copy", "del", "dir", "echo", "md", "mkdir", "move", "rd", "ren", "rmdir", "set", "start", "type")
_INTERPRETED = re.compile(r'["%!^&|<>\r\n]')  # no quoting keeps these from both cmd.exe and the file's own lines
_INTERPRETED_UNQUOTED = re.compile(r"[()]")  # an argument is quoted only if it holds a space


def check_name(path: str) -> None:
    """On Windows, raise Problem for a path to write such as `log 12:30.txt`, which is a hidden stream of `log 12`."""
    if not _ON_WINDOWS:
        return
    whole = PureWindowsPath(path)
    for name in whole.parts[bool(whole.root or len(whole.drive) > 2) :]:  # in `Q:1.txt`, no drive was meant
        if refused := file_names.refused_by_windows(name):
            raise Problem(f"Cannot write {path}: Windows takes no name with {refused}.", "Choose another name.")


def find_command(name: str, folder: Path, path: str) -> str | None:
    """The file that a command's name means, by `path` and PATHEXT. A name with a folder in it starts from `folder`.

    `shutil.which` looks in the current folder first, and its use of PATHEXT differs between Python's versions.
    """
    listed = (os.environ.get("PATHEXT") or ";".join(_RUNNABLE)).lower().split(";")
    endings = [""] if name.lower().endswith(_RUNNABLE) else [each for each in listed if each in _RUNNABLE]
    places = [str(folder)] if os.path.dirname(name) else [each.strip('"') for each in path.split(os.pathsep) if each]
    files = (os.path.join(place, name + ending) for place in places for ending in endings)
    return next((os.path.abspath(file) for file in files if os.path.isfile(file)), None)


def refuse_built_in(name: str) -> None:
    """Raise Problem if a command that was not found is one of cmd.exe's own, which no installing would bring."""
    if name.lower() in _BUILT_IN:
        hint = "Use %print, %read, %list_files, %copy or %move. Or put it in a .cmd file, and run that."
        raise Problem(f"Cannot run {name}: on Windows it is a word of the Command Prompt, and not a program.", hint)


def check_arguments(words: list[str]) -> None:
    """Raise Problem if the command is a batch file, and cmd.exe would take part of a word as an order."""
    if not words[0].rstrip(". ").lower().endswith(_BATCH):  # Windows drops a name's closing dots and spaces
        return
    for number, word in enumerate(words):
        if found := _INTERPRETED.search(word) or (None if " " in word else _INTERPRETED_UNQUOTED.search(word)):
            where = f"its argument {number}" if number else "its path"
            sign = "line break" if found[0] in "\r\n" else found[0]
            title = f"Cannot run {os.path.basename(words[0])}: Windows would take the {sign} in {where} as an order."
            hint = (
                "That happens with .cmd and .bat files. Put the text in a file, or run the .exe that this one starts."
            )
            raise Problem(title, hint)
