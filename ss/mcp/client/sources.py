"""What an import's source means: a command to start, or an address to reach."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ss.host import disk
from ss.host.config import expand_variables
from ss.host.secrets import is_secret
from ss.lang import limits
from ss.lang.diagnostics import Problem, nearest, shorten
from ss.lang.masking import HIDDEN, mask
from ss.lang.opcodes import Import
from ss.lang.syntax import printer
from ss.lang.syntax.servers import OWN_NAME, default_alias, entry_source, split_source
from ss.lang.webhooks import secrets_of_address, tokens_in
from ss.mcp.client import oauth_settings
from ss.mcp.client.oauth_settings import OAuthSettings, read_oauth

_TEXT = r'("(?:\\.|[^"\\])*")'
_EXAMPLE = 'Write it as: {"time": {"command": "uvx", "args": ["mcp-server-time"]}}'
_OURS = ("command", "args", "env", "cwd", "url", "headers", "type", "disabled", "enabled", "envFile")
_SYNONYMS = {"environment": "env", "arguments": "args", "serverUrl": "url", "httpUrl": "url"}
# Lists of tools, and whether those that they name are the ones to be used.
_TOOL_LISTS = {"disabledTools": False, "excludeTools": False, "includeTools": True}
# Other clients write these for their own screens, approvals and timers.
_THEIRS = (
    "name", "title", "description", "comment", "note", "notes", "id", "icon", "version", "gallery", "source", "dev",
    "autoApprove", "alwaysAllow", "trust", "timeout", "transport", "transportType", "isActive", "watchPaths",
)  # fmt: skip


@dataclass(slots=True, repr=False)
class Launch:
    """How to start or reach one server, with its variables expanded. It holds secrets, so its repr shows no field."""

    command: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    cwd: Path | None = None
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    secrets: set[str] = field(default_factory=set)
    unset: list[str] = field(default_factory=list)  # variables that it must not get
    unfollowed: list[str] = field(default_factory=list)  # settings that mean nothing here
    written: dict[str, Any] = field(default_factory=dict)  # its entry, with no variable expanded
    variables: dict[str, str] = field(default_factory=dict)  # those that it takes from the environment
    oauth: OAuthSettings = field(default_factory=OAuthSettings)
    tokens: set[str] = field(default_factory=set)  # those of a sign-in, as they are sent
    login_words: list[str] = field(default_factory=list)  # what names it to `strusky login`

    @property
    def signs_in(self) -> bool:
        """Whether it is reached with a sign-in, should it ask for one. One with a login of its own never is."""
        own_login = "authorization" in map(str.lower, self.headers) or "@" in urlsplit(self.url).netloc
        return bool(self.url) and not own_login and self.written.get("oauth") is not False

    @property
    def login_command(self) -> str:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join(["strusky", "login", *self.login_words])

    def known_keys(self) -> list[tuple[str, str]]:
        """Its keys and passwords, each with the name of its setting or variable."""
        settings = [*self.variables.items(), *self.env.items(), *self.headers.items()]
        logins = [
            (name, value.rpartition(" ")[2]) for name, value in self.headers.items() if name.lower() == "authorization"
        ]
        # Whatever it is called, a variable that goes into a header, a path or a query may hold a key.
        sent = " ".join([*self.headers.values(), *secrets_of_address(self.url), self.oauth.client_secret])
        unnamed = [(name, value) for name, value in self.variables.items() if value in sent and tokens_in(value)]
        return [(name, value) for name, value in settings if is_secret(name, value)] + logins + unnamed

    def offers(self, tool: str) -> bool:
        """Whether its entry leaves this tool switched on."""
        return all((tool in self.written[key]) == on for key, on in _TOOL_LISTS.items() if key in self.written)

    def hide(self, text: str) -> str:
        """Mask this server's secrets, and anything like a key, in a text. A very short value is no key, and stays."""
        text = self.hide_tokens(text)
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, HIDDEN) if len(secret) >= 4 else text
        return hide_logins(text)

    def hide_tokens(self, text: str) -> str:
        """Mask a sign-in's tokens, which not even a result may hold: it is journaled."""
        for token in sorted(self.tokens, key=len, reverse=True):
            text = text.replace(token, HIDDEN) if len(token) >= 8 else text
        return text


def hide_logins(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s@]+:[^/\s@]+@", "********@", mask(text))


