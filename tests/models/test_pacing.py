"""Servers that queue, turn calls away or hang. The clock is simulated, so every time here is exact."""

import asyncio
import random
import selectors

import pytest
from support.model_server import completion

from ss.host.config import ModelConfig
from ss.lang.diagnostics import Fatal
from ss.models.base import ChatRequest
from ss.models.remote.faults import Fault
from ss.models.remote.model import RemoteModel
from ss.models.remote.pacing import Pacer

TIMEOUT = 100


class Skipping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every call waits for another"
        self.now += timeout
        return []


class Server:
    """Stands in for the connection. `work(number)` is a request's seconds, and `pick` chooses from the queue."""

    def __init__(self, slots, work, queue=1000, refusal=None, pick=lambda _: 0):
        self.free, self.work, self.queue, self.refusal, self.pick = slots, work, queue, refusal, pick
        self.waiting, self.held, self.refused, self.failed = [], [], 0, {}

    def open(self):
        pass

    async def send(self, body):
        await asyncio.sleep(0.001)
        if not self.free and len(self.waiting) >= self.queue:
            self.refused += 1
            return self.refusal
        self.held.append(len(self.waiting))
        if self.free:
            self.free -= 1
        else:
            self.waiting.append(turn := asyncio.Event())
            await turn.wait()
        await asyncio.sleep(self.work(int(body["messages"][0]["content"])))
        if self.waiting:
            self.waiting.pop(self.pick(len(self.waiting))).set()
        else:
            self.free += 1
        return completion("Hi")

    def run(self, calls, jobs=8):
        """Make the calls, with no retries, and return the seconds that they took."""
        clock, numbers = Skipping(), iter(range(calls))
        settings = ModelConfig(model="m", base_url="http://localhost:1", timeout=TIMEOUT, retries=0)
        model = RemoteModel(settings, lambda _: None, Pacer())
        model._connection = self

        async def job():
            for number in numbers:
                try:
                    await model.complete(ChatRequest([{"role": "user", "content": str(number)}]))
                except Fatal:
                    self.failed[number] = clock.now

        async def main():
            await asyncio.gather(*(job() for _ in range(jobs)))

        loop = asyncio.SelectorEventLoop(clock)
        loop.time = lambda: clock.now
        try:
            loop.run_until_complete(main())
        finally:
            loop.close()
        return clock.now


@pytest.mark.parametrize("slots", [1, 2, 4])
@pytest.mark.parametrize("seconds", [30, 90])
@pytest.mark.parametrize("jobs", [8, 32])
def test_a_queue_costs_no_call_and_no_time(slots, seconds, jobs):
    server = Server(slots, lambda _: seconds)
    assert server.run(96, jobs) == pytest.approx(96 * seconds / slots, rel=0.05)
    assert not server.failed and len(server.held) == 96


def test_a_long_queue_is_shortened():
    server = Server(1, lambda _: 60)
    server.run(96, 32)
    assert max(server.held[48:]) <= 2


@pytest.mark.parametrize("pick", [lambda size: size - 1, random.Random(1).randrange])
@pytest.mark.parametrize("slots", [1, 2])
def test_an_unfair_queue(pick, slots):
    server = Server(slots, lambda number: 25 + number * 7 % 20, pick=pick)
    server.run(96)
    assert not server.failed


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("slots", "queue"), [(1, 0), (2, 0), (1, 2)])
def test_a_full_queue(status, slots, queue):
    server = Server(slots, lambda _: 40, queue, Fault(status, "server busy"))
    assert server.run(96) == pytest.approx(96 * 40 / slots, rel=0.05)
    assert not server.failed and server.refused < 24


def test_a_parallel_server_loses_no_speed():
    assert Server(32, lambda _: 90).run(256, 32) == pytest.approx(8 * 90, abs=0.1)


@pytest.mark.parametrize("slots", [1, 8])
def test_a_hung_server_fails_every_call_after_one_timeout(slots):
    server = Server(slots, lambda _: 1e6)
    assert server.run(8) == pytest.approx(TIMEOUT) and len(server.failed) == 8


@pytest.mark.parametrize("slots", [2, 8])
def test_one_hung_call_fails_while_the_others_are_answered(slots):
    server = Server(slots, lambda number: 1e6 if number == 1 else 2)
    server.run(600)
    assert list(server.failed) == [1] and TIMEOUT <= server.failed[1] < 1.4 * TIMEOUT


def test_a_wait_that_the_server_asks_for_is_obeyed():
    class Limited(Server):
        async def send(self, body):
            self.refused += 1
            return Fault(429, "Slow down", retry_after=38) if self.refused == 2 else await super().send(body)

    server = Limited(2, lambda _: 1)
    assert server.run(2) == pytest.approx(39, abs=0.1) and not server.failed


def test_a_stray_refusal_does_not_narrow_a_parallel_server():
    class Flaky(Server):
        async def send(self, body):
            return Fault(503, "Overloaded") if luck.random() < 0.05 else await super().send(body)

    luck = random.Random(1)
    server = Flaky(32, lambda _: luck.uniform(5, 15))
    assert server.run(1024, 32) < 1.2 * 1024 * 10 / 32 and not server.failed
