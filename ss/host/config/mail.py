"""[mail]: the account that sends and reads mail.

Its texts are kept as they were written. Their variables are read when mail is used, so an unset one stops no other
program.
"""

import os
import re
from typing import Literal, NamedTuple

from ss.host.config.environment import VARIABLE, expand_variables
from ss.host.config.settings import MailConfig
from ss.lang.diagnostics import Fatal, Problem

Protocol = Literal["smtp", "imap"]

_USUAL_PORTS = {"smtp": 587, "imap": 993}
_SERVER = re.compile(r"(?:(?:smtp|imap)s?://)?([\w.-]+|\[[0-9a-fA-F:.]+\])(?::([0-9]{1,5}))?/?")
_HOW = """Add these lines to config.toml, with your own account's details (see `strusky help mail`):
[mail]
address = "office@example.com"
smtp = "smtp.example.com:587"
imap = "imap.example.com"
password = "${MAIL_PASSWORD}\""""


class Account(NamedTuple):
    """What it takes to sign in to one server."""

    host: str
    port: int
    user: str
    password: str
    address: str

    def __repr__(self) -> str:
        return f"{self.user} at {self.host}:{self.port}"


def account(mail: MailConfig, protocol: Protocol) -> Account:
    """Raises Fatal if the config lacks something that this server needs."""

    def filled(name: str) -> str:
        try:
            return expand_variables(getattr(mail, name), f"{name} under [mail] in config.toml").strip()
        except Problem as problem:
            raise Fatal(problem.diagnostic.title, problem.diagnostic.hint) from None

    if missing := [name for name in ("address", protocol) if not filled(name)]:
        raise Fatal(f"Mail is not set up: config.toml has no {' or '.join(missing)} under [mail].", _HOW)
    if not (server := server_of(mail, protocol)):
        hint = f'Write its name and port, as in {protocol} = "mail.example.com:{_USUAL_PORTS[protocol]}".'
        raise Fatal(f"{protocol} under [mail] in config.toml is not the name of a server.", hint)
    address = filled("address")
    return Account(*server, filled("user") or address.rpartition("<")[2].rstrip(">"), filled("password"), address)


def server_of(mail: MailConfig, protocol: Protocol) -> tuple[str, int] | None:
    if not (found := _SERVER.fullmatch(_as_set(getattr(mail, protocol)))):
        return None
    port = int(found[2] or _USUAL_PORTS[protocol])
    return (found[1].strip("[]").lower(), port) if 0 < port < 65_536 else None


def variables_of(mail: MailConfig) -> dict[str, str]:
    """The environment variables that it names, each with its value, or "" if it is not set."""
    texts = " ".join(each for each in mail.__dict__.values() if isinstance(each, str))
    return {name: os.environ.get(name, "").strip() for name in VARIABLE.findall(texts)}


def password_of(mail: MailConfig) -> str:
    return _as_set(mail.password)


def _as_set(text: str) -> str:
    return VARIABLE.sub(lambda found: os.environ.get(found[1], ""), text).strip()
