"""The same choices with xllamacpp itself: classify.py MODEL.gguf plain|tuned"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

import xllamacpp

TEAMS = ["billing", "delivery", "repairs", "account"]
instruction, messages = Path("instruction.txt").read_text(), Path("messages.txt").read_text().splitlines()
params = xllamacpp.CommonParams()
params.model.path, params.verbosity, params.n_ctx = sys.argv[1], -1, 2048


def plain():
    server = xllamacpp.Server(params)
    schema = {"type": "object", "properties": {"team": {"enum": TEAMS}}, "required": ["team"]}
    for message in messages:
        request = {
            "messages": [{"role": "user", "content": f"{instruction}\nMessage: {message}"}],
            "response_format": {"type": "json_schema", "json_schema": {"schema": schema}},
            "chat_template_kwargs": {"enable_thinking": False},
            "temperature": 0,
        }
        yield server.handle_chat_completions(request)["choices"][0]["message"]["content"].split('"')[-2]


def tuned():
    """No chat template, the instruction read once and copied to four slots, and one token for an answer."""

    params.n_parallel, params.n_ctx, params.kv_unified, params.slot_save_path = 4, 2048, False, "./"
    params.warmup = params.fit_params = False
    params.no_extra_bufts, params.cache_ram_mib, params.hostnames = True, 0, ["127.0.0.1"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = os.cpu_count()
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    server = xllamacpp.Server(params)

    def post(route, **body):
        with urlopen(Request(server.listening_address + route, json.dumps(body).encode())) as reply:
            return json.load(reply)

    start = f"{instruction}\nThe teams are: {', '.join(TEAMS)}.\nMessage:"
    post("/completion", prompt=start, n_predict=0, id_slot=0)
    for slot, action in enumerate(["save", "restore", "restore", "restore"]):
        post(f"/slots/{slot}?action={action}", filename="start.kv")
    grammar = "root ::= " + " | ".join(f'" {team}"' for team in TEAMS)

    def team(message):
        said = post("/completion", prompt=f"{start} {message}\nTeam:", n_predict=1, temperature=0, grammar=grammar)
        return next(each for each in TEAMS if each.startswith(said["content"].strip()))

    with ThreadPoolExecutor(4) as pool:
        yield from pool.map(team, messages)


print(*(tuned() if sys.argv[2] == "tuned" else plain()), sep="\n")
