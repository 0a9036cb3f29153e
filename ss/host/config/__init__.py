"""The user's settings: finding config.toml, validating it, and the folders where Strusky keeps its files.

    settings.py     the frozen dataclasses that the rest of Strusky reads
    environment.py  the data, cache and config folders, and ${NAME} in a text
    files.py        finds the file and parses its TOML
    inputs.py       [inputs]: the variables in its texts, and the secrets that they bring
    pasted.py       names the cause when a fence or an unseen character was pasted in
    sites.py        [sites]: an origin's normal form, its headers, and the secrets in them
    tables.py       a pydantic schema for each table: the settings that exist, and the values that they take
    reader.py       validates the tables, gives each mistake its line, and applies [llm] to the other models

Invariants:
- Every run imports this package, so tables.py and reader.py are imported only once a file is found.
- A message never quotes a value or a line of the file, because either may hold a key.
- An api_key is inherited only by a model on the same server.
- A site's headers and the inputs are kept as written. Their variables need to be set only when they are used.
"""

from ss.host.config.environment import cache_home, data_home, expand_variables, secrets_of, user_config
from ss.host.config.files import load_config, parse_config
from ss.host.config.settings import DEFAULT_MODEL, VERSION, Config, McpConfig, ModelConfig, WebConfig

__all__ = [
    "DEFAULT_MODEL",
    "VERSION",
    "Config",
    "McpConfig",
    "ModelConfig",
    "WebConfig",
    "cache_home",
    "data_home",
    "expand_variables",
    "load_config",
    "parse_config",
    "secrets_of",
    "user_config",
]
