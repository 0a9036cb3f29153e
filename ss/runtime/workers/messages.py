"""The messages between a run and a worker: a call, and its answer or its error. Each is JSON with a version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ss.lang.diagnostics import Fatal, Problem
from ss.models.base import ChatRequest, Choice, Reply, Token, Unusable
from ss.runtime.workers import limits

VERSION = 1
ACTIVITY = "strusky.infer"
MODEL_ERROR = "strusky.error"  # the type of a Temporal failure that holds one of these messages
_SAME_VERSION = "Install the same version of Strusky on every computer, and start the workers again."


def pack_call(model: str | None, request: ChatRequest) -> bytes:
    """`model` is the name in `with model=`. Raises Problem if the call is too large."""
    choice = request.choice and {"question": request.choice.question, "options": request.choice.options}
    message = _pack(
        model=model,
        messages=request.messages,
        schema=request.schema,
        max_tokens=request.max_tokens,
        temperature=request.temperature,
        choice=choice,
        wants_odds=request.wants_odds,
    )
    if len(message) > limits.MESSAGE_BYTES:
        hint = "Split the text and ask about each part, or run the program without --temporal."
        raise Problem(f"This prompt is too large to send to a worker: {_sizes(message)}.", hint)
    return message


def unpack_call(message: bytes) -> tuple[str | None, ChatRequest]:
    with _opened(message) as call:
        choice = call["choice"] and Choice(call["choice"]["question"], tuple(call["choice"]["options"]))
        settings = call["schema"], call["max_tokens"], call["temperature"]
        return call["model"], ChatRequest(call["messages"], *settings, choice, call["wants_odds"])


def pack_answer(model: str, reply: Reply) -> bytes:
    """`model` is the one that answered. Raises Unusable if the answer is too large."""
    message = _pack(model=model, reply=_fields(reply))
    if len(message) > limits.MESSAGE_BYTES:
        title = f"The answer from {model} is too large to send back from its worker: {_sizes(message)}."
        hint = "Ask for a shorter answer, or run the program without --temporal."
        raise Unusable(title, hint, Reply("", reply.prompt_tokens, reply.completion_tokens))
    return message


def pack_error(model: str, problem: Problem) -> bytes:
    found = problem.diagnostic
    error = {"title": found.title, "hint": found.hint, "fatal": isinstance(problem, Fatal)}
    return _pack(model=model, error=error, reply=_fields(problem.reply) if isinstance(problem, Unusable) else None)


def unpack_outcome(message: bytes) -> tuple[str, Reply | Problem]:
    """The model's name, and its answer or its error."""
    with _opened(message) as outcome:
        model, reply = outcome["model"], outcome["reply"]
        if not (error := outcome.get("error")):
            return model, _reply(reply)
        if reply:
            return model, Unusable(error["title"], error["hint"], _reply(reply))
        return model, (Fatal if error["fatal"] else Problem)(error["title"], error["hint"])


def _fields(reply: Reply) -> dict[str, Any]:
    spent = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
    return {"text": reply.text, **spent, "tokens": reply.tokens, "confidence": reply.confidence}


def _reply(fields: dict[str, Any]) -> Reply:
    tokens = tuple(Token(text, odds, tuple(map(tuple, others))) for text, odds, others in fields["tokens"])
    return Reply(fields["text"], fields["prompt_tokens"], fields["completion_tokens"], tokens, fields["confidence"])


def _pack(**fields: object) -> bytes:
    return json.dumps({"version": VERSION, **fields}, ensure_ascii=False).encode(errors="surrogatepass")


@contextmanager
def _opened(message: bytes) -> Iterator[dict[str, Any]]:
    try:
        fields = json.loads(message)
        if (version := fields["version"]) != VERSION:
            versions = f"one has version {version} of their messages, and the other version {VERSION}"
            raise Fatal(f"The run and a worker do not understand each other: {versions}.", _SAME_VERSION)
        yield fields
    except (ValueError, KeyError, TypeError):
        raise Fatal("A message between the run and a worker is not one of Strusky's.", _SAME_VERSION) from None


def _sizes(message: bytes) -> str:
    return f"its message has {len(message):,} bytes, and the most is {limits.MESSAGE_BYTES:,}"
