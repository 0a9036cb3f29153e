"""A model behind an OpenAI-compatible server: retries, and learning which dialect it speaks."""

import json
import os
import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import anyio

from ss.config import ModelConfig
from ss.diagnostics import Fatal
from ss.models.base import ChatRequest, Reply
from ss.models.faults import Fault, read_fault
from ss.models.pacing import Pacer
from ss.models.replies import read_reply

if TYPE_CHECKING:
    import openai

FIRST_WAIT = 0.5
LONGEST_WAIT = 120
_FORMATS = ("json_schema", "json_object", None)
_ABOUT_FORMAT = "response.?format|json.?(schema|object|mode)|structured.output|schema|grammar"


class RemoteModel:
    jobs = 8

    def __init__(self, settings: ModelConfig, notify: Callable[[str], None], pacer: Pacer) -> None:
        self.name = settings.model
        self._settings = settings
        self._url = settings.base_url or ""
        self._notify = notify
        self._pacer = pacer
        self._client: openai.AsyncOpenAI | None = None
        self._options: openai.RequestOptions = {}
        # What this server has turned out to take.
        self._format = 0
        self._limit_name = "max_tokens"
        self._takes_temperature = True

    async def complete(self, request: ChatRequest) -> Reply:
        failures, level = 0, 0
        while True:
            answers = self._pacer.answers
            await self._pacer.enter()
            try:
                level = max(level, self._format)
                body = self._body(request, _FORMATS[level])
                result = await self._send(body)
            finally:
                self._pacer.leave()
            if not isinstance(result, Fault):
                self._pacer.answered()
                self._format = max(level, self._format)  # only an answer proves that the format was the trouble
                return read_reply(self.name, request, result)
            if result.status in (400, 422, 500, 501) and not result.overlong:
                if self._adapt(body, result):
                    continue
                if "response_format" in body and (result.status in (400, 422) or result.says(_ABOUT_FORMAT)):
                    level += 1
                    continue
            if not result.passing:
                raise result.error(self.name, self._url)
            if result.status == 429 and self._pacer.answers > answers:
                failures = 0  # other calls are getting through, so this one's turn will come
            await self._back_off(result, failures)
            failures += 1

    async def _back_off(self, fault: Fault, failures: int) -> None:
        # Rate limits are mostly counted by the minute, so their waits must add up to about that.
        first = FIRST_WAIT * (8 if fault.status == 429 and failures else 1)
        wait = (
            min(first * 2**failures, 30) * random.uniform(0.75, 1) if fault.retry_after is None else fault.retry_after
        )
        if failures >= self._settings.retries or wait > LONGEST_WAIT:
            raise fault.error(self.name, self._url)
        if wait >= 3:
            self._notify(f"Trying {self.name} again in {wait:.0f} seconds: {fault.reason}")
        if fault.status == 429:
            self._pacer.slow_down(wait)
        else:
            await anyio.sleep(wait)

    def _adapt(self, body: dict[str, Any], fault: Fault) -> bool:
        """Stop sending a parameter that the server has rejected, and return whether to try again."""
        if "max_tokens" in body and fault.says("max_completion_tokens"):
            self._limit_name = "max_completion_tokens"
            return True
        if "temperature" in body and fault.says("temperature") and fault.says("support|only|deprecated"):
            if self._takes_temperature and self._settings.temperature is not None:
                self._notify(f"{self.name} does not take the temperature in config.toml, so it uses its own.")
            self._takes_temperature = False
            return True
        return False

    def _body(self, request: ChatRequest, form: str | None) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.name, "messages": request.messages}
        if limit := request.max_tokens or self._settings.max_tokens:
            body[self._limit_name] = limit
        temperature = self._settings.temperature if request.temperature is None else request.temperature
        if temperature is not None and self._takes_temperature:
            body["temperature"] = temperature
        if request.schema is None:
            return body
        if form == "json_schema":
            body["response_format"] = {"type": form, form: {"name": "answer", "strict": True, "schema": request.schema}}
            return body
        if form:
            body["response_format"] = {"type": form}
        *earlier, last = request.messages
        schema = json.dumps(request.schema, ensure_ascii=False)
        told = f"{last['content']}\n\nThe JSON must fit this schema: {schema}"
        body["messages"] = [*earlier, {**last, "content": told}]
        return body

    async def _send(self, body: dict[str, Any]) -> dict[str, Any] | Fault:
        import httpx2
        import openai

        client = self._client or self._connect()
        try:
            # The client's own timeout is per read, so a server that drips bytes would never reach it.
            with anyio.fail_after(self._settings.timeout):
                response = await client.post(
                    "/chat/completions",
                    cast_to=httpx2.Response,
                    content=json.dumps(body, separators=(",", ":")).encode(),
                    options=self._options,
                )
        except openai.APIStatusError as error:
            response = error.response
        except TimeoutError:
            return Fault(0, f"it was silent for {self._settings.timeout:g} seconds")
        except openai.APIConnectionError as error:  # its cause may quote the key, so that is only looked at
            untrusted = "CERTIFICATE" in str(error.__cause__).upper()
            return Fault(0, "its security certificate is not trusted" if untrusted else "the connection failed")
        try:
            data = json.loads(response.content)
        except (ValueError, RecursionError):
            data = response.text if response.status_code != 200 and response.text[:1] not in "<" else None
        match data:
            case {"choices": [{"message": dict()}, *_]} if response.status_code == 200 and not data.get("error"):
                return dict(data)
        return read_fault(response.status_code, data, response.headers, self._settings.api_key)

    def _connect(self) -> "openai.AsyncOpenAI":
        import httpx2
        import openai

        # The client would send what these variables hold to any server at all.
        ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
        if not self._url.startswith("https://api.openai.com/"):
            ambient += ["OpenAI-Organization", "OpenAI-Project"]
        ours = ("", "authorization", "content-type")
        headers: dict[str, Any] = {name: openai.omit for name in ambient if name.lower() not in ours}
        key = self._settings.api_key
        headers |= {"Authorization": f"Bearer {key}" if key else openai.omit, "Content-Type": "application/json"}
        self._options = {"headers": headers, "follow_redirects": False}
        try:
            self._client = openai.AsyncOpenAI(
                api_key=key or "none",
                admin_api_key="",
                base_url=self._url,
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=10),
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            hint = "Check base_url in config.toml, and the variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            raise Fatal(f"Cannot set up a connection to {self._url} ({type(error).__name__}).", hint) from None
        return self._client

    async def aclose(self) -> None:
        if client := self._client:
            self._client = None
            await client.close()
