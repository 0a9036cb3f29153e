"""The settings of a run, as frozen pydantic models. `Config()` is what a run without a config.toml uses.

To add a setting, add a field to its table's model. A hint lists a table's settings in the order of its fields.
"""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from ss.host.config.fields import (
    DERIVED,
    READ_ONLY,
    Address,
    ApiKey,
    ModelName,
    Seconds,
    Text,
    ToolNames,
    between,
    must_be,
)

VERSION = 1
DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"


class Table(BaseModel):
    """The base of the config and of each table in it."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True, hide_input_in_errors=True)

    @classmethod
    def names(cls) -> list[str]:
        """The settings that a file may give."""
        return [name for name, field in cls.model_fields.items() if not field.exclude]

    def but(self, **changes: object) -> Self:
        """A validated copy with these fields changed."""
        return self.model_validate(self.__dict__ | changes)


class Price(Table):
    """Money for a million tokens."""

    input: int | float = Field(ge=0, le=1e9)
    output: int | float = Field(ge=0, le=1e9)


class ModelConfig(Table):
    """[llm], [decoder], [inference] and each [models.NAME]. Equality leaves out `variables`."""

    model: ModelName = DEFAULT_MODEL
    base_url: Address = None  # None: the embedded model
    api_key: ApiKey = Field(default="", repr=False)
    timeout: Seconds = 300
    retries: Annotated[int, between(0, 20)] = 4
    max_tokens: Annotated[int | None, between(1, 10_000_000)] = None
    temperature: Annotated[int | float | None, between(0, 2, "number")] = None
    context: Annotated[int | None, between(256, 1_000_000)] = None
    price: Annotated[Price | None, must_be("two sums", "Write it as: price = {{ input = 2.5, output = 10 }}")] = None
    # Each setting that names an environment variable, with that variable's name.
    variables: Annotated[tuple[tuple[str, str], ...], DERIVED] = Field(default=(), exclude=True)

    @property
    def window(self) -> int:
        """The context, in tokens. A server is taken to have no more than Ollama does at its defaults."""
        return self.context or (4096 if self.base_url else 8192)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModelConfig) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.names())


class WebConfig(Table):
    searxng_url: Address = None
    variables: Annotated[tuple[str, ...], DERIVED] = Field(default=(), exclude=True)  # those that the address names


class McpConfig(Table):
    start_timeout: Seconds = 120  # a first start downloads the server
    call_timeout: Seconds = 300
    read_only: ToolNames = ()


class MailConfig(Table):
    """As written: see mail.py."""

    address: Text = ""
    smtp: Text = ""
    imap: Text = ""
    password: Text = Field(default="", repr=False)
    user: Text = ""  # if it is not the address
    limit: Annotated[int, between(1, 100_000)] = 500  # of the mails that one run sends


def _empty() -> Mapping[str, Any]:
    return MappingProxyType({})


class Config(Table):
    decoder: ModelConfig = Field(default_factory=ModelConfig)
    inference: ModelConfig = Field(default_factory=ModelConfig)
    models: Annotated[Mapping[str, ModelConfig], READ_ONLY] = Field(default_factory=_empty)
    web: WebConfig = Field(default_factory=WebConfig)
    mcp: McpConfig = Field(default_factory=McpConfig)
    mail: MailConfig = Field(default_factory=MailConfig)
    path: Path | None = None
    inputs: Annotated[Mapping[str, Any], READ_ONLY] = Field(default_factory=_empty, repr=False)  # as written
    from_folder: bool = False  # it was found beside the work, so someone else may have written it
    # By origin: its headers, as written.
    sites: Annotated[Mapping[str, dict[str, str]], READ_ONLY] = Field(default_factory=_empty, repr=False)
    http_sites: tuple[str, ...] = ()  # the origins whose secrets may be sent unencrypted

    @property
    def all_models(self) -> list[ModelConfig]:
        return [self.decoder, self.inference, *self.models.values()]
