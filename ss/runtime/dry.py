"""A dry run: files and memory are written aside, and a call that would act elsewhere stops it."""

from dataclasses import replace

from ss.host.console import Console
from ss.lang.diagnostics import Problem, counted
from ss.lang.effects import UseTool
from ss.lang.hints import Hint, edited
from ss.lang.values import Value
from ss.models.base import Model
from ss.runtime.performer import Performer
from ss.runtime.recorder import Stopped
from ss.stdlib.files.overlay import FilesAside

_MOST_LISTED = 200


class DryPerformer:
    """Wraps the performer of a session whose files are kept aside."""

    def __init__(self, performer: Performer, files: FilesAside) -> None:
        self._performer, self._files = performer, files
        self._memory_changes = 0
        self.peek, self.mark, self.was_made = performer.peek, performer.mark, performer.was_made

    def model(self, name: str | None) -> Model:
        return self._performer.model(name)

    async def use(self, call: UseTool) -> Value:
        if call.tool.server:
            from ss.runtime.loading.pinned_servers import is_stand_in

            if is_stand_in(call.tool):
                title = f"The dry run stops here: %{call.tool.name} needs a server that you have not agreed to."
                raise Stopped(title, "If you trust this folder, give the command again with --trust.")
        if call.tool.access.acts_elsewhere:
            title = (
                f"The dry run stops here: %{call.tool.name} would act outside Strusky, where nothing can be kept aside."
            )
            in_studio = "A trial changes nothing. To make this call, press Run."
            raise Stopped(title, Hint("To make this call, leave out --dry-run.", in_studio))
        try:
            value = await self._performer.use(call)
        except Problem as problem:
            real = self._files.as_real
            problem.diagnostics = [
                replace(each, title=real(each.title), hint=edited(each.hint, real)) for each in problem.diagnostics
            ]
            raise
        if call.tool.access.changes == "memory":
            self._memory_changes += 1
        return value

    def report(self, console: Console, finished: bool) -> None:
        """List what would have changed."""
        changes = [*self._files.would_change()]
        if len(changes) > _MOST_LISTED:
            changes[_MOST_LISTED:] = [f"and write {counted(len(changes) - _MOST_LISTED, 'more file')}"]
        if self._memory_changes:
            changes.append(f"make {counted(self._memory_changes, 'change')} to memory")
        real = "A real run" if finished else "Up to where it stopped, a real run"
        listed = ":" + "".join(f"\n  {each}" for each in changes) if changes else " change nothing either."
        console.note(f"DRY RUN: nothing was changed. {real} would{listed}")
