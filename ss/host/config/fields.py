"""The types of the settings: what each accepts, and the message for a value that it refuses.

When a file is read, the validation context is the table's name. Variables are filled in and texts are checked only
then, so copying a setting never fills them in twice.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from types import MappingProxyType
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, ValidationError, ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from ss.host.config.environment import expand_variables
from ss.lang.diagnostics import Problem

_PLACEHOLDER = r"(sk-)?(your|my|insert|paste)[-_ ](\w+[-_ ])?(api[-_ ]?)?key([-_ ]here)?|<.*>|(sk-)?(\.\.\.|…|x{3,})"


class BadValue(ValueError):
    """Why a setting's value is refused, and the fix. It is a ValueError so that pydantic collects it."""

    def __init__(self, title: str, hint: str) -> None:
        super().__init__(title)
        self.title, self.hint = title, hint


def _where(info: ValidationInfo) -> str:
    """The setting as a message names it."""
    return f"{info.field_name} in [{info.context}]" if info.context else str(info.field_name)


def must_be(wanted: str, hint: str) -> WrapValidator:
    """Replace pydantic's own errors for a value with one message. `{key}` in the hint is the setting's name."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise BadValue(f"{_where(info)} must be {wanted}.", hint.format(key=info.field_name)) from None

    return WrapValidator(validate)


def in_a_file(check: Callable[[Any, str], object]) -> AfterValidator:
    """Pass a file's value, and the setting's name, through `check`, which raises Problem to refuse it."""

    def validate(value: Any, info: ValidationInfo) -> object:
        try:
            return check(value, _where(info)) if info.context else value
        except Problem as problem:
            raise BadValue(problem.diagnostic.title, problem.diagnostic.hint) from None

    return AfterValidator(validate)


def between(low: float, high: int, kind: str = "whole number") -> WrapValidator:
    """A number in this range, with one message for any other value."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        with suppress(ValidationError):
            if (number := handler(value)) is None or low <= number <= high:
                return number
        raise BadValue(f"{_where(info)} must be a {kind} from {low:,} to {high:,}.", "Write it without quotes.")

    return WrapValidator(validate)


def _model_name(name: str, where: str) -> str:
    if not name:
        raise Problem(f"{where} is empty.", 'Name a model, or write model = "embedded".')
    return name


def _api_key(key: str, where: str) -> str:
    hint = 'Put your own key there, or write "${OPENAI_API_KEY}" to use that variable. Local servers take "".'
    if re.fullmatch(_PLACEHOLDER, key, re.IGNORECASE):
        raise Problem(f"{where} is still the template's placeholder.", hint)
    if re.fullmatch(r"\$[A-Z_]+", key):
        raise Problem(f"{where} looks like an environment variable without its braces.", hint)
    if not re.fullmatch(r"[!-~]*", key):
        raise Problem(f"{where} holds a space or a character that no key has.", "Copy the key again.")
    return key


def _address(url: str, where: str) -> str:
    if not url:
        return url
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url:
        raise Problem(f"{where} is not a web address.", 'Write it in full, as in "http://localhost:11434/v1".')
    asks = {name for name, _ in parse_qsl(parts.query, keep_blank_values=True)} - {"api-version"}  # Azure's
    if where.startswith("base_url") and (parts.username or parts.password or asks):
        hint = (
            "Give the plain address, and the key as api_key. "
            "For Azure, use https://RESOURCE.openai.azure.com/openai/v1, with the deployment's name as model."
        )
        raise Problem(f"{where} holds a password or a ?query.", hint)
    return url.rstrip("/").removesuffix("/chat/completions")


def _not_a_setting(value: object, where: str) -> None:
    raise Problem(f"{where} is worked out by Strusky.", "Leave it out.")


READ_ONLY = AfterValidator(MappingProxyType)
DERIVED = in_a_file(_not_a_setting)  # with Field(exclude=True), for a field that a file may not set
_TEXT = must_be("text", 'Put it in quotes: {key} = "...".')
_EXPANDED = in_a_file(lambda text, where: expand_variables(text, where).strip())

Text = Annotated[str, _TEXT]
ModelName = Annotated[str, _TEXT, _EXPANDED, in_a_file(_model_name)]
ApiKey = Annotated[str, _TEXT, _EXPANDED, in_a_file(_api_key)]
Address = Annotated[str | None, _TEXT, _EXPANDED, in_a_file(_address)]
Seconds = Annotated[int | float, between(0.01, 86_400, "number")]  # with float alone, the file's 60 would be 60.0
ToolNames = Annotated[
    tuple[Annotated[str, Field(pattern=re.compile(r"\."), strict=True)], ...],
    Field(strict=False),  # TOML gives a list
    must_be("a list of tools", 'Write it as: read_only = ["git.git_log", "time.*"]'),
]
