"""Real mail servers on loopback, with certificates of their own: aiosmtpd for SMTP, and Dovecot for IMAP."""

import contextlib
import email
import email.policy
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

ADDRESS, PASSWORD = "office@example.com", "correct-horse-9"
AUTHORITY = trustme.CA()
CERTIFICATE = AUTHORITY.issue_cert("127.0.0.1")


def trust(folder, monkeypatch):
    AUTHORITY.cert_pem.write_to_path(file := folder.parent / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)


def set_up(folder, **settings):
    """Write the user's own config.toml, or one in another folder."""
    settings = {"address": ADDRESS, "password": "${MAIL_PASSWORD}", **settings}
    folder.mkdir(exist_ok=True)
    lines = (f"{name} = {value!r}" for name, value in settings.items())
    (folder / "config.toml").write_text("\n".join(["[mail]", *lines]))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as bound:
        return bound.getsockname()[1]


class SmtpServer:
    """`tls` is "starttls", "at once" or None. `on_data` may give another reply, or drop the connection."""

    def __init__(self, tls="starttls", password=PASSWORD):
        self.mails, self.recipients, self.logins, self.on_data, self.password = [], [], [], None, password
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        CERTIFICATE.configure_cert(context)
        how = {"starttls": {"tls_context": context}, "at once": {"ssl_context": context}, None: {}}[tls]
        self._controller = Controller(
            self, "127.0.0.1", free_port(), authenticator=self._check, auth_require_tls=tls == "starttls", **how
        )
        self.place = f"127.0.0.1:{self._controller.port}"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    def _check(self, server, session, envelope, mechanism, login):
        self.logins.append(login.password.decode())
        is_right = login.password.decode() == self.password
        return AuthResult(success=is_right, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients.append(envelope.rcpt_tos)
        return (self.on_data and await self.on_data(server, envelope)) or "250 OK"


_DOVECOT = """
base_dir = {home}/run
state_dir = {home}/run
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{home}/certificate.pem
ssl_key = <{home}/certificate.pem
auth_mechanisms = plain login
auth_failure_delay = 0
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
first_valid_gid = 0
mail_location = maildir:{home}/mail/%u
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={home}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls}
  }}
  inet_listener imaps {{
    port = {tls}
  }}
}}
"""


class Dovecot:
    """Any user signs in with PASSWORD, and has a mailbox of their own."""

    def __init__(self, program):
        self._program, self.home = program, Path(tempfile.mkdtemp(prefix="imap-"))
        self.port, self.starttls_port = free_port(), free_port()
        import grp  # Windows has neither
        import pwd

        user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")  # it refuses to be root
        CERTIFICATE.private_key_and_cert_chain_pem.write_to_path(self.home / "certificate.pem")
        os.chown(self.home, user.pw_uid, user.pw_gid)
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name, "password": PASSWORD}
        text = _DOVECOT.format(home=self.home, tls=self.port, starttls=self.starttls_port, **names)
        (self.home / "dovecot.conf").write_text(text)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.home, ignore_errors=True)

    def start(self):
        self._process = subprocess.Popen([self._program, "-F", "-c", self.home / "dovecot.conf"])
        while True:
            with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
                return
            assert self._process.poll() is None, "Dovecot did not start."
            time.sleep(0.02)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def client(self, user):
        context = ssl.create_default_context()
        AUTHORITY.configure_trust(context)
        client = IMAPClient("127.0.0.1", self.port, ssl_context=context)
        client.login(user, PASSWORD)
        return client


def letter(subject, text="Hello", headers=""):
    return f"From: Ann <ann@example.com>\r\nTo: {ADDRESS}\r\n{headers}Subject: {subject}\r\n\r\n{text}\r\n".encode()
