"""A Python caller's own language model."""

from typing import Any, Protocol

from ss.lang.diagnostics import Fatal, Problem, StruskyError
from ss.models.base import ChatRequest, Reply, Unusable
from ss.models.reasoning import without_reasoning


class LocalModel(Protocol):
    """What answers `infer` and reads loose lines, in place of the configured model."""

    @property
    def name(self) -> str:
        """For messages and the journal. Answers are reused only under the same name."""

    async def complete(
        self, messages: list[dict[str, str]], schema: dict[str, Any] | None, max_tokens: int | None
    ) -> str:
        """The reply to a chat. `schema` is the JSON that is wanted, if any; Strusky checks the reply against it."""


class CustomModel:
    """Adapts a LocalModel to the Model protocol."""

    jobs = 1  # nothing says that it can take two calls at once

    def __init__(self, model: LocalModel) -> None:
        self._model = model
        self.name = model.name

    async def complete(self, request: ChatRequest) -> Reply:
        hint = "Check its method: async def complete(self, messages, schema, max_tokens) -> str"
        try:
            text = await self._model.complete([*map(dict, request.messages)], request.schema, request.max_tokens)
        except StruskyError:
            raise
        except Exception as error:
            raise Problem(f"The model {self.name} failed: {type(error).__name__}: {error}", hint) from error
        if not isinstance(text, str):
            raise Fatal(f"The model {self.name} gave {type(text).__name__}, not text.", hint)
        if not (answer := without_reasoning(text, request)).strip():
            gave = "its reasoning, but no answer" if text.strip() else "an empty answer"
            raise Unusable(f"The model {self.name} gave {gave}.", "Reword the prompt, or raise max_tokens.", Reply(""))
        return Reply(answer)

    async def aclose(self) -> None:
        """Do nothing: the caller owns the model."""
