"""A model server that answers the decoder's questions from a script: {line: (kind, reading)}."""

import json

from model_server import ModelServer


def asked_line(body):
    return next(m["content"] for m in reversed(body["messages"]) if "Line: " in m["content"]).rpartition("Line: ")[2]


def is_decoding(body):
    return body["messages"][0]["role"] == "system" and "exact code" in body["messages"][0]["content"]


def decoder_server(script, infer=lambda body: "an answer"):
    def reply(body):
        if not is_decoding(body):
            return infer(body)
        kind, *reading = script.get(asked_line(body), ("?",))
        asks_kind = "Name the kind" in body["messages"][0]["content"]
        return json.dumps({"code": kind if asks_kind else reading[0] if reading else "?"})

    return ModelServer(reply)
