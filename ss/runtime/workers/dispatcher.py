"""The coordinator's side: sends each call to Temporal, and waits for its outcome."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

import anyio
from temporalio import exceptions
from temporalio.client import ActivityFailureError, ActivityHandle, Client, PendingActivityState
from temporalio.common import ActivityIDConflictPolicy, ActivityIDReusePolicy, RetryPolicy
from temporalio.service import RPCError, RPCStatusCode

from ss.host.secrets import Secrets
from ss.lang.diagnostics import Fatal
from ss.runtime.workers import connection, limits, messages

_POLL_SECONDS = 1.5  # with no answer for this long, find out why
_WITHDRAW_SECONDS = 3  # for withdrawing a call; after that it is left to expire
_RETRIES = RetryPolicy(timedelta(seconds=0.2), backoff_coefficient=1, maximum_attempts=limits.WORKERS_A_CALL)


class Unanswered(Fatal):
    """The Temporal server or the workers failed, so the call has no outcome."""


class Withdrawn(Exception):
    """The run is winding down, and no worker had taken this call."""


@dataclass(eq=False)
class _Call:
    id: str
    message: bytes
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    sending: asyncio.Task[ActivityHandle[bytes]] | None = None
    given_up: Exception | None = None


class Dispatcher:
    """One run's calls on one queue. Close it with `aclose`."""

    def __init__(
        self, client: Client, address: str, queue: str | None, secrets: Secrets, notify: Callable[[str], None]
    ) -> None:
        self._client, self._address, self._queue = client, address, queue or limits.QUEUE
        self._secrets, self._notify = secrets, notify
        self._calls: dict[_Call, None] = {}  # the oldest first
        self._last_progress = time.monotonic()
        self._winding_down = False
        self._watching = asyncio.create_task(self._watch())

    async def send(self, id: str, message: bytes) -> bytes:
        """The message with this call's answer or error. Cancelling withdraws the call. Raises Fatal."""
        if not self._calls:
            self._last_progress = time.monotonic()
        self._calls[call := _Call(id, message)] = None
        try:
            with call.scope:
                outcome = await self._outcome(call)
                self._last_progress = time.monotonic()
                return outcome
        except anyio.get_cancelled_exc_class():
            await self._withdraw(call)
            raise
        finally:
            del self._calls[call]
            if call.sending:
                call.sending.cancel()
        assert call.given_up
        raise call.given_up

    def wind_down(self) -> None:
        """From now on, withdraw the calls that no worker has taken."""
        self._winding_down = True

    async def aclose(self) -> None:
        self._watching.cancel()

    async def _outcome(self, call: _Call) -> bytes:
        handle = None
        while True:
            try:
                if handle is None:
                    call.sending = asyncio.create_task(self._start(call))
                    handle = await asyncio.shield(call.sending)  # a withdrawal must not overtake it
                return await handle.result()
            except ActivityFailureError as failure:
                if outcome := self._outcome_of(failure.cause):
                    return outcome
                if self._winding_down:
                    raise Withdrawn from None
                handle = None
            except RPCError as error:
                if handle and error.status == RPCStatusCode.NOT_FOUND:  # the server was restarted, and has forgotten it
                    handle = None
                elif not connection.is_transient(error):
                    found = connection.refusal(error, self._address, self._client.namespace, self._secrets).diagnostic
                    raise Unanswered(found.title, found.hint) from None
                await anyio.sleep(1)
            except asyncio.CancelledError as error:
                if not isinstance(error.__cause__, RPCError):  # which is how the SDK reports a dropped connection
                    raise
                await anyio.sleep(1)

    async def _start(self, call: _Call) -> ActivityHandle[bytes]:
        try:
            return await self._client.start_activity(
                messages.ACTIVITY,
                call.message,
                id=call.id,
                task_queue=self._queue,
                id_conflict_policy=ActivityIDConflictPolicy.USE_EXISTING,
                id_reuse_policy=ActivityIDReusePolicy.ALLOW_DUPLICATE_FAILED_ONLY,
                schedule_to_start_timeout=timedelta(seconds=limits.UNCLAIMED_SECONDS),
                start_to_close_timeout=timedelta(seconds=limits.CALL_SECONDS),
                heartbeat_timeout=timedelta(seconds=limits.SILENCE_SECONDS),
                retry_policy=_RETRIES,
            )
        except exceptions.ActivityAlreadyStartedError as answered:
            return self._client.get_activity_handle(call.id, run_id=answered.run_id)

    def _outcome_of(self, cause: BaseException | None) -> bytes | None:
        """The model's error in a failed activity, or None if the call is to be sent again."""
        match cause:
            case exceptions.ApplicationError(type=messages.MODEL_ERROR, details=[bytes(message)]):
                return message
            case exceptions.TimeoutError(type=exceptions.TimeoutType.SCHEDULE_TO_START):
                return None
            case exceptions.TerminatedError() | exceptions.CancelledError():  # as when it is wanted again after all
                return None
        title = f"No worker finished this call, though it was handed out up to {limits.WORKERS_A_CALL} times."
        hint = "See what the workers printed. They may be running out of memory, or be programs other than Strusky."
        raise Unanswered(title, hint)

    async def _withdraw(self, call: _Call) -> None:
        """Cancel a call on the server. Its worker, if it has one, learns of it at the next heartbeat."""
        with anyio.move_on_after(_WITHDRAW_SECONDS, shield=True), suppress(RPCError):
            if call.sending and not call.sending.cancelled():
                handle = await asyncio.shield(call.sending)
                await handle.terminate(reason="The run no longer wants this answer.")

    def _give_up(self, call: _Call, why: Exception) -> None:
        call.given_up = why
        call.scope.cancel()

    async def _is_taken(self, call: _Call) -> bool:
        """Whether a worker has, or has had, this call."""
        with anyio.move_on_after(_WITHDRAW_SECONDS), suppress(RPCError):
            about = await self._client.get_activity_handle(call.id).describe()
            return about.run_state != PendingActivityState.SCHEDULED
        return False

    async def _watch(self) -> None:
        """While no answer comes, say why, once."""
        said, reached = "", time.monotonic()
        while True:
            await anyio.sleep(0.25 if self._winding_down or not said else _POLL_SECONDS)
            if self._winding_down:
                await asyncio.gather(*map(self._drop_if_waiting, self._calls))
            elif not self._calls or time.monotonic() - self._last_progress < _POLL_SECONDS:
                said, reached = "", time.monotonic()
            else:
                if is_up := await connection.is_reachable(self._client):
                    reached = time.monotonic()
                elif time.monotonic() - reached > limits.OUTAGE_SECONDS:
                    for call in self._calls:  # they stay on the server, for a resumed run to collect
                        title = f"The Temporal server at {self._address} has stopped answering."
                        self._give_up(call, Unanswered(title, "Start it again, or mend the network."))
                    continue
                if (why := await self._why_waiting(is_up)) and why != said:
                    self._notify(why)
                said = why

    async def _why_waiting(self, is_up: bool) -> str:
        if not is_up:
            return f"Waiting for the Temporal server at {self._address}, for up to {limits.OUTAGE_SECONDS} seconds."
        before = self._last_progress
        for call in [*self._calls]:
            if await self._is_taken(call) or self._last_progress != before:
                self._last_progress = time.monotonic()
                return ""
        queue = "" if self._queue == limits.QUEUE else f" --queue {self._queue}"
        return f"Waiting for a free worker. To start one: strusky worker --temporal {self._address}{queue}"

    async def _drop_if_waiting(self, call: _Call) -> None:
        if not await self._is_taken(call) and call in self._calls:
            await self._withdraw(call)
            self._give_up(call, Withdrawn())
