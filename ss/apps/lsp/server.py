"""The protocol's handlers, and the loop that reads its messages."""

import asyncio
import logging
import os
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import TaskGroup
from anyio.from_thread import BlockingPortal
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer

from ss.apps.lsp.completion import TRIGGERS, complete
from ss.apps.lsp.definition import definition
from ss.apps.lsp.diagnostics import diagnostics, in_words
from ss.apps.lsp.document import Document, file_of, place_of
from ss.apps.lsp.hover import hover
from ss.apps.lsp.workspace import Analysis, Workspace, reasons
from ss.host.version import VERSION
from ss.lang.diagnostics import Refused
from ss.runtime.inspection.fmt import formatted
from ss.runtime.settings import Settings


class Handlers:
    def __init__(self, settings: Settings, tasks: TaskGroup, reader: BlockingPortal) -> None:
        self.server = server = LanguageServer("strusky", VERSION, types.TextDocumentSyncKind.Full)
        self.workspace = Workspace(settings, tasks, reader, self._publish)
        server.feature(types.TEXT_DOCUMENT_DID_OPEN)(lambda params: self._edited(params.text_document.uri))
        server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda params: self._edited(params.text_document.uri))
        server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(lambda params: self._closed(params.text_document.uri))
        server.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda params: self.workspace.refresh())
        server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda params: self.workspace.refresh())
        server.feature(types.TEXT_DOCUMENT_HOVER)(_explaining(self._hover))
        server.feature(types.TEXT_DOCUMENT_DEFINITION)(_explaining(self._definition))
        server.feature(types.TEXT_DOCUMENT_FORMATTING)(_explaining(self._format))
        completing = types.CompletionOptions(trigger_characters=TRIGGERS)
        server.feature(types.TEXT_DOCUMENT_COMPLETION, completing)(_explaining(self._complete))

    def _edited(self, uri: str) -> None:
        known = self.server.workspace
        roots = [each.uri for each in known.folders.values()] or [*filter(None, [known.root_uri])]
        path, folder = place_of(uri, [*filter(None, map(file_of, roots))])
        text = known.get_text_document(uri)
        document = Document(uri, text.source, text.version, path, folder, known.position_codec)
        self.workspace.update(document, is_typed=uri in self.workspace.checks)

    def _closed(self, uri: str) -> None:
        self.workspace.close(uri)
        self.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _publish(self, document: Document, analysis: Analysis) -> None:
        found = [*diagnostics(document, analysis)]
        params = types.PublishDiagnosticsParams(uri=document.uri, diagnostics=found, version=document.version)
        self.server.text_document_publish_diagnostics(params)

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        able = self.server.client_capabilities.text_document
        markdown = types.MarkupKind.Markdown in ((able and able.hover and able.hover.content_format) or ())
        check = await self.workspace.checked(params.text_document.uri)
        return await hover(self.workspace, check, params.position, markdown) if check else None

    async def _complete(self, params: types.CompletionParams) -> list[types.CompletionItem]:
        by_sign = bool(params.context and params.context.trigger_character)
        check = await self.workspace.checked(params.text_document.uri)
        return await complete(self.workspace, check, params.position, by_sign) if check else []

    async def _definition(self, params: types.DefinitionParams) -> types.Location | None:
        check = await self.workspace.checked(params.text_document.uri)
        return await definition(self.workspace, check, params.position) if check else None

    async def _format(self, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
        asked = self.workspace.checks.get(params.text_document.uri)
        if not (asked and (check := await self.workspace.finished(asked.document))):
            raise JsonRpcException("The text changed while it was being read.", types.LSPErrorCodes.ContentModified)
        document, analysis = check.document, check.analysis
        if analysis.pending or not analysis.loaded:
            raise Refused(analysis.problems)
        new = formatted(analysis.loaded, document.text)
        return [] if new == document.text else [types.TextEdit(document.whole(), new)]


def _explaining(handler: Callable[[Any], Awaitable[Any]]) -> Callable[[Any], Awaitable[Any]]:
    """A request that fails is answered with its cause and fix."""

    async def answer(params: Any) -> Any:
        try:
            return await handler(params)
        except JsonRpcException:
            raise
        except Exception as error:
            first = reasons(error)[0]
            message = (f"{first.span}: " if first.span else "") + in_words(first)
            raise JsonRpcException(message, types.LSPErrorCodes.RequestFailed) from None

    return answer


async def serve(settings: Settings, incoming: int, outgoing: int) -> int:
    """Serve on these descriptors until the client leaves, and give the exit status."""
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it would log whole messages, and a program may hold a key
    status = 0
    with open(outgoing, "wb") as output, anyio.from_thread.start_blocking_portal() as reader:  # noqa: ASYNC230
        async with anyio.create_task_group() as tasks:
            handlers = Handlers(settings, tasks, reader)
            protocol, report = handlers.server.protocol, handlers.server.report_server_error
            protocol.set_writer(StdoutWriter(output))
            try:
                await run_async(threading.Event(), _stream_of(incoming), protocol, error_handler=report)
            except SystemExit as asked:
                status = int(bool(asked.code))
            finally:
                tasks.cancel_scope.cancel()
                with anyio.CancelScope(shield=True):
                    await handlers.workspace.aclose()
    return status


def _stream_of(descriptor: int) -> asyncio.StreamReader:
    """pygls' own reader cannot be cancelled, so a signal would wait for the client's next message."""
    loop, stream = asyncio.get_running_loop(), asyncio.StreamReader()

    def read() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while data := os.read(descriptor, 1 << 16):
                    loop.call_soon_threadsafe(stream.feed_data, data)
            loop.call_soon_threadsafe(stream.feed_eof)

    threading.Thread(target=read, daemon=True).start()
    return stream
