"""A small editor for tests: it speaks the protocol to a language server that runs in a thread."""

import json
import os
import queue
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import anyio

from ss.apps.lsp.server import serve
from ss.runtime.settings import Settings


class Editor:
    def __init__(self, to_server, from_server):
        self._to, self._from, self._numbers = to_server, from_server, count(1)
        self._messages, self._versions = queue.Queue(), {}
        threading.Thread(target=self._listen, daemon=True).start()
        self._unread = []

    def _listen(self):
        while header := self._from.readline():
            name, _, size = header.partition(b": ")
            assert name == b"Content-Length", header
            while self._from.readline().strip():
                pass
            self._messages.put(json.loads(self._from.read(int(size))))

    def _take(self, fits):
        while not (found := next(filter(fits, self._unread), None)):
            self._unread.append(self._messages.get(timeout=120))
        self._unread.remove(found)
        return found

    def tell(self, method, params=None, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._to.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._to.flush()

    def send(self, method, params=None):
        """Make a request. The function that it gives waits for the result, or for the error."""
        self.tell(method, params, id=(number := next(self._numbers)))
        return lambda: (found := self._take(lambda each: each.get("id") == number)).get("error") or found["result"]

    def start(self, *folders, encoding="utf-16"):
        able = {
            "general": {"positionEncodings": [encoding]},
            "textDocument": {"hover": {"contentFormat": ["markdown"]}},
        }
        roots = [{"uri": each.as_uri(), "name": each.name} for each in folders]
        return self.send("initialize", {"processId": None, "capabilities": able, "workspaceFolders": roots})()

    def type(self, text, file="main.ss"):
        """Open the file with this text, or change it to that."""
        version = self._versions[file] = self._versions.get(file, 0) + 1
        document = {"uri": uri(file), "version": version}
        if version == 1:
            self.tell("textDocument/didOpen", {"textDocument": document | {"languageId": "strusky", "text": text}})
        else:
            self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def problems(self, file="main.ss"):
        """The next that are published for the latest text."""
        place = uri(file), self._versions[file]
        found = self._take(lambda each: tuple(map(each.get("params", {}).get, ("uri", "version"))) == place)
        return found["params"]["diagnostics"]

    def at(self, what, line, character, file="main.ss", **more):
        place = {"textDocument": {"uri": uri(file)}, "position": {"line": line, "character": character}}
        return self.send(f"textDocument/{what}", place | more)()

    def hover(self, line, character=0, file="main.ss"):
        return self.at("hover", line, character, file)["contents"]["value"]

    def format(self, file="main.ss"):
        options = {"tabSize": 4, "insertSpaces": True}
        return self.send("textDocument/formatting", {"textDocument": {"uri": uri(file)}, "options": options})


def uri(file):
    return file if file.startswith("untitled:") else Path(file).absolute().as_uri()


def corners(found):
    return tuple(found["range"][end][part] for end in ("start", "end") for part in ("line", "character"))


@contextmanager
def editing(*folders, encoding="utf-16", **settings):
    (incoming, to_server), (from_server, outgoing) = os.pipe(), os.pipe()
    server = threading.Thread(target=anyio.run, args=(serve, Settings(**settings), incoming, outgoing), daemon=True)
    server.start()
    with open(from_server, "rb") as reading:
        try:
            with open(to_server, "wb") as writing:
                (editor := Editor(writing, reading)).start(*folders, encoding=encoding)
                yield editor
        finally:
            server.join()
            os.close(incoming)
