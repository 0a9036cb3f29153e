"""The user's settings: finding config.toml, validating it, and the folders where Strusky keeps its files.

    settings.py     the frozen pydantic models: the settings that exist, and their defaults
    fields.py       the values that each setting takes, and the message for any other
    environment.py  the data, cache and config folders, and ${NAME} in a text
    files.py        finds the file and parses its TOML
    inputs.py       [inputs]: the variables in its texts, and the secrets that they bring
    pasted.py       names the cause when a fence or an unseen character was pasted in
    sites.py        [sites]: an origin's normal form, its headers, and the secrets in them
    mail.py         [mail]: the account, with its variables filled in
    keys.py         all the secrets of a config, and the record of those that a session holds back
    reader.py       validates the tables, gives each mistake its line, and applies [llm] to the other models

Invariants:
- A Config never changes. What a session learns, such as which keys to hold back, is kept in its own `Withheld`.
- A message never quotes a value or a line of the file, because either may hold a key.
- An api_key is inherited only by a model on the same server.
- A site's headers and the inputs are kept as written. Their variables need to be set only when they are used.
"""

from ss.host.config.environment import cache_home, data_home, expand_variables, user_config
from ss.host.config.files import load_config, parse_config
from ss.host.config.keys import Withheld, secrets_of
from ss.host.config.settings import DEFAULT_MODEL, VERSION, Config, McpConfig, ModelConfig, WebConfig

__all__ = [
    "DEFAULT_MODEL",
    "VERSION",
    "Config",
    "McpConfig",
    "ModelConfig",
    "WebConfig",
    "Withheld",
    "cache_home",
    "data_home",
    "expand_variables",
    "load_config",
    "parse_config",
    "secrets_of",
    "user_config",
]
