"""What comes before a mail is sent: the run's limit, its attachments' permission, and one question to the person."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ss.formats.mail.showing import as_row, in_lines, mail_of
from ss.lang.diagnostics import Fatal, counted, harmless
from ss.lang.values import Value
from ss.runtime.session import Session
from ss.vm.machine import Machine


class Expected(NamedTuple):
    """How many mails a preview found."""

    number: int
    is_exact: bool  # else it is the most that there can be


class Held(Fatal):
    """A mail was not sent, and the run can be resumed at it."""


class Outbox:
    def __init__(self, session: Session, machine: Machine) -> None:
        self._session, self._machine = session, machine
        self.expected: Expected | None = None
        self.sent = 0  # also before the run was resumed
        self._agreed: float = math.inf if session.settings.yes or session.settings.dry_run else 0

    async def clear(self, arguments: Mapping[str, Value]) -> None:
        """Raise Problem unless this mail may go, and Held if the run should stop before it."""
        from ss.stdlib.mail.sending import sendable

        session, limit = self._session, self._session.config.mail.limit
        for path in sendable(mail := mail_of(arguments)).paths:
            await session.reading.require(path)
        count = max(self.sent + 1, self.expected.number if self.expected and self.expected.is_exact else 0)
        if count > limit:
            title = f"A run may send {counted(limit, 'mail')}, and this one would send {count:,} or more."
            hint = "If that is meant, raise limit under [mail] in config.toml, and resume the run."
            raise Held(f"{title} It has sent {self.sent or 'none'}.", hint)
        if self.sent >= self._agreed:
            await self._ask(mail)

    async def _ask(self, mail: dict[str, Value]) -> None:
        """It asks again only if there turn out to be more than the person agreed to."""
        expected = self.expected if self.expected and self.expected.number > self.sent else None
        loop, more = self._machine.state.outermost_loop(), "more " * bool(self.sent)
        if expected:
            count = "up to " * (not expected.is_exact) + counted(expected.number - self.sent, f"{more}mail")
        elif loop and loop.items:
            count = f"{more}mail for up to {counted(len(loop.items) - loop.turns + 1, 'item')} of its loop"
        else:
            count = f"{more}mail, and how much is not known yet"
        first = "".join(f"\n  {line}" for line in in_lines(as_row(mail)))
        question = f"This run is about to send {count}. That cannot be undone. The first is:{first}\nSend? [y/N]"
        answer = await self._session.console.ask(harmless(question))
        if answer is not None and answer.strip().lower() not in ("y", "yes"):
            raise Held(f"You did not agree, so no {more}mail was sent.", "To be asked again, resume the run.")
        self._agreed = expected.number if expected and answer is not None else math.inf
