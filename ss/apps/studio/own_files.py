"""Turns a job that reads the shipped samples into one that reads the user's own files."""

import re
from pathlib import Path
from typing import Any

import anyio
from pydantic import BaseModel
from starlette.routing import Route

from ss.apps.studio.endpoint import route
from ss.apps.studio.folder import Folder
from ss.decoder.pieces import key
from ss.decoder.proofs.versions import NEWEST
from ss.host import disk
from ss.lang.diagnostics import Problem
from ss.lang.effects import FilePath
from ss.lang.syntax.printer import quote
from ss.runtime.loading.lock import Saved, lock_path, read_lock, write_lock
from ss.runtime.preview.tables import columns_of
from ss.stdlib.files.folder import Files
from ss.stdlib.tables.declarations import TableTools

SAMPLE = re.compile(r"examples/data/[\w./-]*\w")
_OPENS = re.compile(r'\$(\w+) = %read_table "(.*)"')


class Own(BaseModel):
    """What takes a sample's place."""

    file: str
    columns: dict[str, str] = {}  # the user's name for each column that the job uses


class OwnFiles:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def routes(self) -> list[Route]:
        return [route(self.columns, "GET"), route(self.samples, "POST"), route(self.use_own, "POST")]

    async def columns(self, path: str) -> Any:
        """List a table's columns."""
        file = self._folder.file(path).as_posix()
        rows: list[Any] = await anyio.to_thread.run_sync(
            TableTools(files=Files(self._folder.root)).read_table, FilePath(file)
        )
        return columns_of(rows)

    async def samples(self, path: str, text: str) -> Any:
        """List the samples that a job reads, each with the columns that its readings use."""
        exact = [line for saved in read_lock(self._folder.program(path)).reading for line in saved.exact]
        tables = {found[2] for line in exact if (found := _OPENS.fullmatch(line))}
        used = {key(first or second) for first, second in re.findall(r'"([^"]*)"|\.(\w+)', "\n".join(exact))}
        listed = []
        for sample in dict.fromkeys(SAMPLE.findall(text)):
            columns = [name for name in await self.columns(sample) if key(name) in used] if sample in tables else []
            listed.append({"path": sample, "is_folder": self._folder.file(sample).is_dir(), "columns": columns})
        return listed

    async def use_own(self, path: str, text: str, own: dict[str, Own]) -> Any:
        """Give the job's new text. Its changed lines get their readings in the lock file, so no model is needed."""
        program = self._folder.program(path)
        lock, lines, added = read_lock(program), [], list[Saved]()
        for line in text.split("\n"):
            sample, source = next((each for each in SAMPLE.findall(line) if each in own), ""), line.strip()
            if not sample or source.startswith("#"):
                lines.append(line)
                continue
            if not (saved := next((each for each in lock.reading if each.line == source), None)):
                raise Problem(f"This line has no saved reading: {source}", "Type your file's name in it yourself.")
            made = _with_own(saved, sample, self._folder.file(own[sample].file), own[sample].columns)
            lines += (line.replace(source, each.line) for each in made)
            added += made
        try:
            write_lock(program, lock.model_copy(update={"reading": [*added, *lock.reading]}))
        except OSError as error:
            raise disk.file_problem("save", lock_path(program), error) from None
        return {"text": "\n".join(lines)}


def _with_own(saved: Saved, sample: str, file: Path, columns: dict[str, str]) -> list[Saved]:
    """The line that reads the user's file, and one that gives its columns the job's names."""
    quoted = quote(file.as_posix())
    exact = [each.replace(quote(sample), quoted) for each in saved.exact]
    line = saved.line.replace(sample, quoted)
    if not (opens := _OPENS.fullmatch(saved.exact[0])):
        return [Saved(line=line, exact=exact, checks=NEWEST, confirmed=False)]
    name = opens[1]
    made = [(f"open {quoted} and call it {name}", exact)]
    if len({*columns.values()}) < len(columns):
        raise Problem(f"One column of {file} is chosen twice.", "Choose another column for one of them.")
    if pairs := [(quote(theirs), quote(ours)) for ours, theirs in columns.items() if key(ours) != key(theirs)]:
        words, fields = (", ".join(between.join(pair) for pair in pairs) for between in (" to ", ": "))
        made.append((f"in {name}, rename {words}", [f"${name} = %rename ${name} {{{fields}}}"]))
    return [Saved(line=line, exact=exact, checks=NEWEST, confirmed=False) for line, exact in made]
