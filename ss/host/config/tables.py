"""A pydantic schema for each table of config.toml. To add a setting, add a field here and one in settings.py.

A setting's default is in settings.py. The fields' order is the order in which a hint lists them. They are core schemas
because importing BaseModel would add half to the time of a short run.
"""

import re
from collections.abc import Callable
from math import ceil
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as schema
from pydantic_core.core_schema import ValidationInfo, ValidatorFunctionWrapHandler

from ss.host.config.environment import expand_variables
from ss.host.config.sites import EXAMPLE, check_headers
from ss.lang.diagnostics import Problem

_PLACEHOLDER = r"(sk-)?(your|my|insert|paste)[-_ ](\w+[-_ ])?(api[-_ ]?)?key([-_ ]here)?|<.*>|(sk-)?(\.\.\.|…|x{3,})"


class BadValue(ValueError):
    """Why a setting's value is refused, and the fix. It is a ValueError so that pydantic collects it."""

    def __init__(self, title: str, hint: str) -> None:
        super().__init__(title)
        self.title, self.hint = title, hint


def _where(info: ValidationInfo) -> str:
    """The setting as a message names it. The validation context is the table's name."""
    return f"{info.field_name} in [{info.context}]"


def _must_be(kind: CoreSchema, wanted: str, hint: str) -> CoreSchema:
    """Replace pydantic's own errors for a value with one message. `{key}` in the hint is the setting's name."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise BadValue(f"{_where(info)} must be {wanted}.", hint.format(key=info.field_name)) from None

    return schema.with_info_wrap_validator_function(validate, kind)


def _between(low: float, high: int, whole: bool = True) -> CoreSchema:
    kinds: list[Any] = [schema.int_schema(ge=ceil(low), le=high)]  # first, or the file's 60 would turn into 60.0
    kinds += [] if whole else [schema.float_schema(ge=low, le=high)]
    wanted = f"a {'whole ' * whole}number from {low:,} to {high:,}"
    return _must_be(schema.union_schema(kinds), wanted, "Write it without quotes.")


def _then(kind: CoreSchema, check: Callable[[Any, ValidationInfo], object]) -> CoreSchema:
    return schema.with_info_after_validator_function(check, kind)


def _expanded(text: str, info: ValidationInfo) -> str:
    try:
        return expand_variables(text, _where(info)).strip()
    except Problem as problem:
        raise BadValue(problem.diagnostic.title, problem.diagnostic.hint) from None


def _model_name(name: str, info: ValidationInfo) -> str:
    if not name:
        raise BadValue(f"{_where(info)} is empty.", 'Name a model, or write model = "embedded".')
    return name


def _api_key(key: str, info: ValidationInfo) -> str:
    hint = 'Put your own key there, or write "${OPENAI_API_KEY}" to use that variable. Local servers take "".'
    if re.fullmatch(_PLACEHOLDER, key, re.IGNORECASE):
        raise BadValue(f"{_where(info)} is still the template's placeholder.", hint)
    if re.fullmatch(r"\$[A-Z_]+", key):
        raise BadValue(f"{_where(info)} looks like an environment variable without its braces.", hint)
    if not re.fullmatch(r"[!-~]*", key):
        raise BadValue(f"{_where(info)} holds a space or a character that no key has.", "Copy the key again.")
    return key


def _address(url: str, info: ValidationInfo) -> str:
    if not url:
        return url
    where = _where(info)
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url:
        raise BadValue(f"{where} is not a web address.", 'Write it in full, as in "http://localhost:11434/v1".')
    asks = {name for name, _ in parse_qsl(parts.query, keep_blank_values=True)} - {"api-version"}  # Azure's
    if info.field_name == "base_url" and (parts.username or parts.password or asks):
        hint = (
            "Give the plain address, and the key as api_key. "
            "For Azure, use https://RESOURCE.openai.azure.com/openai/v1, with the deployment's name as model."
        )
        raise BadValue(f"{where} holds a password or a ?query.", hint)
    return url.rstrip("/").removesuffix("/chat/completions")


def _headers(headers: Any, info: ValidationInfo) -> Any:
    if not isinstance(headers, dict):
        raise BadValue(f"{_where(info)} must be names with their values.", f"Write it as: {EXAMPLE}")
    try:
        check_headers(headers, _where(info))
    except Problem as problem:
        raise BadValue(problem.diagnostic.title, problem.diagnostic.hint) from None
    return headers


def _tuple_of(kind: CoreSchema) -> CoreSchema:
    return schema.tuple_schema([kind], variadic_item_index=0, strict=False)  # TOML gives a list


class Table:
    """The settings that a table may have. With none listed, the user chooses the names."""

    def __init__(self, **settings: CoreSchema) -> None:
        self.names = list(settings)
        fields = {name: schema.typed_dict_field(kind, required=False) for name, kind in settings.items()}
        extra: schema.ExtraBehavior = "forbid" if settings else "allow"
        self._schema = schema.typed_dict_schema(fields, extra_behavior=extra, config={"strict": True})

    def validate(self, data: object, name: str) -> dict[str, Any]:
        """The settings that `data` sets. Raises ValidationError."""
        valid: dict[str, Any] = SchemaValidator(self._schema).validate_python(data, context=name)
        return valid


_ANY = schema.any_schema()
_SECONDS = _between(0.01, 86_400, whole=False)
_TEXT = _then(_must_be(schema.str_schema(), "text", 'Put it in quotes: {key} = "...".'), _expanded)
_ADDRESS = _then(_TEXT, _address)
_TOOL_NAMES = _must_be(
    _tuple_of(schema.str_schema(pattern=r"\.")), "a list of tools", 'Write it as: read_only = ["git.git_log", "time.*"]'
)

# reader.py validates the value of each of these names separately.
TOP_LEVEL = Table(
    **dict.fromkeys(["version", "llm", "decoder", "inference", "models", "web", "mcp", "inputs", "sites"], _ANY)
)
MODEL = Table(  # [llm], [decoder], [inference] and each [models.NAME]
    model=_then(_TEXT, _model_name),
    base_url=_ADDRESS,
    api_key=_then(_TEXT, _api_key),
    timeout=_SECONDS,
    retries=_between(0, 20),
    max_tokens=_between(1, 10_000_000),
    temperature=_between(0, 2, whole=False),
    context=_between(256, 1_000_000),
)
WEB = Table(searxng_url=_ADDRESS)
MCP = Table(start_timeout=_SECONDS, call_timeout=_SECONDS, read_only=_TOOL_NAMES)
SITE = Table(headers=_then(_ANY, _headers))  # each [sites."ORIGIN"]
OPEN = Table()  # [models], [sites] and [inputs]
