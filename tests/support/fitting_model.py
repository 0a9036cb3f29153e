"""A stand-in model whose answers fit any shape, and which reads the examples' plain lines."""

import json

from ss.runtime.loading.lock import read_lock
from support.paths import ROOT
from support.scripted_decoder import asked_line, is_decoding

ANSWER = "A plain answer."


def fitting(schema):
    if "anyOf" in schema:
        return fitting(schema["anyOf"][0])
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: fitting(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        return [fitting(schema["items"])]
    text = "2026-01-31" if "pattern" in schema else ANSWER
    return {"boolean": True, "number": schema.get("minimum", 1), "string": text}[schema["type"]]


def reply(body):
    if is_decoding(body):  # the manual's plain lines are those of the examples
        saved = (each for path in ROOT.glob("examples/*.ss") for each in read_lock(path).reading)
        return json.dumps({"code": next("\n".join(each.exact) for each in saved if each.line == asked_line(body))})
    form = body.get("response_format")
    return json.dumps(fitting(form["json_schema"]["schema"])) if form else ANSWER
