"""Calls to a model server, made as a run makes them."""

import anyio

from ss.host.config import Config, ModelConfig
from ss.models.base import ChatRequest
from ss.models.pool import Models

KEY = "sk-test-0123456789"
HELLO = ChatRequest([{"role": "user", "content": "Hello"}])
SHAPED = ChatRequest(HELLO.messages, {"type": "object"})


def using(url, work, **settings):
    async def main():
        models = Models(
            Config(inference=ModelConfig(base_url=url, **{"model": "m", "api_key": KEY, **settings})), lambda _: None
        )
        try:
            return await work(models.inference(None))
        finally:
            await models.aclose()

    return anyio.run(main)


def call(url, *requests, **settings):
    async def work(model):
        return [(await model.complete(request)).text for request in requests or [HELLO]]

    return using(url, work, **settings)
