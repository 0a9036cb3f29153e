"""A dry run: files and memory are written aside, mail is shown, and any other call that acts elsewhere stops it."""

from dataclasses import replace

from ss.formats.mail.showing import as_row, in_lines, mail_of
from ss.host.console import Console
from ss.lang.diagnostics import Problem, counted, harmless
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
        self._mails: list[dict[str, Value]] = []
        self.peek, self.mark, self.was_made = performer.peek, performer.mark, performer.was_made

    def model(self, name: str | None) -> Model:
        return self._performer.model(name)

    async def use(self, call: UseTool) -> Value:
        if call.tool.server:
            from ss.runtime.loading.pinned_servers import is_stand_in

            if is_stand_in(call.tool):
                title = f"The dry run stops here: %{call.tool.name} needs a server that you have not agreed to."
                raise Stopped(title, "If you trust this folder, give the command again with --trust.")
        if call.tool.access.acts_elsewhere and not call.tool.access.sends:
            title = (
                f"The dry run stops here: %{call.tool.name} would act outside Strusky, where nothing can be kept aside."
            )
            in_studio = "A trial changes nothing. To make this call, press Run."
            raise Stopped(title, Hint("To make this call, leave out --dry-run.", in_studio))
        try:
            if call.tool.access.sends:
                self._note_mail(mail_of(call.arguments))
                return None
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

    def _note_mail(self, mail: dict[str, Value]) -> None:
        from ss.formats.mail.draft import draft_of

        draft_of(mail).message(self._files.source, {})  # which finds what a real run would refuse
        self._mails.append(as_row(mail))

    def report(self, console: Console, finished: bool) -> None:
        """List what would have changed."""
        changes = [*self._files.would_change()]
        if len(changes) > _MOST_LISTED:
            changes[_MOST_LISTED:] = [f"and write {counted(len(changes) - _MOST_LISTED, 'more file')}"]
        if self._memory_changes:
            changes.append(f"make {counted(self._memory_changes, 'change')} to memory")
        for number, mail in enumerate(self._mails, 1):
            changes.append(harmless("\n    ".join([f"send mail {number} of {len(self._mails)}:", *in_lines(mail)])))
        real = "A real run" if finished else "Up to where it stopped, a real run"
        listed = ":" + "".join(f"\n  {each}" for each in changes) if changes else " change nothing either."
        console.note(f"DRY RUN: nothing was changed. {real} would{listed}")
