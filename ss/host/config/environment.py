"""What comes from environment variables: Strusky's folders, and ${NAME} in a text."""

import os
import re
from pathlib import Path

from ss.lang.diagnostics import Problem

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def _folder(variable: str, kind: str) -> Path:
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser()
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("strusky", appauthor=False))


def data_home() -> Path:
    return _folder("STRUSKY_HOME", "data")


def cache_home() -> Path:
    return _folder("STRUSKY_CACHE", "cache")


def user_config() -> Path:
    return _folder("STRUSKY_CONFIG_HOME", "config") / "config.toml"


def expand_variables(text: str, where: str) -> str:
    """Replace each ${NAME} with that environment variable. Raises Problem, naming `where`, if one is not set."""

    def value(match: re.Match[str]) -> str:
        if (found := os.environ.get(name := match[1])) is None:
            hint = f"Set it before running: `export {name}=...`, or in PowerShell `$env:{name} = '...'`."
            raise Problem(f"{where} uses the environment variable {name}, which is not set.", hint)
        return found

    return VARIABLE.sub(value, text) if "${" in text else text