def entry_of(source: str, alias: str, base: Path) -> tuple[Path, str] | None:
    """The JSON file that an import names and the server's name in it, or None if it names no file."""
    name, file = split_source(source)
    if "://" in file:
        return None
    return Path(os.path.normpath(base / os.path.expanduser(file))), alias if name is None else name


def resolve(source: str, alias: str, base: Path) -> Launch:
    """Turn an import's source into a Launch. `base` is the importing file's folder."""
    if found := entry_of(source, alias, base):
        path, name = found
        launch = _launch(_entry(path, name, split_source(source)[1]), f'"{name}" in {path.name}', path.parent)
        launch.login_words = [str(path), name]
        return launch
    scheme, _, rest = source.partition("://")
    if (scheme := scheme.lower()) in ("http", "https"):
        launch = _launch({"url": source}, "This import", base)
        launch.login_words = [hide_logins(source)]
        return launch
    package, _, flags = rest.partition("?")
    if scheme not in ("uvx", "npx") or not package or unquote(package).startswith("-"):
        raise Problem("This import does not name a package.", "Write it as uvx://mcp-server-time or npx://PACKAGE.")
    args = [*(["-y"] if scheme == "npx" else []), unquote(package), *map(unquote, filter(None, flags.split("&")))]
    return _launch({"command": scheme, "args": args}, "This import", base)


def servers_in(path: Path) -> dict[str, Any]:
    """Read the server entries of a JSON config by name, in any of the layouts that MCP clients use."""
    text = disk.read_text(path, limits.SOURCE_BYTES)
    # VS Code allows comments and trailing commas. Line breaks stay, so that an error's line is right.
    for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[}\]])"):
        text = re.sub(f"{_TEXT}|{extra}", lambda found: found[1] or "\n" * found[0].count("\n"), text, flags=re.S)
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise Problem(f"{path} is not valid JSON, on its line {error.lineno}: {error.msg}.", _EXAMPLE) from None
    except (RecursionError, ValueError):
        raise Problem(f"{path} is too deeply nested, or has a huge number.", _EXAMPLE) from None
    if not isinstance(data, dict):
        raise Problem(f"{path} does not list servers by name.", _EXAMPLE)
    editor = data["mcp"] if isinstance(data.get("mcp"), dict) else {}  # in VS Code's settings.json
    places = (data.get("mcpServers"), data.get("servers"), data.get("mcp.servers"), editor.get("servers"))
    groups = [each for each in places if isinstance(each, dict)] or [data]
    return {name: entry for group in groups for name, entry in group.items()}


def _entry(path: Path, name: str, written: str) -> Any:
    if name not in (servers := servers_in(path)):
        meant = nearest(name, servers) or next((each for each in servers if name.lower() in each.lower()), None)
        guess = f"Did you mean `{_import_line(meant, written)}`? " if meant else ""
        raise Problem(f'{path} has no server called "{name}".', f"{guess}It has: {', '.join(servers) or 'none'}.")
    return servers[name]


def _import_line(name: str, file: str) -> str:
    if re.fullmatch(OWN_NAME, name):
        return printer.line(Import(name=name, source=file))
    return printer.line(Import(name=default_alias(name) or "server", source=entry_source(name, file)))


def _unfollowed(entry: dict[str, Any], where: str) -> list[str]:
    """The settings of an entry that Strusky ignores.

    Clients keep adding settings, so only one that looks like a typo for one of ours is refused.
    """
    # "oauth" is not among ours, or another client's "auth" would count as a typo.
    known = (*_OURS, *_SYNONYMS, *_THEIRS, *_TOOL_LISTS, "oauth")
    strange = [key for key in entry if key not in known and not key.startswith(("_", "$", "/", "#", "x-"))]
    for key in strange:
        meant = nearest(key, (each for each in known if abs(len(each) - len(key)) <= 2)) or ""
        if (meant := _SYNONYMS.get(meant, meant)) in (*_OURS, *_TOOL_LISTS):
            raise Problem(
                f'{where} has a setting "{shorten(key)}" that Strusky does not know.', f'Did you mean "{meant}"?'
            )
    return strange + [key for key in entry if _SYNONYMS.get(key) in entry]


