"""Shares model calls among computers: the performer of a run with `--temporal`, and the life of a worker."""

import os
from contextlib import nullcontext
from hashlib import blake2b
from typing import TYPE_CHECKING

import anyio

from ss.host.config import load_config
from ss.host.console import Console
from ss.lang.diagnostics import Problem, Refused, counted
from ss.lang.effects import UseTool
from ss.lang.values import Value
from ss.models.base import ChatRequest, Model, Reply
from ss.runtime.performer import Performer
from ss.runtime.recorder import Interrupted, Stopped
from ss.runtime.runner import JOBS, JOBS_WITH_WORKERS
from ss.runtime.session import Session
from ss.runtime.settings import Settings
from ss.runtime.trust import folder_servers
from ss.runtime.workers import connection, limits, messages

if TYPE_CHECKING:
    from temporalio.client import Client

    from ss.runtime.workers.dispatcher import Dispatcher


class WorkersPerformer:
    """Sends model calls to the workers, and leaves all else to the performer that it wraps."""

    def __init__(self, performer: Performer, workers: "Dispatcher", run: str | None, jobs: int | None) -> None:
        self._performer, self._workers = performer, workers
        self._run = run or f"unjournaled-{os.urandom(12).hex()}"
        self._reads = anyio.Semaphore(jobs or JOBS)  # many workers are no reason to press a web site harder
        self.peek, self.mark, self.was_made = performer.peek, performer.mark, performer.was_made

    def model(self, name: str | None) -> Model:
        return WorkersModel(self._workers, self._run, name)

    async def use(self, call: UseTool) -> Value:
        if call.tool.access.scout != "prefetch":
            return await self._performer.use(call)
        async with self._reads:
            return await self._performer.use(call)


class WorkersModel:
    """The model of one infer. It has no name until a worker has said which model answered."""

    jobs = JOBS_WITH_WORKERS

    def __init__(self, workers: "Dispatcher", run: str, wanted: str | None) -> None:
        self.name = ""
        self._workers, self._run, self._wanted = workers, run, wanted

    async def complete(self, request: ChatRequest) -> Reply:
        from ss.runtime.workers.dispatcher import Unanswered, Withdrawn

        message = messages.pack_call(self._wanted, request)
        digest = blake2b(request.label.encode() + message, digest_size=16).hexdigest()  # a key can be too long an id
        try:
            sent_back = await self._workers.send(f"{self._run}/{digest}", message)
        except Unanswered as error:
            raise Stopped(error.diagnostic.title, error.diagnostic.hint) from None
        except Withdrawn:
            raise Interrupted("The run was stopped.") from None
        self.name, outcome = messages.unpack_outcome(sent_back)
        if isinstance(outcome, Problem):
            raise outcome
        return outcome

    async def aclose(self) -> None:
        """Do nothing: the session owns the connection."""


async def reach_workers(session: Session, address: str) -> "Dispatcher":
    """Raises Refused."""
    client = await _connect(session, address)
    from ss.runtime.workers.dispatcher import Dispatcher

    return Dispatcher(client, address, session.settings.queue, session.secrets, session.console.note)


async def be_a_worker(address: str, settings: Settings, console: Console) -> None:
    """Answer other computers' model calls until cancelled. Raises Refused if it cannot begin."""
    config = load_config(settings.config, None)
    async with Session(None, settings, console, config) as session:
        if config.from_folder:
            await session.trust.allow(folder_servers.of_models(config, session.secrets))
        client = await _connect(session, address)
        from ss.runtime.workers.heartbeat import backup_heartbeats
        from ss.runtime.workers.worker import Answerer, work

        await session.models.make_ready()  # so that no call waits here for a download, while other workers are free
        model, queue, note = session.models.inference(), settings.queue or limits.QUEUE, session.console.note
        jobs = settings.jobs or model.jobs
        embeds = any(not each.base_url for each in (config.inference, *config.models.values()))
        async with backup_heartbeats(address) if embeds else nullcontext(lambda _: None) as report:
            about = f"with {model.name}, {counted(jobs, 'call')} at a time"
            note(f'Answering the queue "{queue}" at {address} {about}. Ctrl-C stops it.')
            await work(client, address, queue, jobs, Answerer(session.models, session.secrets, note, report), note)


async def _connect(session: Session, address: str) -> "Client":
    try:
        return await connection.connect(address, session.secrets)
    except Problem as problem:
        raise Refused(problem.diagnostics) from None
