"""Finding and checking config.toml. Every run imports this, so heavy imports wait until a file is found."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ss.diagnostics import Diagnostic, Problem, Refused, Span, nearest
from ss.disk import read_text

VERSION = 1
DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"

_TEXTS = ("model", "base_url", "api_key")
# setting: (lowest, highest, whole numbers only)
_NUMBERS = {
    "timeout": (0.01, 86_400, False),
    "start_timeout": (0.01, 86_400, False),
    "call_timeout": (0.01, 86_400, False),
    "retries": (0, 20, True),
    "max_tokens": (1, 10_000_000, True),
    "temperature": (0, 2, False),
    "context": (256, 1_000_000, True),
}
_MCP = ("start_timeout", "call_timeout", "read_only")
_MODEL = tuple(key for key in (*_TEXTS, *_NUMBERS) if key not in _MCP)
_PLACEHOLDER = r"(sk-)?(your|my|insert|paste)[-_ ](\w+[-_ ])?(api[-_ ]?)?key([-_ ]here)?|<.*>|(sk-)?(\.\.\.|…|x{3,})"


@dataclass(frozen=True, slots=True)
class ModelConfig:
    model: str = DEFAULT_MODEL
    base_url: str | None = None  # None: the embedded model
    api_key: str = field(default="", repr=False)
    timeout: float = 300
    retries: int = 4
    max_tokens: int | None = None
    temperature: float | None = None
    context: int = 8192  # of the embedded model; a server sets its own


@dataclass(frozen=True, slots=True)
class WebConfig:
    searxng_url: str | None = None


@dataclass(frozen=True, slots=True)
class McpConfig:
    start_timeout: float = 120  # a first start downloads the server
    call_timeout: float = 300
    read_only: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Config:
    decoder: ModelConfig = ModelConfig()
    inference: ModelConfig = ModelConfig()
    models: dict[str, ModelConfig] = field(default_factory=dict)
    web: WebConfig = WebConfig()
    mcp: McpConfig = McpConfig()
    path: Path | None = None
    inputs: dict[str, Any] = field(default_factory=dict, repr=False)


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

    return re.sub(r"\$\{([A-Za-z_]\w*)\}", value, text) if "${" in text else text


def load_config(path: Path | None, program: Path | None) -> Config:
    if path is None:
        places = [Path("config.toml"), *([program.parent / "config.toml"] if program else []), user_config()]
        if (path := next(filter(os.path.isfile, places), None)) is None:
            return Config()
    try:
        text = read_text(path, 1_000_000)
    except Problem as problem:
        raise Refused(problem.diagnostics) from None
    return parse_config(text, path)


def parse_config(text: str, path: Path) -> Config:
    import tomllib

    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        reason = re.sub(r" \(at .*", "", str(error))
        hint = 'Write each setting once, as name = "value", with straight quotes. Use / in paths, not \\.'
        span = Span(str(path), int(line[1]) if line else text.rstrip().count("\n") + 1)
        raise Refused([Diagnostic(f"This is not valid TOML: {reason}.", hint, span)]) from None
    reader = _Reader(path, text)
    config = reader.config(data)
    if reader.found:
        raise Refused(reader.found)
    return config


class _Reader:
    """Checks the settings and collects every mistake. It never quotes a value or a line: either may hold a key."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        self.found: list[Diagnostic] = []

    def report(self, table: str, key: str, title: str, hint: str) -> None:
        current, place = "", 0
        for number, line in enumerate(self.lines, 1):
            if header := re.match(r"\s*\[([^]]*)\]", line):
                current = re.sub(r"[\s\"']", "", header[1])
                if current == f"{table}.{key}".strip(".") or (current == table and not place):
                    place = number
            elif current == table and re.match(rf"\s*[\"']?{re.escape(key)}[\"']?\s*=", line):
                place = number
        self.found.append(Diagnostic(title, hint, Span(str(self.path), place)))

    def table(self, name: str, value: Any, known: tuple[str, ...] | None) -> dict[str, Any]:
        if not isinstance(value, dict):
            parent, _, key = name.rpartition(".")
            header = "models.fast" if parent or name == "models" else name
            self.report(parent, key, f"{name} must be a table.", f"Write [{header}] on a line above its settings.")
            return {}
        if known is None:
            return value
        for key in value:
            if key not in known:
                hint = f'Did you mean "{meant}"?' if (meant := nearest(key, known)) else f"Use: {', '.join(known)}."
                if not name and key in (*_MODEL, *_MCP):
                    hint = f"Put the line [{'mcp' if key in _MCP else 'llm'}] above it."
                self.report(name, key, f'There is no setting "{key}"{f" in [{name}]" if name else ""}.', hint)
        return {key: item for key, item in value.items() if key in known}

    def config(self, data: dict[str, Any]) -> Config:
        if type(version := data.get("version", VERSION)) is not int or version != VERSION:
            if type(version) is int and version > VERSION:
                title = f"This file is version {version}, from a newer Strusky; this one reads version {VERSION}."
                self.report("", "version", title, "Upgrade Strusky, or write a new file with `strusky init`.")
            else:
                self.report("", "version", "This is not a version of config.toml.", f"Write version = {VERSION}.")
            return Config()
        data = self.table("", data, ("version", "llm", "decoder", "inference", "models", "web", "mcp", "inputs"))
        base = self.model("llm", data.get("llm", {}), ModelConfig())
        named = self.table("models", data.get("models", {}), None)
        web = self.table("web", data.get("web", {}), ("searxng_url",))
        mcp = self.table("mcp", data.get("mcp", {}), _MCP)
        return Config(
            decoder=self.model("decoder", data.get("decoder", {}), base),
            inference=self.model("inference", data.get("inference", {}), base),
            models={name: self.model(f"models.{name}", table, base) for name, table in named.items()},
            web=WebConfig(self.setting("web", "searxng_url", web.get("searxng_url", "")) or None),
            mcp=McpConfig(**{key: self.setting("mcp", key, value) for key, value in mcp.items()}),
            path=self.path,
            inputs=_dates_as_text(self.table("inputs", data.get("inputs", {}), None)),
        )

    def setting(self, table: str, key: str, value: Any) -> Any:
        try:
            return _checked(key, value, f"{key} in [{table}]")
        except Problem as problem:
            self.report(table, key, problem.diagnostic.title, problem.diagnostic.hint)
            return None

    def model(self, name: str, table: Any, base: ModelConfig) -> ModelConfig:
        given = self.table(name, table, _MODEL)
        given = {key: self.setting(name, key, value) for key, value in given.items()}
        if not given or self.found:  # what follows would only repeat those mistakes in other words
            return base
        model = given.get("model", "")
        embedded = model == "embedded"
        url = given["base_url"] = given.get("base_url", None if embedded else base.base_url) or None
        if url != base.base_url:
            given.setdefault("api_key", "")  # a key goes only to the server that it was written for
        if url and (embedded or not (model or base.base_url)):
            hint = "Name a model that the server has. For the embedded model, remove base_url."
            self.report(name, "model", f"[{name}] has a base_url, but not the name of a model there.", hint)
        elif not url:
            model = given["model"] = DEFAULT_MODEL if embedded else model or (DEFAULT_MODEL if base.base_url else "")
            if model.lower().endswith(".gguf") and not model.startswith("hf:"):
                given["model"] = os.path.abspath(self.path.parent / os.path.expanduser(model))
            elif not model:
                del given["model"]
            if given.get("api_key") or (model and not re.fullmatch(r"(?i)[\w.-]+/[\w.-]+|.*\.gguf", model)):
                hint = (
                    'Add the server\'s address, as in base_url = "https://api.openai.com/v1". To run a model on this\n'
                    'computer, leave out api_key and set model to "embedded", a Hugging Face name or a .gguf file.'
                )
                self.report(name, "model", f"[{name}] does not say which server has this model.", hint)
        return replace(base, **given)


