"""The settings of a run, with their defaults. `Config()` is what a run without a config.toml uses."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

VERSION = 1
DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"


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
    # Each setting that names an environment variable, with that variable's name.
    variables: tuple[tuple[str, str], ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class WebConfig:
    searxng_url: str | None = None
    variables: tuple[str, ...] = ()  # those of the environment that the address names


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
    inputs: dict[str, Any] = field(default_factory=dict, repr=False)  # as written
    from_folder: bool = False  # it was found beside the work, so someone else may have written it
    sites: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)  # by origin: its headers, as written
    withheld_sites: set[str] = field(default_factory=set, compare=False)  # a session adds those that it may not use
    withheld_inputs: set[str] = field(default_factory=set, compare=False)  # likewise

    @property
    def all_models(self) -> list[ModelConfig]:
        return [self.decoder, self.inference, *self.models.values()]
