"""The models of one run. Nothing heavy is imported or loaded until a model is called."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import anyio

from ss.host.config import Config, ModelConfig
from ss.lang.diagnostics import Fatal, nearest, shorten
from ss.lang.effects import AskModel
from ss.lang.opcodes import ChoiceShape
from ss.lang.values import Value
from ss.models.base import Model
from ss.models.custom_model import CustomModel, LocalModel

if TYPE_CHECKING:
    from ss.models.answers.learner import Ask, Learner
    from ss.models.embedded.engine import Engine
    from ss.models.remote.pacing import Pacer


_MANY_LABELS = 8  # fewer are more often a tone or a scale, which a sentence model judges badly


def _is_about_topics(effect: AskModel) -> bool:
    """Whether it picks one of many labels in words, for a text of some words."""
    options = effect.shape.options if isinstance(effect.shape, ChoiceShape) else ()
    in_words = all(isinstance(each, str) and not each.isdigit() for each in options)
    return len(options) >= _MANY_LABELS and in_words and bool(effect.pieces[1:]) and len(effect.item.split()) > 2


class Models:
    """Builds each configured model on first use, and caches it."""

    def __init__(self, config: Config, notify: Callable[[str], None], custom: LocalModel | None = None) -> None:
        self._custom = None if custom is None else CustomModel(custom)
        self._config = config
        self._notify = notify
        self.keyless: set[ModelConfig] = set()  # those whose key Trust has held back
        self._models: dict[ModelConfig, Model] = {}
        # Settings that differ only in, say, temperature still share one loaded model, or one server's rate limit.
        self._engines: dict[tuple[str, int], Engine] = {}
        self._learner: Learner | None = None
        self._pacers: dict[str, Pacer] = {}

    def decoder(self) -> Model:
        """The model that reads loose lines."""
        return self._custom or self.get(self._config.decoder)

    def inference(self, name: str | None = None) -> Model:
        """The model that answers an infer: the default one, or that of a [models.NAME] table."""
        if name is None:
            return self._custom or self.get(self._config.inference)
        named = self._config.models
        if name not in named:
            guess = f'Did you mean "{meant}"? ' if (meant := nearest(name, named)) else ""
            known = f"The configured models are: {', '.join(named)}. " if named else ""
            hint = f"{guess}{known}To add it, write a [models.{shorten(name)}] table in config.toml."
            raise Fatal(f'No model is configured under the name "{shorten(name)}".', hint)
        return self.get(named[name])

    async def answer(self, effect: AskModel, answer: "Ask", trial: "Ask", on_workers: bool = False) -> Value:
        """Answer an infer, with the sentence model where that helps. `answer` and `trial` reach its own model."""
        settings = self._config.models.get(effect.model or "", self._config.inference)
        is_embedded = not (settings.base_url or on_workers or (self._custom and effect.model is None))
        if effect.examples is None and not (is_embedded and _is_about_topics(effect)):
            return await answer(effect)
        from ss.models.answers.learner import Asking, Learner

        self._learner = self._learner or Learner(self._notify)
        return await self._learner.answer(effect, Asking(answer, trial, is_embedded))

    async def make_ready(self) -> None:
        """If the default model is an embedded one, download and load it now."""
        self.inference()
        if not (settings := self._config.inference).base_url:
            await self._engines[settings.model, settings.window].start()

    def get(self, settings: ModelConfig, **changes: Any) -> Model:
        """The model for these configured settings, with any changes. Only this drops a key that is held back."""
        if settings in self.keyless:
            changes["api_key"] = ""
        if changes:
            settings = settings.but(**changes)
        if (model := self._models.get(settings)) is None:
            model = self._models[settings] = self._build(settings)
        return model

    def _build(self, settings: ModelConfig) -> Model:
        if settings.base_url:
            from ss.models.remote.model import RemoteModel
            from ss.models.remote.pacing import Pacer

            return RemoteModel(settings, self._notify, self._pacers.setdefault(settings.base_url, Pacer()))
        from ss.models.embedded.engine import Engine
        from ss.models.embedded.model import EmbeddedModel

        engine = self._engines.setdefault((settings.model, settings.window), Engine(settings, self._notify))
        return EmbeddedModel(settings, self._notify, engine)

    async def aclose(self) -> None:
        if self._learner:
            self._learner.close()
        while self._models:  # a run that used none need not load anyio's backend
            with anyio.CancelScope(shield=True):
                await self._models.popitem()[1].aclose()
