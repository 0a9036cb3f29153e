"""Exports one program."""

from pathlib import Path
from typing import NamedTuple

from ss.host.console import Console
from ss.lang.compiler.agent_skills import SKILL_FILE
from ss.lang.diagnostics import Problem, Refused
from ss.runtime.exporting.contents import File, gather
from ss.runtime.exporting.folder import write_folder
from ss.runtime.exporting.instructions import data_files, skill_name, skill_text
from ss.runtime.readings import accept_readings
from ss.runtime.session import Session
from ss.runtime.settings import Settings


class Exported(NamedTuple):
    program: Path  # in its new folder
    left_out: dict[str, str]  # each file's place there, with the reason
    reads: list[str]  # the calls that read data, which is not copied


async def export(path: Path, into: Path, settings: Settings, console: Console) -> Exported:
    """Lock a program as `strusky lock` does, and write its folder inside `into`. Raises Refused."""
    async with Session(path, settings, console) as session:
        loaded = await session.load(path)
        await accept_readings(session, loaded, False, {})
        try:
            if path.suffix.lower() != ".ss":
                raise Problem(f"Cannot export {path}: its name does not end in .ss.", "Rename it first.")
            name, reads = skill_name(path.stem), data_files(loaded)
            contents = gather(loaded, session.secrets, session.files.bounds, session.config.path)
            text = session.hide(skill_text(name, loaded, contents, reads))
            write_folder(into / name, {**contents.files, SKILL_FILE: File(text.encode(errors="replace"))}, path)
        except Problem as problem:
            raise Refused(problem.diagnostics) from None
        return Exported(into / name / contents.program, contents.left_out, reads)
