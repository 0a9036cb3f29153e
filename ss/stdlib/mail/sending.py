"""Sends mail by SMTP, over one connection for a whole run. Its calls block."""

import base64
import smtplib
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from email.utils import formatdate, make_msgid
from pathlib import Path

from ss.formats.mail.addresses import people
from ss.formats.mail.draft import Draft, draft_of
from ss.host.config.mail import Account
from ss.lang import limits
from ss.lang.diagnostics import Fatal, Problem
from ss.lang.values import Value
from ss.stdlib.mail.connections import SECONDS, no_tls, not_signed_in, said, secured, unreachable

AUTOMATIC_REPLY = {"Auto-Submitted": "auto-replied", "X-Mailer": "Strusky"}  # so that two programs cannot loop


def sendable(mail: Value) -> Draft:
    """Raises Problem unless it is a mail with someone to go to."""
    draft = draft_of(mail)
    if not draft.recipients:
        raise Problem('This mail has nobody to go to: its "to" is empty.', "Fill in the address, or skip that row.")
    if len(draft.recipients) > limits.MAIL_RECIPIENTS:
        raise Problem(f"A mail may go to at most {limits.MAIL_RECIPIENTS} addresses.", "Send several mails.")
    return draft


class Sender:
    def __init__(self, account: Account, is_reply: bool) -> None:
        self._account, self._is_reply = account, is_reply
        self._server: smtplib.SMTP | None = None

    def prepared(self, mail: Value, locate: Callable[[str], Path]) -> tuple[str, list[str], bytes]:
        """The sender's address, the recipients' and the message."""
        draft, own = sendable(mail), people("address", self._account.address)[:1]
        named = draft.people["from"] or own
        if [each.address.lower() for each in named] != [own[0].address.lower()]:
            hint = 'Leave out "from". To have answers go elsewhere, use "reply_to".'
            raise Problem(f"This mail says that it is from {named[0]}, but the account is {own[0].address}.", hint)
        headers = {"Date": formatdate(localtime=True), "Message-ID": make_msgid(domain=own[0].address.split("@")[1])}
        draft = replace(draft, people=draft.people | {"from": named})
        message = draft.message(locate, headers | (AUTOMATIC_REPLY if self._is_reply else {}), with_bcc=False)
        return own[0].address, draft.recipients, message

    def begin(self, sender: str, recipients: list[str], size: int) -> None:
        """Have the server agree to the sender and to every recipient. Nothing has been sent if this raises."""
        try:
            server = self._connected()
            code, reply = server.mail(sender, [f"SIZE={size}"] if server.has_extn("size") else [])
            if code != 250:
                raise self._refusal(f"a mail from {sender}", code, reply, Problem if code == 552 else Fatal)
            for address in recipients:
                code, reply = server.rcpt(address)
                if code not in (250, 251):
                    raise self._refusal(f"the address {address}", code, reply)
        except (OSError, UnicodeError) as error:  # which smtplib's own errors are too
            raise unreachable(self._account, error) from None

    def finish(self, message: bytes) -> Problem | None:
        """Hand over the message. Gives the server's refusal, if any. Raises Problem if it may have been sent."""
        assert self._server
        try:
            code, reply = self._server.data(message)
        except smtplib.SMTPDataError as error:
            code, reply = error.smtp_code, error.smtp_error  # type: ignore[assignment]
        except OSError:
            code = 0
        if code < 250:
            title = f"The mail server {self._account.host} broke off before it answered. The mail may have been sent."
            raise Problem(title, "Look in your Sent folder, or ask its recipient, before you send it again.")
        return None if code == 250 else self._refusal("this mail", code, reply)

    def close(self) -> None:
        if server := self._server:
            self._server = None
            with suppress(OSError):
                server.close()

    def _refusal(self, what: str, code: int, reply: bytes, kind: type[Problem] = Problem) -> Problem:
        title = f"The mail server {self._account.host} refused {what}. It says: {code} {said(self._account, reply)}"
        if code < 500:
            return kind(title, "The server is busy, or you have sent much. Wait a while, and resume the run.")
        return kind(title, "Check the addresses, the size of the attachments, and [mail] in config.toml.")

    def _connected(self) -> smtplib.SMTP:
        with suppress(OSError):  # a server drops a connection that is idle
            if self._server and self._server.rset()[0] == 250:
                return self._server
        self.close()
        self._server = server = secured(self._account, self._connect)
        try:
            self._sign_in(server)
        except BaseException:
            self.close()
            raise
        return server

    def _connect(self, context: ssl.SSLContext, tls_at_once: bool) -> smtplib.SMTP:
        place = self._account.host, self._account.port, "localhost"  # looking up this computer's name can take long
        if tls_at_once:
            return smtplib.SMTP_SSL(*place, timeout=SECONDS, context=context)
        server = smtplib.SMTP(*place, timeout=SECONDS)
        try:
            server.starttls(context=context)
        except OSError as error:
            server.close()
            raise no_tls(self._account) if isinstance(error, smtplib.SMTPException) else error from None
        return server

    def _sign_in(self, server: smtplib.SMTP) -> None:
        account = self._account
        server.ehlo()
        if not account.password:
            return
        try:
            if (account.user + account.password).isascii():
                server.login(account.user, account.password)
                return
            login = base64.b64encode(f"\0{account.user}\0{account.password}".encode()).decode()  # smtplib is ASCII only
            if (answer := server.docmd("AUTH", f"PLAIN {login}"))[0] != 235:
                raise not_signed_in(account, answer[1])
        except smtplib.SMTPServerDisconnected:
            raise
        except smtplib.SMTPException as error:
            raise not_signed_in(account, getattr(error, "smtp_error", error)) from None
