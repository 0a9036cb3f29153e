"""Makes an event of each mail that comes into the inbox, once, by the numbers that IMAP gives them."""

from typing import TYPE_CHECKING

from ss.apps.watch.store import Store
from ss.host.config.mail import Account
from ss.host.console import Console
from ss.lang import opcodes as op
from ss.lang.diagnostics import harmless, shorten

if TYPE_CHECKING:
    from ss.stdlib.mail.mailbox import Listed, Mailbox

_WAITING = 20  # events in the store. Further mails wait on the server


class NewMail:
    """Keeps one connection open. Its calls block."""

    def __init__(self, store: Store, console: Console) -> None:
        self._store, self._console = store, console
        self._mailbox: Mailbox | None = None

    def close(self) -> None:
        if mailbox := self._mailbox:
            self._mailbox = None
            mailbox.close()

    def look(self, account: Account, trigger: op.Trigger) -> None:
        """Store what has come since the last look. The very first takes nothing. Raises Problem."""
        from ss.stdlib.mail.mailbox import Mailbox

        try:
            self._mailbox = mailbox = self._mailbox or Mailbox(account, "INBOX")
            name = f"{account.user} {account.host}"
            for listed in self._new(mailbox, name)[: max(_WAITING - self._store.waiting("mail"), 0)]:
                mails = [*mailbox.fetch([listed])]
                with self._store.together():
                    self._mark(name, mailbox, listed)
                    for mail in mails:
                        words = f"mail from {shorten(str(mail.record['from']))}"
                        if mail.is_own_reply:
                            self._console.note(harmless(f"A {words} is not taken: it is a program's automatic reply."))
                        else:
                            self._store.add(trigger, mail.record, words)
        except BaseException:
            self.close()
            raise

    def _new(self, mailbox: "Mailbox", name: str) -> "list[Listed]":
        known = self._store.execute("SELECT validity, uid, arrived FROM mailboxes WHERE account = ?", name)
        if not known or known[0][0] != mailbox.validity:  # a server that renumbers its mails keeps their times
            every = mailbox.listing(mailbox.search() if known else mailbox.search()[-1:])
            old = [each for each in every if not known or each.arrived.timestamp() <= known[0][2]]
            self._mark(name, mailbox, old[-1] if old else None)
            return self._new(mailbox, name)
        last = known[0][1]
        return mailbox.listing([uid for uid in mailbox.search("UID", f"{last + 1}:*") if uid > last])

    def _mark(self, name: str, mailbox: "Mailbox", last: "Listed | None") -> None:
        row = name, mailbox.validity, last.uid if last else 0, last.arrived.timestamp() if last else 0
        update = "validity = ?2, uid = ?3, arrived = max(arrived, ?4)"
        self._store.execute(f"INSERT INTO mailboxes VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET {update}", *row)
