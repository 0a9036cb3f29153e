"""Builds the body of a chat request, and learns from a server's refusals which parameters it takes."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ss.host.config import ModelConfig
from ss.models.base import ChatRequest
from ss.models.confidence import ASKING_FOR_ODDS, no_odds
from ss.models.remote.faults import Fault

_FORMATS = ("json_schema", "json_object")  # best first; after these comes the prompt alone
_FORMAT = "response.?format|json.?(schema|object|mode)|structured.output"
_LACKING = (
    "support|available|enabled|implemented|unknown|unrecogni|(must|should) be|invalid (value|type)"
    "|extra (inputs|fields)"
)
_ONE_SCHEMA = "invalid.(json.)?schema|in context|enum|literals|propert|keyword|pattern|anyof|minimum|nest|this schema"
_NO_SYSTEM = r"(system|developer)\W{0,3}(role|message|instruction|prompt)|role\b.{0,60}\bsystem|roles must alternate"
_SYSTEM = "system"
# Stands for LM Studio's reply that has the JSON in place of the reasoning, and no answer.
MISPLACED = Fault(400, "response_format is not supported: the answer came as reasoning")

Refusals = dict[str, Fault]  # those that one request has met, by format or as _SYSTEM


class Dialect:
    def __init__(self, settings: ModelConfig, notify: Callable[[str], None]) -> None:
        self._settings = settings
        self._notify = notify
        self._limit_name = "max_tokens"
        self._takes_temperature = True
        self._takes_system = True
        self._lacking: set[str] = set()  # formats
        self._refused: set[tuple[str, str]] = set()  # a format, and a schema that the server does not take in it

    def body(self, request: ChatRequest, refusals: Refusals) -> dict[str, Any]:
        """What to send for this request."""
        if _SYSTEM in refusals or not self._takes_system:
            request = replace(request, messages=_without_system(request.messages))
        body: dict[str, Any] = {"model": self._settings.model, "messages": request.messages}
        if limit := request.max_tokens or self._settings.max_tokens:
            body[self._limit_name] = limit
        temperature = self._settings.temperature if request.temperature is None else request.temperature
        if temperature is not None and self._takes_temperature:
            body["temperature"] = temperature
        if request.wants_odds:
            body |= ASKING_FOR_ODDS
        return body if request.schema is None else body | self._format_fields(request, refusals)

    def _format_fields(self, request: ChatRequest, refusals: Refusals) -> dict[str, Any]:
        schema = _text(request)
        left = (form for form in _FORMATS if form not in refusals and form not in self._lacking)
        form = next((form for form in left if (form, schema) not in self._refused), None)
        if form == "json_schema":
            strict = {"name": "answer", "strict": True, "schema": request.schema}
            return {"response_format": {"type": form, form: strict}}
        *earlier, last = request.messages
        told = [*earlier, {**last, "content": f"{last['content']}\n\nThe JSON must fit this schema: {schema}"}]
        return {"messages": told, "response_format": {"type": form}} if form else {"messages": told}

    def adapt(self, body: dict[str, Any], fault: Fault, refusals: Refusals) -> bool:
        """Stop sending what the server may have rejected in this body, and return whether to try again."""
        if "logprobs" in body and fault.status in (400, 403, 422, 500, 501) and fault.says("log.?prob"):
            raise no_odds(self._settings.model)
        if fault.kind or fault.status not in (400, 422, 500, 501):
            return False
        if "max_tokens" in body and fault.says("max_completion_tokens"):
            self._limit_name = "max_completion_tokens"
            return True
        if "temperature" in body and fault.says("temperature") and fault.says("support|only|deprecated"):
            if self._takes_temperature and self._settings.temperature is not None:
                name = self._settings.model
                self._notify(f"{name} does not take the temperature in config.toml, so it uses its own.")
            self._takes_temperature = False
            return True
        blames_system = has_system(body["messages"]) and fault.says(_NO_SYSTEM)
        may_blame_format = fault.status < 500 or fault.says(f"{_FORMAT}|schema|grammar")
        if "response_format" in body and may_blame_format and not blames_system:
            refusals[body["response_format"]["type"]] = fault
            return True
        if blames_system or (
            has_system(body["messages"]) and fault.status < 500
        ):  # a gateway may not pass the reason on
            refusals.clear()  # the formats may have been blamed wrongly
            refusals[_SYSTEM] = fault
            return True
        return False

    def system_is_dropped(self) -> None:
        """From now on, put the system message into the user's."""
        if self._takes_system:
            self._notify(
                f"{self._settings.model} ignores system messages, so its instructions are sent with the question. "
                "If you imported it into Ollama, it will do better with a TEMPLATE in its Modelfile."
            )
        self._takes_system = False

    def learn(self, request: ChatRequest, refusals: Refusals) -> None:
        """Remember what was refused, once a request without it has succeeded."""
        for form, fault in refusals.items():
            if form == _SYSTEM:
                self._takes_system = False
            elif fault.says(_FORMAT) and fault.says(_LACKING) and not fault.says(_ONE_SCHEMA):
                self._lacking.add(form)
            else:
                self._refused.add((form, _text(request)))


def has_system(messages: list[dict[str, str]]) -> bool:
    return len(messages) > 1 and messages[0]["role"] == _SYSTEM


def _without_system(messages: list[dict[str, str]]) -> list[dict[str, str]]:
    if not has_system(messages):
        return messages
    system, first, *later = messages
    return [{**first, "content": f"{system['content']}\n\n{first['content']}"}, *later]


def _text(request: ChatRequest) -> str:
    return json.dumps(request.schema, ensure_ascii=False)
