"""The secrets that a config brings, and the record of those that a session holds back."""

import os
from dataclasses import dataclass, field

from ss.host.config import inputs, mail, sites
from ss.host.config.environment import VARIABLE
from ss.host.config.settings import Config
from ss.host.secrets import Secrets, with_texts


@dataclass(frozen=True, slots=True)
class Withheld:
    """What one session may not fill in from the user's variables, because they have not trusted the folder."""

    sites: set[str] = field(default_factory=set)  # by origin
    inputs: set[str] = field(default_factory=set)


def secrets_of(config: Config) -> Secrets:
    """The keys and passwords that this config and the environment supply."""
    secrets, written = Secrets(), dict(config.inputs)
    secrets.add_among(os.environ)
    secrets.add_among(with_texts(written, lambda text: "" if VARIABLE.fullmatch(text) else text))
    keys = (("api_key", model.api_key) for model in config.all_models)
    tokens = (each for headers in config.sites.values() for each in sites.secrets_in(headers))
    for name, secret in (*inputs.secrets_in(written), *keys, *tokens, ("password", mail.password_of(config.mail))):
        secrets.add(name, secret)
    return secrets
