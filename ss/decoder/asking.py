"""Choosing through a model server: a schema whose one field lists the possible answers, and three tries."""

import json
import re
from collections.abc import Callable

from pydantic import BaseModel, ValidationError

from ss.decoder.questions import Question, lesson, pose
from ss.models.base import Model, Reply, Request, Unusable
from ss.prompts import DECODER_PROMPT, read_prompt
from ss.values import unfenced

TRIES = 3
_MOST_LISTED = 60  # in the prompt, for servers that ignore schemas
_LONGEST_ENUM = 14_000  # characters; hosted services refuse larger schemas


class _Answer(BaseModel):
    code: str


class Asking:
    shortlist = 20

    def __init__(self, model: Model, jobs: int, on_reply: Callable[[Reply], None]) -> None:
        self.model = model
        self.jobs = jobs
        self.on_reply = on_reply

    async def choose(self, question: Question) -> dict[str, float]:
        options = {_plain(option): option for option in question.options}
        instruction, examples = lesson(question.topic)
        messages = [
            {"role": "system", "content": f"{DECODER_PROMPT}\n{instruction}\n{read_prompt('decoder-json.txt')}"}
        ]
        for asked, answer in examples:
            reply = json.dumps({"code": _plain(answer)}, ensure_ascii=False)
            messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]
        messages.append({"role": "user", "content": pose(question.line, question.tools)})
        listed = len(options) <= 1000 and sum(map(len, options)) <= _LONGEST_ENUM
        code = {"type": "string", "enum": list(options)} if listed else {"type": "string"}
        schema = {"type": "object", "properties": {"code": code}, "required": ["code"], "additionalProperties": False}
        by_key = {_key(plain): option for plain, option in options.items()}
        for attempt in range(1, TRIES + 1):
            try:
                answered = await self.model.complete(Request(messages, schema, temperature=0))
            except Unusable as unusable:
                self.on_reply(unusable.reply)
                if attempt == TRIES:
                    raise
                continue
            self.on_reply(answered)
            written = _code(answered.text)
            if chosen := options.get(written) or by_key.get(_key(written)):
                return {chosen: 1.0}
            messages = [*messages, {"role": "assistant", "content": answered.text}, _correction(written, list(options))]
        return {}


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


def _correction(written: str, options: list[str]) -> dict[str, str]:
    words = set(re.findall(r"\w+", written))
    nearest = sorted(options, key=lambda each: len(words ^ set(re.findall(r"\w+", each))))[:_MOST_LISTED]
    return {"role": "user", "content": "\n".join([read_prompt("decoder-retry.txt"), *dict.fromkeys([*nearest, "?"])])}
