"""A loopback OpenAI-compatible server for tests.

`reply(body)` gives the answer as text, or `(status, body, headers)` where the body is JSON or raw bytes.
"""

import json
import math
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}
    choice["message"].update(message)
    return {"id": "test", "object": "chat.completion", "model": "test-model", "choices": [choice], "usage": usage}


def with_odds(*tokens):
    """Each token is its text, or its rivals' odds with itself first."""
    steps = [each if isinstance(each, dict) else {each: 1} for each in tokens]
    listed = [[{"token": text, "logprob": math.log(odds)} for text, odds in step.items()] for step in steps]
    body = completion("".join(each[0]["token"] for each in listed))
    body["choices"][0]["logprobs"] = {"content": [each[0] | {"top_logprobs": each} for each in listed]}
    return 200, body, {}


def error(status, message, headers=None, **more):
    return status, {"error": {"message": message, **more}}, headers or {}


def ok(*args, **options):
    return 200, completion(*args, **options), {}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.paths.append(self.path)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        answer = self.server.reply(body)
        if isinstance(answer, str):
            asked = sum(len(message["content"]) for message in body["messages"])
            usage = {"prompt_tokens": asked // 4 + 1, "completion_tokens": len(answer) // 4 + 1}
            answer = 200, completion(answer, usage=usage), {}
        self._answer(*answer)

    def do_GET(self):
        listed = [{"id": name} for name in self.server.models] or None  # as Ollama has it
        self._answer(200 if self.path == "/v1/models" else 404, {"data": listed}, {})

    def _answer(self, status, payload, headers):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply
        self.requests = []
        self.headers = []
        self.paths = []
        self.models = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.config = f'[llm]\nmodel = "test-model"\nbase_url = "{self.url}"\napi_key = ""\n'

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client that cancels just hangs up
            super().handle_error(request, client_address)
