"""Pick the way of choosing that suits a model."""

from collections.abc import Callable

from ss.decoder.asking import Asking
from ss.decoder.ranking import Ranking
from ss.decoder.reader import Reader
from ss.models.base import Model, Reply
from ss.models.embedded import EmbeddedModel


def reader_for(model: Model, jobs: int | None, on_reply: Callable[[Reply], None]) -> Reader:
    return Reader(Ranking(model) if isinstance(model, EmbeddedModel) else Asking(model, jobs or model.jobs, on_reply))
