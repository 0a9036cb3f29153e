"""The standard tools for mail."""

from typing import TYPE_CHECKING

import anyio

from ss.host.config import Config
from ss.host.console import Console
from ss.lang import access
from ss.lang.diagnostics import Diagnostic, Problem, harmless
from ss.lang.effects import FilePath
from ss.lang.values import Value
from ss.stdlib.files.folder import Files
from ss.stdlib.registry import Toolbox, tool

if TYPE_CHECKING:
    from ss.stdlib.mail.sending import Sender

_FIELDS = {name: {"type": "string"} for name in ("from", "to", "subject", "date", "text")}
_FIELDS |= {"attachments": {"type": "array"}}


class MailTools(Toolbox):
    files: Files
    config: Config
    console: Console
    answers_mail: bool  # a mail has started this run
    _sender: "Sender | None" = None

    async def aclose(self) -> None:
        if self._sender:
            self._sender.close()

    @tool(
        access.READS_FILE,
        gives="the mail in the file {path}",
        fields=_FIELDS,
        example=(
            '%write note.eml "From: ada@example.com\\nSubject: Tea\\n\\nTwo boxes, please."\n'
            "$mail = %read_mail note.eml\n"
            "%print $mail.subject  # prints: Tea"
        ),
        after="read",
    )
    def read_mail(self, path: FilePath) -> dict[str, Value]:
        """An .eml or .msg file as {from, to, subject, date, text, attachments}."""
        from ss.formats.mail.reader import mail_record

        return mail_record(self.files.source(path))

    @tool(
        access.SENDS_MAIL,
        does=(
            "send a mail[: {mail}][ to {to}][, with a copy to {cc}]"
            "[, with the subject {subject}][, saying {text}][, attaching {attachments}]"
        ),
        example='%send_mail {"to": "ann@example.com", "subject": "Tea", "text": "Enjoy.", "attachments": ["a.pdf"]}',
    )
    async def send_mail(
        self,
        mail: Value = None,
        to: Value = None,
        subject: Value = None,
        text: Value = None,
        attachments: Value = None,
        cc: Value = None,
    ) -> None:
        """Send an email to an address. Give its parts by name, or as one record, `mail`, with the same fields."""
        from ss.formats.mail.showing import mail_of
        from ss.host.config.mail import account
        from ss.stdlib.mail.sending import Sender

        parts = {"mail": mail, "to": to, "subject": subject, "text": text, "attachments": attachments, "cc": cc}
        try:
            self._sender = sender = self._sender or Sender(account(self.config.mail, "smtp"), self.answers_mail)
            address, recipients, message = sender.prepared(mail_of(parts), self.files.source)
            await anyio.to_thread.run_sync(sender.begin, address, recipients, len(message), abandon_on_cancel=True)
        except Problem as problem:
            raise _not_sent(problem) from None
        if refusal := await anyio.to_thread.run_sync(sender.finish, message, abandon_on_cancel=True):
            raise _not_sent(refusal)

    @tool(
        access.READS_MAILBOX,
        gives="the[ unread{unread?}] mails in the mailbox[, in its folder {folder}][, since {since}]",
        fields=_FIELDS,
        rows=True,
        example='$mails = %inbox unread=true since="2026-01-31"\n%print (%column $mails "subject")',
    )
    async def inbox(self, folder: str = "INBOX", unread: bool = False, since: str = "") -> list[Value]:
        """The mails in your mailbox or email account, as a list of {from, to, subject, date, text, attachments}."""
        from ss.host.config.mail import account
        from ss.stdlib.dates.finding import date_in
        from ss.stdlib.mail.mailbox import mails_in

        asked = account(self.config.mail, "imap"), folder, unread, date_in(since, "").day if since else None
        mails = await anyio.to_thread.run_sync(mails_in, *asked, abandon_on_cancel=True)
        for each in (each for each in mails if each.unreadable):
            title = f'The mail "{each.record["subject"]}" from {each.record["from"]} was not read. {each.unreadable}'
            hint = "Its text says so, and it has no attachments. Open it in your mail program."
            self.console.warn(Diagnostic(harmless(title), hint, severity="warning"))
        return [each.record for each in mails]


def _not_sent(problem: Problem) -> Problem:
    found = type(problem)(f"The mail was not sent. {problem.diagnostic.title}", problem.diagnostic.hint)
    found.had_no_effect = True
    return found
