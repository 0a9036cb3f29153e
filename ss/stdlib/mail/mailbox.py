"""One folder of an IMAP account, opened read-only. Its calls block."""

import logging
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import Any, NamedTuple

from imapclient import IMAPClient, exceptions

from ss.formats import office
from ss.formats.mail import words
from ss.formats.mail.parts import Mail
from ss.formats.mail.reader import record_of
from ss.host.config.mail import Account
from ss.lang import limits
from ss.lang.diagnostics import Problem, listed, nearest
from ss.lang.values import Value
from ss.stdlib.mail.connections import SECONDS, no_tls, not_signed_in, secured, unreachable
from ss.stdlib.mail.sending import AUTOMATIC_REPLY

logging.getLogger("imapclient").setLevel(logging.ERROR)  # its debug log has what passes over the wire

_AT_ONCE = 200  # mails in one request


class Listed(NamedTuple):
    """A mail that has not been fetched yet."""

    uid: int
    arrived: datetime
    size: int


class Fetched(NamedTuple):
    record: dict[str, Value]
    unreadable: str  # the reason, if only its headers could be read
    is_own_reply: bool  # a run that a mail started has sent it


class Mailbox:
    """Each method raises Problem."""

    def __init__(self, account: Account, folder: str) -> None:
        self._account = account
        with self._reporting():
            self._client = secured(account, self._connect)
        try:
            with self._reporting():
                self._sign_in()
                about = self._client.select_folder(self._folder_called(folder), readonly=True)
        except BaseException:
            self.close()
            raise
        self.validity = int(about[b"UIDVALIDITY"])  # if it changes, so have all the mails' numbers

    def close(self) -> None:
        with suppress(OSError, exceptions.IMAPClientError):
            self._client.shutdown()

    def search(self, *criteria: str | date) -> list[int]:
        with self._reporting():
            self._client.noop()  # which makes new mail known
            return sorted(self._client.search([*criteria, "UNDELETED"]))

    def listing(self, uids: Sequence[int]) -> list[Listed]:
        found = self._items(uids, ["INTERNALDATE", "RFC822.SIZE"])
        return [Listed(uid, each[b"INTERNALDATE"], each[b"RFC822.SIZE"]) for uid, each in found]

    def fetch(self, mails: Sequence[Listed]) -> Iterator[Fetched]:
        """The mails that are still there. Of one that is too large, only the headers are fetched."""
        small = [each.uid for each in mails if each.size <= office.FILE_BYTES]
        whole = {uid: _read(each[b"BODY[]"] or b"") for uid, each in self._items(small, ["BODY.PEEK[]"])}
        large = self._items([each.uid for each in mails if each.size > office.FILE_BYTES], ["BODY.PEEK[HEADER]"])
        whole |= {uid: _read(each[b"BODY[HEADER]"], "It is too large.") for uid, each in large}
        return (whole[each.uid] for each in mails if each.uid in whole)

    def _items(self, uids: Sequence[int], parts: list[str]) -> Iterator[tuple[int, dict[bytes, Any]]]:
        for at in range(0, len(uids), _AT_ONCE):
            with self._reporting():
                found = self._client.fetch(some := uids[at : at + _AT_ONCE], parts)
            yield from ((uid, found[uid]) for uid in some if uid in found)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError, exceptions.IMAPClientError) as error:
            raise unreachable(self._account, error) from None

    def _connect(self, context: ssl.SSLContext, tls_at_once: bool) -> IMAPClient:
        account = self._account
        client = IMAPClient(account.host, account.port, ssl=tls_at_once, ssl_context=context, timeout=SECONDS)
        client.normalise_times = False
        if not tls_at_once:
            if not client.has_capability("STARTTLS"):
                client.shutdown()
                raise no_tls(account)
            client.starttls(context)
        return client

    def _sign_in(self) -> None:
        account = self._account
        login = account.user + account.password
        try:
            sign_in = self._client.login if login.isascii() and login.isprintable() else self._client.plain_login
            sign_in(account.user, account.password)
        except exceptions.IMAPClientAbortError:
            raise
        except exceptions.IMAPClientError as error:
            raise not_signed_in(account, str(error).removeprefix("b'").removesuffix("'")) from None

    def _folder_called(self, wanted: str) -> str:
        """Only a name that the server has listed goes into a command."""
        if wanted.strip().upper() in ("", "INBOX"):
            return "INBOX"
        paths = {
            name: name.replace((mark or b"/").decode(), "/").casefold()
            for flags, mark, name in self._client.list_folders()
            if b"\\noselect" not in map(bytes.lower, flags)
        }
        key = wanted.strip().casefold()
        whole = [name for name, path in paths.items() if key in (path, name.casefold())]
        found = [wanted] if wanted in paths else whole or [n for n, path in paths.items() if path.endswith(f"/{key}")]
        if len(found) == 1:
            return str(found[0])
        if found:
            raise Problem(f'Several mail folders are called "{wanted}".', f"Name one in full: {listed(found)}.")
        hint = f'Did you mean "{meant}"?' if (meant := nearest(wanted, paths)) else f"It has: {listed([*paths], 20)}."
        raise Problem(f'The mail account has no folder "{wanted}".', hint)


def mails_in(account: Account, folder: str, unread: bool, since: date | None) -> list[Fetched]:
    """A folder's mails, in the order in which they came."""
    mailbox = Mailbox(account, folder)
    try:
        criteria: list[str | date] = ["SINCE", since] if since else []
        uids = mailbox.search(*criteria, "UNSEEN" if unread else "ALL")
        mails = mailbox.listing(uids[: limits.INBOX_MAILS + 1])
        if len(uids) > limits.INBOX_MAILS or sum(each.size for each in mails) > limits.INBOX_BYTES:
            most = f"{limits.INBOX_MAILS:,} mails and {limits.INBOX_BYTES / 1e6:g} MB"
            title = f"{len(uids):,} mails fit, and %inbox takes at most {most} at once."
            raise Problem(title, 'Ask for fewer, with unread=true or with a day, as in since="2026-01-31".')
        return [*mailbox.fetch(sorted(mails, key=lambda each: (each.arrived, each.uid)))]
    finally:
        mailbox.close()


def _read(data: bytes, unreadable: str = "") -> Fetched:
    """One damaged mail must not keep a program from all the others, so its text says what is wrong."""
    headers = BytesHeaderParser().parsebytes(data[:100_000])
    is_own_reply = all(headers.get(name) == value for name, value in AUTOMATIC_REPLY.items())
    if not unreadable:
        try:
            with office.reading(name := Path("It"), "a mail"):
                return Fetched(record_of(Mail(name, data)), "", is_own_reply)
        except Problem as problem:
            unreadable = problem.diagnostic.title
    record: dict[str, Value] = {name: words.header(str(headers.get(name, ""))) for name in ("from", "to", "subject")}
    record |= {"date": words.date(str(headers.get("date", ""))), "text": f"[This mail was not read. {unreadable}]"}
    return Fetched(record | {"attachments": []}, unreadable, is_own_reply)
