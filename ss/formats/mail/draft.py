"""An outgoing mail: a record checked, and made into the bytes of a message.

Every header is encoded here, and the `email` package is given no text that it would parse again. So nothing in a
name or a subject can add a header or a recipient.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from email.charset import QP, Charset
from email.header import Header
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import format_datetime, formataddr
from pathlib import Path

from ss.formats.attachments import attached, decoded
from ss.formats.mail.addresses import Person, one_line, people
from ss.formats.mail.names import Names, type_for
from ss.host import disk
from ss.lang import limits, values
from ss.lang.diagnostics import Problem, nearest
from ss.lang.values import Value

_PEOPLE = ("from", "to", "cc", "bcc", "reply_to")
_FIELDS = (*_PEOPLE, "subject", "text", "attachments", "date")
_ALSO = {"body": "text", "attachment": "attachments"}
_FORM = 'A mail is a record such as {"to": "ann@example.com", "subject": "Hello", "text": "Dear Ann"}.'


@dataclass(frozen=True, slots=True)
class Draft:
    people: dict[str, list[Person]]  # by field
    subject: str
    text: str
    attachments: list[Value]  # paths, and records that hold a file
    date: str  # only a mail that was received has one

    @property
    def recipients(self) -> list[str]:
        return [*dict.fromkeys(each.address for field in ("to", "cc", "bcc") for each in self.people[field])]

    @property
    def paths(self) -> list[str]:
        return [each for each in self.attachments if isinstance(each, str)]

    def message(self, locate: Callable[[str], Path], headers: dict[str, str], with_bcc: bool = True) -> bytes:
        """The message, with `headers` added. `locate` finds an attachment's file, or raises Problem."""
        charset = Charset("utf-8")
        charset.body_encoding = QP
        text = re.sub(r"\r\n?", "\n", self.text).encode("utf-8", "backslashreplace").decode()
        message: Message = MIMEText(text, "plain", charset)  # type: ignore[arg-type]
        if self.attachments:
            message = MIMEMultipart("mixed", "=_part", [message, *self._parts(locate)])  # no encoded part can hold =_
        for field, named in self.people.items():
            if named and (with_bcc or field != "bcc"):
                message[field.title().replace("_", "-")] = ", ".join(map(_spelt, named))
        message["Subject"] = self.subject if _is_plain(self.subject) else _encoded(self.subject)
        for name, value in headers.items():
            message[name] = value
        return message.as_bytes(policy=message.policy.clone(linesep="\r\n"))

    def _parts(self, locate: Callable[[str], Path]) -> list[Message]:
        parts, names, room = list[Message](), Names(), limits.MAIL_BYTES
        for each in self.attachments:
            if isinstance(each, dict):
                data, kind = decoded(attached(each) or ""), str(each.get("mime_type"))
                name = str(each.get("name") or each.get("uri") or "")
            else:
                data, kind, name = disk.read_bytes(locate(str(each)), limits.MAIL_BYTES), "", str(each)
            if (room := room - len(data)) < 0:
                title = f"The attachments of one mail may have {limits.MAIL_BYTES / 1e6:g} MB in all."
                raise Problem(title, "Send them in several mails.")
            name, kind = names.add(name, kind), kind or type_for(name)
            parts.append(part := MIMEApplication(data))
            if re.fullmatch(r"(?!multipart|message)[a-z]+/[\w.+-]+", kind, re.ASCII):  # those may not be base64
                part.set_type(kind)
            part.add_header(
                "Content-Disposition", "attachment", filename=name if _is_plain(name) else ("utf-8", "", name)
            )
        return parts


def draft_of(mail: Value) -> Draft:
    """Raises Problem if it is not a mail's record."""
    given = fields_of(mail)
    if isinstance(text := given.get("text") or "", (list, dict)):
        hint = "Put it into words first. To send a table, save it as a file and give that under attachments."
        raise Problem(f"The text of a mail cannot be {values.describe(text)}.", hint)
    files = each if isinstance(each := given.get("attachments"), list) else [each] if each else []
    for file in (each for each in files if not (attached(each) is not None or (isinstance(each, str) and each))):
        hint = "Give the name of a file. To attach a table, %write it to a file first."
        raise Problem(f"A mail's attachment cannot be {values.describe(file)}.", hint)
    subject = one_line("" if (subject := given.get("subject")) is None else values.to_text(subject))
    named = {field: people(field, given.get(field)) for field in _PEOPLE}
    return Draft(named, subject, values.to_text(text), files, values.to_text(given.get("date") or ""))


def fields_of(mail: Value) -> dict[str, Value]:
    """A mail's fields under their usual names. Raises Problem for any other, which would be lost."""
    if not isinstance(mail, dict):
        raise Problem(f"{values.describe(mail).capitalize()} is not a mail.", _FORM)
    found: dict[str, Value] = {}
    for written, value in mail.items():
        name = _ALSO.get(name := re.sub(r"[ -]", "_", written.strip().lower()), name)
        if name not in _FIELDS:
            hint = f'Did you mean "{meant}"?' if (meant := nearest(name, _FIELDS)) else f"It has: {', '.join(_FIELDS)}."
            raise Problem(f'A mail has no field "{written}".', hint)
        if name in found:
            raise Problem(f'This mail has two fields for its "{name}".', "Keep one of them.")
        found[name] = value
    return found


def file_bytes(mail: Value, locate: Callable[[str], Path]) -> bytes:
    """An .eml file. Mail programs open it ready to send, unless it has a date, as one that was received does."""
    draft = draft_of(mail)
    if not draft.date:
        return draft.message(locate, {"X-Unsent": "1", "X-Uniform-Type-Identifier": "com.apple.mail-draft"})
    try:
        return draft.message(locate, {"Date": format_datetime(datetime.fromisoformat(draft.date))})
    except ValueError:
        return draft.message(locate, {"Date": one_line(draft.date.encode("ascii", "replace").decode())})


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text and all(len(word) < 70 for word in text.split())


def _encoded(text: str) -> str:
    return Header(text.encode("utf-8", "backslashreplace"), "utf-8").encode(maxlinelen=66).replace("\n", "")


def _spelt(person: Person) -> str:
    return formataddr(person) if _is_plain(person.name) else f"{_encoded(person.name)} <{person.address}>"
