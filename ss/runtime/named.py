"""The servers that a folder names, in its config.toml or its programs' imports, as a person is told of them."""

import os
import shlex
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from ss.config import DEFAULT_MODEL, Config, ModelConfig
from ss.config.sites import variables_of
from ss.diagnostics import harmless
from ss.masking import HIDDEN, mask
from ss.runtime.agreements import subject
from ss.secrets import Secrets, is_secret, names_a_secret

if TYPE_CHECKING:
    from ss.tools.mcp.sources import Launch


@dataclass(frozen=True, slots=True)
class Named:
    """One server, with the user's keys that it would be given."""

    subject: str  # of the user's answer. It changes if the folder, the server or the names of its keys do
    about: str
    address: str = field(repr=False)  # empty for a command
    keys: dict[str, str] = field(repr=False)  # by the names of their variables
    model: ModelConfig | None = None  # if all its keys are its api_key, so that it can do without them
    is_site: bool = False  # under [sites], so a run can go on until it asks for that address

    def __str__(self) -> str:
        given = f", with your {', '.join(self.keys)}" if self.keys else ""
        return harmless(mask(self.about) + given).replace("\n", " ")


def of_model(config: Config, model: ModelConfig, secrets: Secrets) -> list[Named]:
    """Nothing, unless the folder's config sends for this model from somewhere."""
    if not config.from_folder or (not model.base_url and _is_at_hand(model.model)):
        return []
    values = _variables(config)
    address = model.base_url or "https://huggingface.co"
    exposed = _secrets_in(f"{address} {model.model}", values)
    keys = {name: value for name, value in values.items() if value and value in model.api_key} | exposed
    if address in (value.rstrip("/") for value in values.values()):  # the user's own variable names the server
        keys = {}
    about = secrets.hide(
        f"the model server {address}" if model.base_url else f"the model {model.model}, from {address}"
    )
    return [Named(subject(_folder(config), about, *keys), about, address, keys, None if exposed else model)]


def _is_at_hand(model: str) -> bool:
    if model == DEFAULT_MODEL:
        return True
    from ss.models.weights import place_of

    return (place := place_of(model)) == Path(model) or os.path.isfile(place)


def of_search(config: Config, secrets: Secrets) -> list[Named]:
    if not (config.from_folder and (address := config.web.searxng_url)):
        return []
    keys = _secrets_in(address, _variables(config))
    about = secrets.hide(f"the search server {address}")
    return [Named(subject(_folder(config), about, *keys), about, address, keys)]


def of_sites(config: Config) -> list[Named]:
    """Every variable in a header counts as a key, whatever it is called and whether or not it is set yet."""
    found = []
    for origin, headers in config.sites.items() if config.from_folder else ():
        about = f"the site {origin}"
        asked = subject(_folder(config), about, repr(headers))
        found.append(Named(asked, about, origin, variables_of(headers), is_site=True))
    return found


def of_models(config: Config, secrets: Secrets) -> list[Named]:
    return [each for model in config.all_models for each in of_model(config, model, secrets)]


def of_launch(launch: "Launch", base: Path) -> Named:
    """It is described as it was written, since a variable may hold a key."""
    from ss.tools.mcp.sources import hide_logins

    written = launch.written
    keys = {name: value for name, value in launch.variables.items() if value and launch.is_key(name, value)}
    if launch.url:
        about = f"the tool server {str(written['url']).partition('?')[0]}"
    else:
        words = [*map(str, [written["command"], *(written.get("args") or [])])]
        for at, (flag, word) in enumerate(pairwise(words[1:]), 2):  # as in --password hunter2
            words[at] = HIDDEN if flag.startswith("-") and names_a_secret(flag) and "${" not in word else word
        about = f"the command `{shlex.join(words)}`" + (f" (it sets {', '.join(launch.env)})" if launch.env else "")
    return Named(subject(os.path.realpath(base), repr(written)), hide_logins(about), launch.url, keys)


def _variables(config: Config) -> dict[str, str]:
    return {name: os.environ.get(name, "").strip() for name in config.variables}


def _folder(config: Config) -> str:
    return os.path.dirname(os.path.abspath(config.path or ""))


def _secrets_in(text: str, values: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if value and value in text and is_secret(name, value)}