def _dates_as_text(value: Any) -> Any:
    """TOML has dates, and a register holds them as text."""
    if isinstance(value, dict):
        return {key: _dates_as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_dates_as_text, value)]
    return value.isoformat() if hasattr(value, "isoformat") else value


def _checked(key: str, value: Any, where: str) -> Any:
    if key in _NUMBERS:
        low, high, whole = _NUMBERS[key]
        if type(value) not in ((int,) if whole else (int, float)) or not low <= value <= high:
            kind = "a whole number" if whole else "a number"
            raise Problem(f"{where} must be {kind} from {low:,} to {high:,}.", "Write it without quotes.")
        return value
    if key == "read_only":
        if not isinstance(value, list) or not all(isinstance(each, str) and "." in each for each in value):
            raise Problem(f"{where} must be a list of tools.", 'Write it as: read_only = ["git.git_log", "time.*"]')
        return tuple(value)
    if not isinstance(value, str):
        raise Problem(f"{where} must be text.", f'Put it in quotes: {key} = "...".')
    value = expand_variables(value, where).strip()
    if key == "model" and not value:
        raise Problem(f"{where} is empty.", 'Name a model, or write model = "embedded".')
    if key == "api_key":
        hint = 'Put your own key there, or write "${OPENAI_API_KEY}" to use that variable. Local servers take "".'
        if re.fullmatch(_PLACEHOLDER, value, re.IGNORECASE):
            raise Problem(f"{where} is still the template's placeholder.", hint)
        if re.fullmatch(r"\$[A-Z_]+", value):
            raise Problem(f"{where} looks like an environment variable without its braces.", hint)
        if not re.fullmatch(r"[!-~]*", value):
            raise Problem(f"{where} holds a space or a character that no key has.", "Copy the key again.")
    if key.endswith("_url") and value:
        return _address(value, where)
    return value


def _address(url: str, where: str) -> str:
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url:
        raise Problem(f"{where} is not a web address.", 'Write it in full, as in "http://localhost:11434/v1".')
    if where.startswith("base_url") and (parts.username or parts.password or parts.query):
        raise Problem(f"{where} holds a password or a ?query.", "Give the plain address, and the key as api_key.")
    return url.rstrip("/").removesuffix("/chat/completions")
