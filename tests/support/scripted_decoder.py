"""A model server that answers the decoder's questions from a script: {line: code}. A list is a code for each try."""

import json

from ss.prompts import DECODER_PROMPT
from support.model_server import ModelServer


def asked_line(body):
    return body["messages"][-1]["content"].rpartition("\n")[2].removeprefix("> ")


def is_decoding(body):
    return body["messages"][0]["content"].startswith(DECODER_PROMPT)


def decoder_server(script, infer=lambda body: "an answer"):
    def reply(body):
        if not is_decoding(body):
            return infer(body)
        code = script.get(asked_line(body), "pass")
        return json.dumps({"code": code if isinstance(code, str) else code[len(body["messages"]) // 2 - 1]})

    return ModelServer(reply)
