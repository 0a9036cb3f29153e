"""A loopback site: `with Site() as site: url = site.page("/a", "<p>Hello</p>")`."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.requests = []  # (target, headers) of each request, in order
        self.posts = []  # (target, body) of each POST
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def route(self, path, answer):
        """Answer `path` by calling `answer(handler)`. Returns its address."""
        self.routes[path] = answer
        return self.url + path

    def page(self, path, body="", content_type="text/html; charset=utf-8", status=200, headers=None):
        data = body.encode() if isinstance(body, str) else body
        fields = {"Content-Type": content_type, "Content-Length": len(data), **(headers or {})}
        return self.route(path, lambda handler: handler.reply(status, fields, data))

    def redirect(self, path, to):
        return self.page(path, status=302, headers={"Location": to})

    def drip(self, path):
        """A page that keeps arriving and never ends."""

        def answer(handler):
            handler.reply(200, {"Content-Type": "text/plain", "Connection": "close"})
            while not self.closing.wait(0.01):
                handler.wfile.write(b".")

        return self.route(path, answer)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):  # clients hang up on purpose
            super().handle()

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        if answer := self.server.routes.get(urlsplit(self.path).path):
            answer(self)
        else:
            self.reply(404, {"Content-Length": 0})

    do_HEAD = do_GET

    def do_POST(self):
        self.server.posts.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
        self.do_GET()

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