def _launch(given: Any, where: str, folder: Path) -> Launch:
    given = given if isinstance(given, dict) else {}
    launch = Launch(unfollowed=_unfollowed(given, where))
    entry = launch.written = {_SYNONYMS[key]: value for key, value in given.items() if key in _SYNONYMS} | given
    if bool(entry.get("command")) == bool(entry.get("url")):
        raise Problem(f'{where} needs either a "command" or a "url".', _EXAMPLE)
    if "sse" in (entry.get("type"), entry.get("transport"), entry.get("transportType")):
        hint = 'Use its streamable HTTP address, which often ends in /mcp, with "type": "http".'
        raise Problem(f"{where} uses the older SSE transport, which Strusky does not speak.", hint)
    for key, off in (("disabled", True), ("enabled", False)):
        if entry.get(key) is off:
            raise Problem(f"{where} is switched off.", f'Remove its "{key}" setting.')
    for key in _TOOL_LISTS:
        if not isinstance(entry.get(key, []), list):
            raise Problem(f'"{key}" of {where} must be a list.', f'Write it as: "{key}": ["delete_file"]')
    if "envFile" in entry:
        raise Problem(f'{where} has an "envFile", which Strusky does not read.', 'Use "env": {"KEY": "${KEY}"}')
    here = Path(os.path.abspath(folder))
    workspace = here.parent if here.name in (".vscode", ".cursor") else here
    places = {
        "workspaceFolder": str(workspace),
        "workspaceRoot": str(workspace),
        "workspaceFolderBasename": workspace.name,
        "userHome": os.path.expanduser("~"),
        "pathSeparator": os.sep,
        "/": os.sep,
    }

    def variable(found: re.Match[str]) -> str:
        name, has_default, default = found[1].removeprefix("env:").partition(":-")
        if name in places:
            return places[name]
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            hint = "Put the value in an environment variable, and write its name as ${NAME}."
            raise Problem(f"{where} uses ${{{name}}}, which only an editor can fill in.", hint)
        if has_default and not os.environ.get(name):
            launch.variables[name] = ""  # the user is told of it, since it may be set one day
            return default
        launch.variables[name] = (value := expand_variables(f"${{{name}}}", where)).strip()
        launch.secrets.add(value.strip())
        return value

    def text(value: object, key: str) -> str:
        if not isinstance(value, (str, int, float)) or "\0" in str(value):
            raise Problem(f'{where} has something other than text in "{key}".', _EXAMPLE)
        return re.sub(r"\$\{([^{}]+)\}", variable, value) if isinstance(value, str) else json.dumps(value)

    def table(key: str) -> dict[str, str]:
        if not isinstance(given := entry.get(key) or {}, dict):
            raise Problem(f'"{key}" of {where} must be a record.', f'Write it as: "{key}": {{"NAME": "value"}}')
        found = {name: text(value, key) for name, value in given.items() if value is not None}
        launch.secrets.update(value.strip() for value in found.values())
        return found

    if not isinstance(args := entry.get("args") or [], list):
        raise Problem(f'"args" of {where} must be a list.', _EXAMPLE)
    launch.command, launch.url = (text(entry.get(key) or "", key) for key in ("command", "url"))
    launch.args, launch.env = [text(each, "args") for each in args], table("env")
    launch.unset = [name for name, value in (entry.get("env") or {}).items() if value is None]
    launch.headers = {name: value.strip() for name, value in table("headers").items()}
    launch.secrets.update(value.partition(" ")[2] for value in launch.headers.values())  # the token after "Bearer"
    launch.cwd = folder / os.path.expanduser(text(entry["cwd"], "cwd")) if entry.get("cwd") else None
    if not all(re.fullmatch(r"[ -~]*", name + value) for name, value in launch.headers.items()):
        raise Problem(f"A header of {where} holds a line break or a character that no key has.", "Copy it again.")
    if entry.get("url"):
        _check_address(launch, where)
    if launch.signs_in and isinstance(oauth := entry.get("oauth"), dict):
        launch.oauth = read_oauth(oauth, where, text)
        launch.secrets.add(launch.oauth.client_secret)
        launch.unfollowed += [f"oauth.{key}" for key in oauth if key not in oauth_settings.KEYS]
    elif entry.get("oauth"):
        launch.unfollowed.append("oauth")
    return launch


def _check_address(launch: Launch, where: str) -> None:
    try:
        parts = urlsplit(launch.url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise Problem(f"{where} does not have a web address.", "Write it in full, as in https://example.com/mcp")
    launch.secrets.update(secrets_of_address(launch.url))
    launch.secrets.update([parts.password or "", *(pair.partition("=")[2] for pair in parts.query.split("&"))])
