"""What model calls cost: their count, their tokens and, with a price in the config, their money."""

from dataclasses import dataclass

from ss.host.config import Config, ModelConfig
from ss.lang import opcodes as op
from ss.lang.diagnostics import counted
from ss.lang.effects import AskModel
from ss.lang.syntax import printer
from ss.models.base import Reply

_TOKEN, _INSTRUCTION = 4, 100  # characters: of a token, and of the words that ask for a shape
_FREE_TEXT, _PART = 200, 10  # tokens: of an answer with no shape, and of each part of a shape


def settings_for(config: Config, model: str | None) -> ModelConfig:
    """The settings of the model that answers an infer with this `model=`."""
    return config.models.get(model or "", config.inference)


def cost_of(settings: ModelConfig, prompt_tokens: float, completion_tokens: float) -> float:
    price = settings.price
    return (prompt_tokens * price.input + completion_tokens * price.output) / 1e6 if price else 0


def estimate(config: Config, effect: AskModel) -> float:
    """Roughly what an infer will cost. The length of an answer in free text is a guess."""
    if not (settings := settings_for(config, effect.model)).price:
        return 0
    shown = sum(len(text) + len(answer) for text, answer in effect.examples.pairs[:12]) if effect.examples else 0
    form = len(printer.shape(effect.shape)) + _INSTRUCTION if effect.shape else 0
    parts = [each for each in op.walk(effect.shape) if not isinstance(each, op.RecordShape)]
    answer = sum(_PART * (5 if isinstance(each, op.ListShape) else 1) for each in parts) or _FREE_TEXT
    most = effect.max_tokens or settings.max_tokens or answer
    return cost_of(settings, (len(effect.prompt) + shown + form) / _TOKEN, min(answer, most))


def amount(money: float) -> str:
    """Money in the config's own currency, with enough digits to show a small sum."""
    return (
        f"{money:,.2f}"
        if money >= 0.1 or not money
        else f"{money:.6f}".rstrip("0")
        if money >= 1e-6
        else "under 0.000001"
    )


def in_words(calls: int, tokens: int, money: float) -> str:
    return f"{counted(calls, 'model call')}, {counted(tokens, 'token')}" + (f", cost {amount(money)}" if money else "")


@dataclass(slots=True)
class Usage:
    """A running count."""

    calls: int = 0
    tokens: int = 0
    money: float = 0

    def count(self, reply: Reply, settings: ModelConfig | None = None) -> float:
        """Gives what this reply cost."""
        money = cost_of(settings, reply.prompt_tokens, reply.completion_tokens) if settings else 0
        self.calls += 1
        self.tokens += reply.prompt_tokens + reply.completion_tokens
        self.money += money
        return money

    def __str__(self) -> str:
        return in_words(self.calls, self.tokens, self.money)
