"""Helpers for tests that run `strusky watch` as a real process."""

import json
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

from ss.runtime.journal.runs import past_runs


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def post(address, body, method="POST"):
    request = urllib.request.Request(address, body if isinstance(body, bytes) else json.dumps(body).encode())
    request.method = method
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as reply:
            return reply.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def lines(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def statuses():
    return [run.status for run in past_runs()][::-1]


def stop(watcher):
    watcher.terminate()
    out, err = watcher.communicate(timeout=30)
    status = 1 if sys.platform == "win32" else 0  # there one process can only kill another
    assert watcher.returncode == status and "Traceback" not in err, err
    return out, err
