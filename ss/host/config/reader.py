"""Turns parsed TOML into a Config: validates each table, and fills in what the models inherit from [llm]."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationError

from ss.host.config.environment import VARIABLE
from ss.host.config.fields import BadValue, in_a_file
from ss.host.config.pasted import stray_in
from ss.host.config.settings import DEFAULT_MODEL, VERSION, Config, MailConfig, McpConfig, ModelConfig, Table, WebConfig
from ss.host.config.sites import EXAMPLE, bare_origin, checked_headers, checked_switch
from ss.lang.diagnostics import Diagnostic, Refused, Span, nearest

_TOP_LEVEL = ["version", "llm", "decoder", "inference", "models", "web", "mcp", "inputs", "sites", "mail"]
_SENT_AS_TYPED = ("model", "base_url", "api_key", "searxng_url")
_A_SITE = 'sites."https://hooks.example.com"'


def read_config(data: dict[str, Any], path: Path, text: str) -> Config:
    """`data` is `text` as tomllib parsed it. Raises Refused with the mistakes in it."""
    return _Reader(path, text).config(data)


class _Site(Table):
    """Each [sites."ORIGIN"]."""

    headers: Annotated[Any, in_a_file(checked_headers)] = None
    allow_http: Annotated[Any, in_a_file(checked_switch)] = False


@dataclass(slots=True)
class _Validated:
    """The outcome of validating one table."""

    given: dict[str, Any] = field(default_factory=dict)  # the settings that it sets; empty if it has a mistake
    bad_layout: list[Diagnostic] = field(default_factory=list)  # it is not a table, or has unknown names
    bad_values: list[Diagnostic] = field(default_factory=list)


class _Reader:
    """Reads one file, and collects its mistakes in `found`."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        self.found: list[Diagnostic] = []

    def config(self, data: dict[str, Any]) -> Config:
        self.check_version(data.get("version", VERSION))
        self.found += self.strays("", data) or [
            self.unknown("", key, _TOP_LEVEL) for key in data if key not in _TOP_LEVEL
        ]
        base = self.model("llm", data.get("llm", {}), ModelConfig())
        named = self.validate("models", data.get("models", {}))
        web = self.validate("web", data.get("web", {}), WebConfig)
        mcp = self.validate("mcp", data.get("mcp", {}), McpConfig)
        mail = self.validate("mail", data.get("mail", {}), MailConfig)
        inputs = self.validate("inputs", data.get("inputs", {}))
        self.found += named.bad_layout + web.bad_layout + mcp.bad_layout
        decoder = self.model("decoder", data.get("decoder", {}), base)
        inference = self.model("inference", data.get("inference", {}), base)
        models = {name: self.model(f"models.{name}", table, base) for name, table in named.given.items()}
        self.found += web.bad_values + mcp.bad_values + inputs.bad_layout + mail.bad_layout + mail.bad_values
        sites, http_sites = self.sites(data.get("sites", {}))
        if self.found:
            raise Refused(self.found)
        return Config(
            decoder=decoder,
            inference=inference,
            models=models,
            web=WebConfig(
                searxng_url=web.given.get("searxng_url") or None,
                variables=tuple(VARIABLE.findall(repr(data.get("web")))),
            ),
            mcp=McpConfig(**mcp.given),
            mail=MailConfig(**mail.given),
            path=self.path,
            sites=sites,
            http_sites=tuple(http_sites),
            inputs=_dates_as_text(inputs.given),
        )

    def check_version(self, version: object) -> None:
        """Refuse a file of another version at once, because its other settings may mean something else."""
        if type(version) is int and version == VERSION:
            return
        if type(version) is int and version > VERSION:
            title = f"This file is version {version}, from a newer Strusky; this one reads version {VERSION}."
            hint = "Upgrade Strusky, or write a new file with `strusky init`."
        else:
            title, hint = "This is not a version of config.toml.", f"Write version = {VERSION}."
        raise Refused([self.mistake("", "version", title, hint)])

    def validate(self, name: str, data: Any, table: type[Table] | None = None) -> _Validated:
        """Validate a table, and word pydantic's errors in the order of the file. Without a model, any name goes."""
        if not isinstance(data, dict):
            return _Validated(bad_layout=[self.not_a_table(name)])
        if table is None:
            return _Validated(data)
        if strays := self.strays(name, data):
            return _Validated(bad_layout=strays)
        try:
            valid = table.model_validate(data, context=name)
            return _Validated({key: getattr(valid, key) for key in data})
        except ValidationError as error:
            errors = {each["loc"][:1]: each for each in error.errors()}
        result = _Validated()
        for key in (key for key in data if (key,) in errors):
            if key in table.names():
                bad: BadValue = errors[key,]["ctx"]["error"]
                result.bad_values.append(self.mistake(name, key, bad.title, bad.hint))
            else:
                result.bad_layout.append(self.unknown(name, key, table.names()))
        return result

    def strays(self, name: str, data: dict[str, Any]) -> list[Diagnostic]:
        """A mistake for each name, address or key with a pasted character in it, which no server would know."""
        found = []
        for key in _SENT_AS_TYPED:
            value = data.get(key)
            if isinstance(value, str) and not value.lower().endswith(".gguf") and (stray := stray_in(value.strip())):
                found.append(self.mistake(name, key, f"The value of {key} has {stray[0]}.", stray[1]))
        return found

    def not_a_table(self, name: str) -> Diagnostic:
        parent, _, key = name.rpartition(".")
        header = "models.fast" if parent or name == "models" else _A_SITE if name == "sites" else name
        return self.mistake(parent, key, f"{name} must be a table.", f"Write [{header}] on a line above its settings.")

    def unknown(self, name: str, key: str, known: list[str]) -> Diagnostic:
        hint = f'Did you mean "{meant}"?' if (meant := nearest(key, known)) else f"Use: {', '.join(known)}."
        if not name and key in ModelConfig.names() + McpConfig.names():
            hint = f"Put the line [{'mcp' if key in McpConfig.names() else 'llm'}] above it."
        if name.startswith("sites.") and not meant:
            hint = f"A site has only headers, as in {EXAMPLE}, and allow_http."
        return self.mistake(name, key, f'There is no setting "{key}"{f" in [{name}]" if name else ""}.', hint)

    def mistake(self, table: str, key: str, title: str, hint: str) -> Diagnostic:
        """A diagnostic at the line of the key, or else of its table. tomllib keeps no line numbers."""
        current, place, table = "", 0, table.replace('"', "")
        for number, line in enumerate(self.lines, 1):
            if header := re.match(r'\s*\[((?:"[^"]*"|[^]"])*)\]', line):
                current = re.sub(r"[\s\"']", "", header[1])
                if current == f"{table}.{key}".strip(".") or (current == table and not place):
                    place = number
            elif current == table and re.match(rf"\s*[\"']?{re.escape(key)}[\"']?\s*=", line):
                place = number
        return Diagnostic(title, hint, Span(str(self.path), place))

    def sites(self, data: Any) -> tuple[dict[str, dict[str, str]], list[str]]:
        """The headers of each origin that has some, and the origins that have allow_http."""
        tables = self.validate("sites", data)
        self.found += tables.bad_layout
        sites, http_sites = dict[str, dict[str, str]](), list[str]()
        for key, table in tables.given.items():
            if not (origin := bare_origin(key)):  # not quoted, as a webhook's path is often its secret
                title = "A name under [sites] must be a site's bare address: http:// or https://, a host, and any port."
                hint = f"Write it in quotes, with no path, ?query, login or *, as in [{_A_SITE}]."
                self.found.append(self.mistake("sites", key, title, hint))
            elif origin in sites:
                self.found.append(self.mistake("sites", key, f"[sites] names {origin} twice.", "Keep one of them."))
            elif not isinstance(table, dict):
                hint = f'Write [sites."{origin}"] on a line, and under it: {EXAMPLE}'
                self.found.append(self.mistake("sites", key, f"{origin} under [sites] must be a table.", hint))
            else:
                site = self.validate(f'sites."{key}"', table, _Site)
                self.found += site.bad_layout + site.bad_values
                sites[origin] = site.given.get("headers", {})
                http_sites += [origin] if site.given.get("allow_http") else []
        return {origin: headers for origin, headers in sites.items() if headers}, http_sites

    def model(self, name: str, data: Any, base: ModelConfig) -> ModelConfig:
        """The model that a table describes. What the table leaves out comes from `base`."""
        table = self.validate(name, data, ModelConfig)
        self.found += table.bad_layout + table.bad_values
        given = table.given
        if not given or self.found:  # what follows would only repeat those mistakes in other words
            return base
        model = given.get("model", "")
        embedded = model == "embedded"
        url = given["base_url"] = given.get("base_url", None if embedded else base.base_url) or None
        if url != base.base_url:
            given.setdefault("api_key", "")  # a key goes only to the server that it was written for
        if url and (embedded or not (model or base.base_url)):
            hint = "Name a model that the server has. For the embedded model, remove base_url."
            title = f"[{name}] has a base_url, but not the name of a model there."
            self.found.append(self.mistake(name, "model", title, hint))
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
                title = f"[{name}] does not say which server has this model."
                self.found.append(self.mistake(name, "model", title, hint))
        if (url, given.get("model", base.model)) != (base.base_url, base.model):
            given.setdefault("price", None)  # a price is one model's
        made = base.but(**given)
        kept = [
            (key, each) for key, each in base.variables if key not in data and getattr(made, key) == getattr(base, key)
        ]
        named = [(key, each) for key, value in data.items() for each in VARIABLE.findall(str(value))]
        return made.but(variables=(*kept, *named))


def _dates_as_text(value: Any) -> Any:
    """The value with each TOML date or time as ISO text, which is how a program holds them."""
    if isinstance(value, dict):
        return {key: _dates_as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_dates_as_text, value)]
    return value.isoformat() if hasattr(value, "isoformat") else value
