"""Chooses the reader for a model."""

from collections.abc import Callable

from ss.decoder.reader import Reader
from ss.decoder.server_reader import ServerReader
from ss.decoder.small_model.reader import EmbeddedReader
from ss.decoder.small_model.writer import EmbeddedWriter
from ss.decoder.translate.prompt import instructions
from ss.lang.effects import Signature
from ss.models.base import Model, Reply
from ss.models.embedded.model import EmbeddedModel


def reader_for(
    model: Model, tools: list[Signature], jobs: int | None, on_reply: Callable[[Reply], None], context: int
) -> Reader:
    """`tools` are the standard ones, and `context` is the most tokens that a server takes."""
    if isinstance(model, EmbeddedModel):
        return EmbeddedReader(EmbeddedWriter(model, instructions(tools)))
    return ServerReader(model, tools, jobs, on_reply, context)
