"""A worker: takes calls from a queue, and answers them with this computer's models."""

import asyncio
from collections.abc import Callable
from datetime import timedelta

import anyio
from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.worker import Worker

from ss.host.secrets import Secrets
from ss.lang.diagnostics import OUT_OF_MEMORY, Fatal, Problem
from ss.models.pool import Models
from ss.runtime.workers import connection, limits, messages
from ss.runtime.workers.heartbeat import ReportCalls

_POLL_SECONDS = 5


class Answerer:
    """The activity that a worker offers."""

    def __init__(self, models: Models, secrets: Secrets, notify: Callable[[str], None], report: ReportCalls) -> None:
        self._models, self._secrets, self._notify, self._report = models, secrets, notify, report
        self._under_way: set[bytes] = set()

    @activity.defn(name=messages.ACTIVITY)
    async def answer(self, message: bytes) -> bytes:
        outcome, failed = b"", False

        async def ask() -> None:
            """In a task of its own, the model is cancelled in anyio's way, which lets a load or a cleanup finish."""
            nonlocal outcome, failed
            outcome, failed = await self._outcome(message)
            tasks.cancel_scope.cancel()

        self._under_way.add(token := activity.info().task_token)
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(ask)
                while True:
                    self._report(self._under_way)
                    await anyio.sleep(limits.HEARTBEAT_SECONDS)
                    activity.heartbeat()
        finally:
            self._under_way.remove(token)
            self._report(self._under_way)
        if failed:  # a failed activity can be started again under its id, so a resumed run asks anew
            raise ApplicationError(
                "The model gave no answer.",
                outcome,
                type=messages.MODEL_ERROR,
                non_retryable=True,
                category=ApplicationErrorCategory.BENIGN,
            )
        return outcome

    async def _outcome(self, message: bytes) -> tuple[bytes, bool]:
        """The message to send back, and whether it is an error."""
        name = ""
        try:
            wanted, request = messages.unpack_call(message)
            name = (model := self._models.inference(wanted)).name
            return messages.pack_answer(name, await model.complete(request)), False
        except Problem as error:
            problem = error
        except MemoryError:
            problem = Fatal("A worker ran out of memory.", OUT_OF_MEMORY[1])
        except Exception as error:  # its words may quote a key
            problem = Fatal(f"A worker could not go on: {type(error).__name__}.", "Run `strusky doctor` there.")
        problem.diagnostics = [self._secrets.hidden(problem.diagnostic)]
        self._notify(f"A call failed: {problem.diagnostic.title}")
        return messages.pack_error(name, problem), True


async def work(
    client: Client, address: str, queue: str, jobs: int, answerer: Answerer, notify: Callable[[str], None]
) -> None:
    """Answer calls until cancelled, and then hand back those that are under way. Raises Fatal."""
    beat = timedelta(seconds=limits.HEARTBEAT_SECONDS)
    worker = Worker(
        client,
        task_queue=queue,
        activities=[answerer.answer],
        max_concurrent_activities=jobs,  # it asks for a call only when it has room, so the rest go to others
        max_heartbeat_throttle_interval=beat,
        default_heartbeat_throttle_interval=beat,
    )
    watching = asyncio.create_task(_watch(client, address, notify))
    try:
        await worker.run()
    except RuntimeError:
        hint = "Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE, then start the worker again."
        raise Fatal(f"The Temporal server at {address} no longer gives this worker calls.", hint) from None
    finally:
        watching.cancel()


async def _watch(client: Client, address: str, notify: Callable[[str], None]) -> None:
    """Tell the user when the server goes away or comes back. The SDK reconnects silently."""
    was_up = True
    while True:
        await anyio.sleep(_POLL_SECONDS)
        if (is_up := await connection.is_reachable(client)) != was_up:
            notify(f"The Temporal server at {address} {'is back' if is_up else 'does not answer. Waiting for it'}.")
        was_up = is_up
