"""llama.cpp inside this process, reached through its loopback port: hanging up is how a call is cancelled."""

import json
import os
import platform
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio

from ss.host.config import ModelConfig, cache_home
from ss.lang.diagnostics import Fatal, Problem
from ss.lang.hints import run_again
from ss.models.embedded.llama import check_engine, import_llama, server_params
from ss.models.embedded.prefixes import PrefixStore
from ss.models.embedded.slots import Slot, Slots
from ss.models.embedded.weights import obtain
from ss.models.replies import too_long
from ss.prompts import SHIPPED

if TYPE_CHECKING:
    import httpx2

SLOTS = 4
USE_A_SERVER = "To use a model server instead, such as Ollama or OpenAI, run `strusky init`."
_FIRST_CONTEXT = 2048  # enough for most calls; clearing a full context takes seconds
_SECOND_CONTEXT = 5120  # and for a loose line with all the examples before it
_ADAPTERS = {"HuggingFaceTB/SmolLM3-3B": SHIPPED / "prompts" / "decoder-smollm3.gguf"}  # made by training/


class Engine:
    prefixes: PrefixStore  # set by start()

    def __init__(self, settings: ModelConfig, notify: Callable[[str], None]) -> None:
        self._settings = settings
        self._notify = notify
        self.adapter = _ADAPTERS.get(settings.model)
        self._context = min(settings.window, _FIRST_CONTEXT)
        self._server: Any = None
        self._client: httpx2.AsyncClient | None = None
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        self._starting = anyio.Lock()
        self.slots = Slots(self._copy)
        self._adapting: bool | None = False  # None if a change was interrupted

    def has_room(self, tokens: int) -> bool:
        return tokens < self._context or self._context == self._settings.window

    async def make_room(self, tokens: int) -> None:
        """Load again with a larger context if a call may need it, or with more slots if calls are queueing.

        Several slots of a large context would take too much memory. No other call may start meanwhile.
        """
        if not self.has_room(tokens):
            snug = self._context == _FIRST_CONTEXT and tokens < _SECOND_CONTEXT
            await self._reload(min(self._settings.window, _SECOND_CONTEXT if snug else self._settings.window), 1)
        elif self.slots.waiting[1:] and self._context <= _FIRST_CONTEXT and len(self.slots.all) < SLOTS:
            await self._reload(self._context, SLOTS)

    async def _reload(self, context: int, slots: int) -> None:
        await self.slots.drain()
        async with self._starting:
            await self.aclose()
            self._context = context
            self.slots.renew(slots)

    async def _copy(self, source: Slot, targets: list[Slot]) -> None:
        """llama.cpp copies a slot only by way of a file. On a full disk, each slot reads its prompt itself."""
        await self.start()
        draft = self.prefixes.draft()
        try:
            await self.post(f"/slots/{source.number}?action=save", {"filename": draft.name})
            for slot in targets:
                await self.post(f"/slots/{slot.number}?action=restore", {"filename": draft.name})
                slot.text, slot.fixed = source.text, source.fixed
        except Fatal:
            raise
        except Problem:
            for slot in targets:
                slot.text = source.text
        finally:
            draft.unlink(missing_ok=True)

    async def use_adapter(self, wanted: bool) -> None:
        """Turn the decoder's adapter on or off. Unlike a request's own setting, this keeps what has been read."""
        if self.adapter and wanted != self._adapting:
            self._adapting = None
            await self.post("/lora-adapters", [{"id": 0, "scale": int(wanted)}])
            self._adapting = wanted

    async def start(self) -> "httpx2.AsyncClient":
        if self._client:
            return self._client
        async with self._starting:
            if self._client is None:
                import httpx2

                await anyio.to_thread.run_sync(check_engine, "The embedded model", USE_A_SERVER)
                path, key = await obtain(self._settings.model, self._notify), secrets.token_hex(16)
                await anyio.to_thread.run_sync(self._load, path, key)
                self._client = httpx2.AsyncClient(
                    base_url=self._server.listening_address,
                    headers={"Authorization": f"Bearer {key}", "Connection": "close"},
                    timeout=None,
                    trust_env=False,  # never through a proxy
                    verify=False,  # plain HTTP; this only skips loading the certificates
                )
            return self._client

    def _load(self, path: Path, key: str) -> None:
        xllamacpp = import_llama()
        stat = path.stat()
        identity = f"{path.name} {stat.st_size} {stat.st_mtime_ns} {xllamacpp.__version__}"
        if (slots := len(self.slots.all)) > 1:
            identity += f" in {slots} slots"  # a saved state fits only the same number
        self.prefixes = PrefixStore(self._prefix_folder(), identity)
        params = server_params(path, key)
        if self.adapter:  # at no strength, until use_adapter
            params.lora_adapters = [xllamacpp.CommonAdapterLoraInfo(str(self.adapter), 0)]
        params.n_ctx, params.n_parallel, params.ctx_shift = self._context * slots, slots, False
        params.kv_unified = False  # or each token would look at the other slots' too
        params.slot_save_path = f"{self.prefixes.folder}{os.sep}"
        if len(xllamacpp.get_device_info()) == 1:  # no GPU
            params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED  # it is slower
            params.n_batch = params.n_ubatch = 64  # a batch cannot be interrupted, and larger ones are little faster
            # On x86, rearranging the weights takes seconds, and Q4_K then reads a prompt more slowly.
            params.no_extra_bufts = platform.machine() in ("x86_64", "AMD64")
        try:
            self._server = xllamacpp.Server(params)
        except (RuntimeError, ValueError, MemoryError):
            raise Fatal(
                f"llama.cpp cannot load {path}: it is damaged, not a GGUF model, or too large for the free memory.",
                "Delete the file and fetch it again, or close other programs, or lower context in config.toml.",
            ) from None

    def _prefix_folder(self) -> Path:
        with suppress(OSError):
            (folder := cache_home() / "prefixes").mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
        self._temporary = tempfile.TemporaryDirectory(prefix="strusky-")
        return Path(self._temporary.name)

    async def post(self, route: str, body: dict[str, Any] | list[Any]) -> Any:
        import httpx2

        client = await self.start()
        try:
            response = await client.post(route, content=json.dumps(body))
        except httpx2.TransportError:
            hint = run_again(". Check that memory is free, and that no firewall blocks 127.0.0.1.")
            raise Fatal("The embedded model stopped answering.", hint) from None
        if response.status_code != 200:
            error = json.loads(response.text)["error"]
        elif "stream" not in body:
            return json.loads(response.text)
        else:
            events = [json.loads(row[6:]) for row in response.text.split("\n") if row.startswith("data: {")]
            if not (error := events[-1].get("error")):
                return events
        if error.get("type") == "exceed_context_size_error":
            detail = f"it has {error['n_prompt_tokens']:,} tokens and the model takes {error['n_ctx']:,}"
            raise too_long(self._settings.model, detail)
        raise Problem(f"The embedded model failed: {error['message']}", "Reword the prompt, or use another model.")

    async def aclose(self) -> None:
        if client := self._client:
            self._client = None
            await client.aclose()
        self._adapting = False
        self.slots.renew(len(self.slots.all))
        self._server = None  # dropping it stops its threads and frees the model
        if self._temporary:
            self._temporary.cleanup()
