"""A model server that answers the decoder's questions from a script: {line: code}."""

import json

from model_server import ModelServer


def asked_line(body):
    asked = (message["content"].splitlines()[-1] for message in reversed(body["messages"]) if message["role"] == "user")
    return next(line for line in asked if line.startswith("# "))[2:]


def is_decoding(body):
    return body["messages"][0]["role"] == "system" and "exact code" in body["messages"][0]["content"]


def decoder_server(script, infer=lambda body: "an answer"):
    def reply(body):
        return json.dumps({"code": script.get(asked_line(body), "pass")}) if is_decoding(body) else infer(body)

    return ModelServer(reply)
