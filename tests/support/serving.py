"""Runs a real server for the length of a test."""

import re
import subprocess
import time
from contextlib import contextmanager

import httpx2


@contextmanager
def serving(command, log, env=None):
    """Start a server on a port of its choice, and give a client for the address that it announces."""
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, env=env)
    try:
        while not (ready := re.search(r"(?i)listening on \S*(127\.0\.0\.1:\d+)\s", log.read_text(errors="replace"))):
            assert server.poll() is None, log.read_text(errors="replace")
            time.sleep(0.05)
        with httpx2.Client(base_url=f"http://{ready[1]}", trust_env=False, timeout=120) as client:
            yield client
    finally:
        server.terminate()  # so that it ends its own children
        try:
            server.wait(10)
        finally:
            server.kill()
            server.wait()
