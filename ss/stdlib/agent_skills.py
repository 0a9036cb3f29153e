"""Reads the files and runs the scripts of an imported Agent Skills folder, and nothing outside that folder."""

import os
import shutil
import sys
from pathlib import Path, PureWindowsPath

from ss.lang.diagnostics import Problem, harmless, shorten
from ss.lang.effects import UseTool
from ss.lang.values import Value, to_text
from ss.stdlib.files.folder import Files

# By its ending, the programs that can run a script, the best first.
_INTERPRETERS = {
    ".py": (sys.executable,) if sys.platform == "win32" else ("python3", sys.executable),
    ".sh": ("bash", "sh"),
    ".bash": ("bash",),
    ".js": ("node",),
    ".mjs": ("node",),
    ".cjs": ("node",),
    ".rb": ("ruby",),
    ".pl": ("perl",),
    ".ps1": ("pwsh", "powershell"),
}


def is_inside(path: Path, folder: Path) -> bool:
    """Whether a path is in a folder, once `..` and links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def read_file(call: UseTool, files: Files) -> str:
    return files.read(_place(call, to_text(call.arguments["name"]), files))


async def run_script(call: UseTool, files: Files) -> str:
    """The script runs in the working folder, so that paths among its arguments mean what they do on other lines."""
    from ss.stdlib.system.shell import run_command

    command, seconds = call.arguments["command"], call.arguments.get("timeout", 60)
    if not isinstance(command, list) or not command:
        hint = f'Write it out in quotes, as in %{call.tool.name} "scripts/count.py $file", or give a list of its words.'
        raise Problem(f"%{call.tool.name} needs a script's name, and then its arguments.", hint)
    assert isinstance(seconds, int | float)
    script = files.source(_place(call, name := to_text(command[0]), files)).absolute()
    words: list[Value] = [*_interpreter(script, name), str(script), *command[1:]]
    return await run_command(words, files.folder, seconds, name)


def _place(call: UseTool, name: str, files: Files) -> str:
    """The path of one of the skill's files. Raises Problem if the name leads anywhere else."""
    assert call.tool.agent_skill
    folder, shown = call.tool.agent_skill.folder, harmless(shorten(name, 200))
    example = "scripts/count.py, with no program before it" if call.tool.access.runs_command else "references/words.md"
    hint = f"Name a file in {folder}, starting from that folder, as in {example}."
    path = f"{folder}/{name}"
    if "\0" in name or PureWindowsPath(name).anchor or not is_inside(files.locate(path), files.locate(folder)):
        raise Problem(f"%{call.tool.name} cannot use {shown}: it leads outside the skill's folder.", hint)
    if not os.path.isfile(files.locate(path)):
        raise Problem(f'The skill has no file called "{shown}".', hint)
    return path


def _interpreter(script: Path, name: str) -> list[str]:
    """No program, if the script can start by itself. One that was unpacked from a download often cannot."""
    choices = _INTERPRETERS.get(script.suffix.lower(), ())
    if os.access(script, os.X_OK) and (not choices or _names_its_program(script)):
        return []
    if not choices:
        hint = f"Make it executable (chmod +x), or give it one of the endings {', '.join(_INTERPRETERS)}."
        raise Problem(f"Cannot tell which program runs {name}.", hint)
    if not (found := next(filter(None, map(shutil.which, choices)), None)):
        raise Problem(f"Cannot run {name}: it needs {choices[0]}, which is not installed.", f"Install {choices[0]}.")
    return [found]


def _names_its_program(script: Path) -> bool:
    if sys.platform == "win32" or not os.access(script, os.R_OK):
        return False
    with script.open("rb") as file:
        first = file.readline(300)
    program = next((word for word in first[2:].split() if not word.endswith(b"/env") and word[:1] != b"-"), b"")
    return first.startswith(b"#!") and b"\r" not in first and b"\0" not in first and bool(shutil.which(program))
