"""A pydantic model for each table of config.toml. To add a setting, add a field here and one in settings.py.

A setting that the file leaves out is None here; its default is in settings.py. The fields' order is the order in
which a hint lists them.
"""

import re
from typing import Annotated, Any, TypeAlias
from urllib.parse import parse_qsl, urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from ss.config.environment import expand_variables
from ss.config.sites import EXAMPLE, check_headers
from ss.diagnostics import Problem

_PLACEHOLDER = r"(sk-)?(your|my|insert|paste)[-_ ](\w+[-_ ])?(api[-_ ]?)?key([-_ ]here)?|<.*>|(sk-)?(\.\.\.|…|x{3,})"


class BadValue(ValueError):
    """Why a setting's value is refused, and the fix. It is a ValueError so that pydantic collects it."""

    def __init__(self, title: str, hint: str) -> None:
        super().__init__(title)
        self.title, self.hint = title, hint


def _where(info: ValidationInfo) -> str:
    """The setting as a message names it. The validation context is the table's name."""
    return f"{info.field_name} in [{info.context}]"


def _must_be(wanted: str, hint: str) -> WrapValidator:
    """Replace pydantic's own errors for a value with one message. `{key}` in the hint is the setting's name."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise BadValue(f"{_where(info)} must be {wanted}.", hint.format(key=info.field_name)) from None

    return WrapValidator(validate)


def _between(low: float, high: float, kind: str = "a whole number") -> tuple[object, ...]:
    return Field(ge=low, le=high), _must_be(f"{kind} from {low:,} to {high:,}", "Write it without quotes.")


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


Number: TypeAlias = int | float  # `float` alone would turn the file's 60 into 60.0
Seconds: TypeAlias = Annotated[Number, *_between(0.01, 86_400, "a number")]
Text: TypeAlias = Annotated[str, _must_be("text", 'Put it in quotes: {key} = "...".'), AfterValidator(_expanded)]
Address: TypeAlias = Annotated[Text, AfterValidator(_address)]
ToolNames: TypeAlias = Annotated[
    tuple[Annotated[str, Field(pattern=r"\.")], ...],
    Field(strict=False),  # TOML gives a list
    _must_be("a list of tools", 'Write it as: read_only = ["git.git_log", "time.*"]'),
]


class Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class TopLevel(Table):
    """The names at the top of the file. reader.py validates each one's value separately."""

    version: Any = None
    llm: Any = None
    decoder: Any = None
    inference: Any = None
    models: Any = None
    web: Any = None
    mcp: Any = None
    inputs: Any = None
    sites: Any = None


class ModelTable(Table):
    """[llm], [decoder], [inference] and each [models.NAME]."""

    model: Annotated[Text, AfterValidator(_model_name)] | None = None
    base_url: Address | None = None
    api_key: Annotated[Text, AfterValidator(_api_key)] | None = Field(None, repr=False)
    timeout: Seconds | None = None
    retries: Annotated[int, *_between(0, 20)] | None = None
    max_tokens: Annotated[int, *_between(1, 10_000_000)] | None = None
    temperature: Annotated[Number, *_between(0, 2, "a number")] | None = None
    context: Annotated[int, *_between(256, 1_000_000)] | None = None


class WebTable(Table):
    searxng_url: Address | None = None


class McpTable(Table):
    start_timeout: Seconds | None = None
    call_timeout: Seconds | None = None
    read_only: ToolNames | None = None


class SiteTable(Table):
    """Each [sites."ORIGIN"]."""

    headers: Annotated[Any, AfterValidator(_headers)] = Field(None, repr=False)


class OpenTable(Table):
    """[models], [sites] and [inputs], in which the user chooses the names."""

    model_config = ConfigDict(extra="allow")
