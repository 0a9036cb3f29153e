"""The whole of `infer`: ask, check the answer against its shape, and ask again if it does not fit."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ss.lang.diagnostics import Problem, shorten
from ss.lang.effects import AskModel
from ss.lang.opcodes import ChoiceShape, ListShape, OptionalShape, PlainShape, RecordShape, Shape
from ss.lang.values import Value, from_json, tidy, to_text, unfenced
from ss.models.answers.latex import keep_latex
from ss.models.answers.shapes import Misfit, fit, in_words, schema_of
from ss.models.base import YES_NO, ChatRequest, Choice, Model, Reply, Unusable
from ss.models.confidence import confidence_in
from ss.models.prose import json_in_prose
from ss.prompts import read_prompt

TRIES = 3
_TRUTHS = {True: ["true", "yes"], False: ["false", "no"]}
_WRAPPED = re.compile(r'\{\s*"answer"\s*:')
_INSTRUCTION = read_prompt("infer.txt")
_CORRECTION = read_prompt("infer_again.txt")


async def ask(
    model: Model, effect: AskModel, on_reply: Callable[[Reply], object], on_start: Callable[[], None] = lambda: None
) -> Value:
    """Get the answer to one infer. `on_start` and `on_reply` are called before and after each request."""

    async def complete(request: ChatRequest) -> Reply:
        on_start()
        try:
            reply = await model.complete(request)
        except Unusable as error:
            on_reply(error.reply)
            raise
        on_reply(reply)
        return reply

    if effect.shape is None:
        return (await complete(ChatRequest([{"role": "user", "content": effect.prompt}], None, effect.max_tokens))).text
    schema, instruction, options = _asking_for(effect.shape)
    choice = Choice(effect.prompt, options) if options else None
    messages = [{"role": "user", "content": f"{effect.prompt}\n\n{instruction}"}]
    for _ in range(TRIES):
        request = ChatRequest(messages, schema, effect.max_tokens, choice=choice, wants_odds=effect.confidence)
        text = (reply := await complete(request)).text
        try:
            answer = read_answer(effect.shape, text)
            return _with_confidence(model, reply, answer, options) if effect.confidence else answer
        except Misfit as misfit:
            reason = str(misfit)
        correction = f"{_CORRECTION.format(reason=reason)} {instruction}"
        messages = [messages[0], {"role": "assistant", "content": text}, {"role": "user", "content": correction}]
    raise Problem(
        f"After {TRIES} tries, the answer from {model.name} still does not fit: {reason}.",
        "Say more plainly what you want, mark what may be missing as `optional`, or use a larger model.\n"
        f"Its last answer was: {shorten(' '.join(text.split()), 200)}",
    )


def _with_confidence(model: Model, reply: Reply, answer: Value, options: tuple[str, ...]) -> Value:
    if isinstance(answer, bool):
        chosen, others = _TRUTHS[answer], _TRUTHS[not answer]
    else:
        chosen, others = [to_text(answer)], [each for each in options if each != to_text(answer)]
    return {"answer": answer, "confidence": tidy(confidence_in(model.name, reply, chosen, others))}


@lru_cache(maxsize=256)
def _asking_for(shape: Shape) -> tuple[dict[str, Any], str, tuple[str, ...]]:
    """The JSON schema, the instruction and any fixed choices for a shape.

    Hosted services want an object at the root, so anything else goes in a field.
    """
    root = shape if isinstance(shape, RecordShape) else RecordShape(fields=(("answer", shape),))
    return schema_of(root), _INSTRUCTION.format(form=in_words(root)), options_of(shape)


def options_of(shape: Shape) -> tuple[str, ...]:
    if isinstance(shape, ChoiceShape):
        return tuple(map(to_text, shape.options))
    return YES_NO if shape == PlainShape(shape="yes/no") else ()


def read_answer(shape: Shape, text: str) -> Value:
    """Parse a reply into a value of this shape, or raise Misfit.

    It takes the wrapped answer that was asked for, or the bare one that a server without schemas may give. Such a
    server may also put sentences around the JSON.
    """
    inner = shape.of if isinstance(shape, OptionalShape) else shape
    wants_text = inner == PlainShape(shape="text")
    try:
        value = from_json(keep_latex(unfenced(text)))
    except (ValueError, Problem):
        if found := _among_sentences(inner, text):
            return read_answer(shape, found)
        if wants_text and (unfenced(text).startswith("{") or _WRAPPED.search(text)):
            raise Misfit("it is not valid JSON") from None
        return fit(shape, text if wants_text else unfenced(text))
    if isinstance(value, dict) and list(value) == ["answer"]:
        if not (isinstance(shape, RecordShape) and "answer" in dict(shape.fields)):
            value = value["answer"]
    elif wants_text and isinstance(value, (int, float)):
        value = text  # "1.50" stays as it was written
    return fit(shape, value)


def _among_sentences(shape: Shape, text: str) -> str | None:
    """The JSON in a longer reply, if it is the answer and not just something that a text mentions."""
    found = json_in_prose(text)
    if found and found != text and (isinstance(shape, (RecordShape, ListShape)) or _WRAPPED.match(found)):
        return found
    return None
