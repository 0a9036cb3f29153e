"""The servers that a folder names, in its config.toml or its programs' imports, described for the user."""

import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from ss.host.config import DEFAULT_MODEL, Config, ModelConfig, mail
from ss.host.config.inputs import variables_in
from ss.host.config.sites import variables_of
from ss.host.secrets import Secrets, names_a_secret
from ss.lang.diagnostics import harmless
from ss.lang.masking import HIDDEN, mask
from ss.runtime.trust.agreements import subject

if TYPE_CHECKING:
    from ss.mcp.client.sources import Launch


Kind = Literal["model", "search", "site", "input", "tools", "mail"]
MODEL_HUB = "https://huggingface.co"
# Every command has these, whether or not it names them.
_ALWAYS_INHERITED = ("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER")


@dataclass(frozen=True, slots=True)
class Named:
    """One server or input, with the user's environment variables that it would be given."""

    kind: Kind
    subject: str  # of the user's answer. It changes if the folder, the server or the names of its variables do
    about: str
    address: str = field(repr=False)  # empty for a command or an input
    keys: dict[str, str] = field(repr=False)  # the variables, whatever they are called and whatever they hold
    model: ModelConfig | None = None  # if all its variables are in its api_key, so that it can do without them
    input: str = ""

    def __str__(self) -> str:
        given = f", with your {', '.join(self.keys)}" if self.keys else ""
        return harmless(mask(self.about) + given).replace("\n", " ")


def of_model(config: Config, model: ModelConfig, secrets: Secrets) -> list[Named]:
    """The server or download that a folder's config names for this model, if any."""
    if not config.from_folder or (not model.base_url and _is_default_or_local(model.model)):
        return []
    address = model.base_url or MODEL_HUB
    exposed = _sent_to(address, (name for setting, name in model.variables if setting != "api_key"))
    keys = _sent_to(address, (name for setting, name in model.variables if setting == "api_key")) | exposed
    about = f"the model server {address}" if model.base_url else f"the model {model.model}, from {address}"
    asked = subject(_folder(config), about, *keys)
    return [Named("model", asked, secrets.hide(about), address, keys, None if exposed else model)]


def _is_default_or_local(model: str) -> bool:
    if model == DEFAULT_MODEL:
        return True
    from ss.models.embedded.weights import place_of

    return (place := place_of(model)) == Path(model) or os.path.isfile(place)


def of_search(config: Config, secrets: Secrets) -> list[Named]:
    if not (config.from_folder and (address := config.web.searxng_url)):
        return []
    keys, about = _sent_to(address, config.web.variables), f"the search server {address}"
    return [Named("search", subject(_folder(config), about, *keys), secrets.hide(about), address, keys)]


def of_sites(config: Config) -> list[Named]:
    """The sites that a folder's config gives headers to. A variable counts whether or not it is set yet."""
    found = []
    for origin, headers in config.sites.items() if config.from_folder else ():
        about = f"the site {origin}"
        asked = subject(_folder(config), about, repr(headers))
        found.append(Named("site", asked, about, origin, variables_of(headers)))
    return found


def of_mail(config: Config, protocol: mail.Protocol) -> list[Named]:
    if not (config.from_folder and (address := mail_address(config, protocol))):
        return []
    keys, about = mail.variables_of(config.mail), f"the mail server {getattr(config.mail, protocol)}"
    return [Named("mail", subject(_folder(config), about, address, *keys), about, address, keys)]


def mail_address(config: Config, protocol: mail.Protocol) -> str:
    return f"{protocol}://{server[0]}:{server[1]}" if (server := mail.server_of(config.mail, protocol)) else ""


def of_inputs(config: Config) -> list[Named]:
    """The inputs in a folder's config that hold a variable, since a program can send its inputs anywhere."""
    found = []
    for name, written in config.inputs.items() if config.from_folder else ():
        if keys := variables_in(written):
            about = f"the input ${name}"
            found.append(Named("input", subject(_folder(config), about, repr(written)), about, "", keys, input=name))
    return found


def of_models(config: Config, secrets: Secrets) -> list[Named]:
    return [each for model in config.all_models for each in of_model(config, model, secrets)]


def of_launch(launch: "Launch", base: Path) -> Named:
    """An imported tool server, described with its variables unexpanded, since they may hold keys."""
    from ss.mcp.client.sources import hide_logins

    written = launch.written
    if launch.url:
        keys = _sent_to(launch.url, launch.variables)
        about = f"the tool server {str(written['url']).partition('?')[0]}"
    else:
        keys = {name: value for name, value in launch.variables.items() if name not in _ALWAYS_INHERITED}
        words = [*map(str, [written["command"], *(written.get("args") or [])])]
        for at, (flag, word) in enumerate(pairwise(words[1:]), 2):  # as in --password hunter2
            words[at] = HIDDEN if flag.startswith("-") and names_a_secret(flag) and "${" not in word else word
        about = f"the command `{shlex.join(words)}`" + (f" (it sets {', '.join(launch.env)})" if launch.env else "")
    return Named("tools", subject(os.path.realpath(base), repr(written)), hide_logins(about), launch.url, keys)


def origin(address: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(address)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"
    return address


def _sent_to(address: str, names: Iterable[str]) -> dict[str, str]:
    """These variables with their values, apart from one that is this server's own address."""
    values = {name: os.environ.get(name, "").strip() for name in names}
    return {name: value for name, value in values.items() if origin(value) != origin(address)}


def _folder(config: Config) -> str:
    return os.path.dirname(os.path.abspath(config.path or ""))
