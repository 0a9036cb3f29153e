"""Choosing through a model server: a schema whose one field lists the possible answers, and three tries."""

import json
import re
from collections.abc import Callable, Iterable

from pydantic import BaseModel, ValidationError

from ss.decoder.examples import examples, pose
from ss.decoder.questions import NO_ORDER, Question
from ss.models.base import Model, Reply, Request, Unusable
from ss.prompts import DECODER_PROMPT, read_prompt
from ss.values import unfenced

TRIES = 3
_MOST_LISTED = 60  # after an impossible answer
_LONGEST_ENUM = 14_000  # characters; hosted services refuse larger schemas


class _Answer(BaseModel):
    code: str


class Asking:
    shortlist = 12
    looks: tuple[int, ...] = (16,)

    def __init__(self, model: Model, jobs: int, on_reply: Callable[[Reply], None]) -> None:
        self.model = model
        self.jobs = jobs
        self.on_reply = on_reply

    async def choose(self, question: Question) -> dict[str, float]:
        options = {_plain(option): option for option in question.options}
        by_key = {_key(plain): option for plain, option in options.items()}
        messages = [{"role": "system", "content": f"{DECODER_PROMPT}\n{read_prompt('decoder-json.txt')}"}]
        for example in (*examples()[0], *question.examples):
            reply = json.dumps({"code": _plain(example.code)}, ensure_ascii=False)
            messages.append({"role": "user", "content": pose(example.line, example.tools)})
            messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": pose(question.line, question.tools)})
        offered = list(options)
        for attempt in range(1, TRIES + 1):
            try:
                answered = await self.model.complete(Request(messages, _schema(offered), temperature=0))
            except Unusable as unusable:
                self.on_reply(unusable.reply)
                if attempt == TRIES:
                    raise
                continue
            self.on_reply(answered)
            written = _code(answered.text)
            if chosen := options.get(written) or by_key.get(_key(written)):
                return {chosen: 1.0}
            offered = _nearest(written, options)
            retry = "\n".join([read_prompt("decoder-retry.txt"), *offered])
            messages = [*messages, {"role": "assistant", "content": answered.text}, {"role": "user", "content": retry}]
        return {}


def _schema(options: list[str]) -> dict[str, object]:
    listed = len(options) <= 1000 and sum(map(len, options)) <= _LONGEST_ENUM
    code = {"type": "string", "enum": options} if listed else {"type": "string"}
    return {"type": "object", "properties": {"code": code}, "required": ["code"], "additionalProperties": False}


def _plain(option: str) -> str:
    return option.replace('"', "'")  # strict schemas allow no double quote in an enum


def _key(code: str) -> str:
    """An answer without what a model may fairly vary: spaces, the kind of quote, a closing colon, argument order."""
    code = re.sub(r"\s+", "", _plain(code)).removesuffix(":")
    return re.sub(r"\((\w+=[^()]*)\)", lambda call: str(sorted(re.split(r",(?=\w+=)", call[1]))), code)


def _code(text: str) -> str:
    try:
        return _Answer.model_validate_json(unfenced(text)).code
    except ValidationError:
        return unfenced(text).strip("`")


def _nearest(written: str, options: Iterable[str]) -> list[str]:
    words = set(re.findall(r"\w+", written))
    nearest = sorted(options, key=lambda each: len(words ^ set(re.findall(r"\w+", each))))[:_MOST_LISTED]
    return list(dict.fromkeys([*nearest, NO_ORDER]))
