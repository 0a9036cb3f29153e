"""A real `strusky studio` and a real browser, for the tests that import these fixtures."""

import asyncio
import threading
import time
import uuid
from types import SimpleNamespace

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from ss.host.console import Console
from ss.runtime.entry import agree_to_config
from support.fitting_model import reply as fitting_reply
from support.paths import installed
from support.scripted_decoder import decoder_server

_BROWSER = pytest.StashKey()
SCRIPT = {'show "Hi there"': 'print("Hi there")', "shorten $a as $b": "judgement()"}
SCRIPT["infer shorten $a as $b"] = 'b = infer("shorten $a")'
LOOP = """input $n as number = 2
$rows = []
for each $i in %range 1 $n:
    $a = infer "q $i"
    %append $rows {"item": $i, "answer": $a}
end
%write out/rows.csv $rows
"""


@pytest.fixture
def studio(folder, spawn):
    gate, asked = threading.Event(), []

    def infer(body):
        asked.append(prompt := body["messages"][0]["content"])
        if prompt == "q 4":
            gate.wait(60)
        return fitting_reply(body) if body.get("response_format") else f"<b>{prompt}</b>"

    with decoder_server(SCRIPT, infer) as server:
        (folder / "config.toml").write_text(server.config)
        agree_to_config(folder / "config.toml", Console())
        (folder / "main.ss").write_text("")
        process = spawn("studio", "--port", 0, "--no-browser", "--allow-local")
        address = process.stdout.readline().strip()
        with httpx2.Client(base_url=address.partition("/?")[0], trust_env=False, timeout=60) as client:
            yield SimpleNamespace(address=address, client=client, gate=gate, asked=asked, process=process)
        gate.set()


@pytest.fixture
def browser(request):
    """One for the whole session, however many test files import this."""
    if _BROWSER not in request.config.stash:
        found = installed("chromium", "chromium-browser", "google-chrome")
        expect.set_options(timeout=30_000)
        playwright = sync_playwright().start()
        request.config.add_cleanup(lambda: (asyncio._set_running_loop(playwright._loop), playwright.stop()))
        request.config.stash[_BROWSER] = playwright.chromium.launch(executable_path=found, args=["--disable-quic"])
    # Playwright leaves its event loop marked as running in this thread, where later tests must start their own.
    browser = request.config.stash[_BROWSER]
    asyncio._set_running_loop(browser._loop)
    yield browser
    asyncio._set_running_loop(None)


@pytest.fixture
def visit(browser, studio, folder):
    context, faults = browser.new_context(viewport={"width": 1400, "height": 800}), []

    def open_page(source=None):
        if source is not None:
            (folder / "main.ss").write_text(source)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1") or faults.append(request.url))
        page.goto(studio.address)
        expect(page.locator("#name")).to_have_text("main.ss")
        return page

    yield open_page
    context.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def ready(page):
    """Wait until a question takes a key press."""
    expect(page.locator("#question form")).to_be_visible()
    expect(page.locator("#question [aria-disabled]")).to_have_count(0)


def start(client, path, **more):
    """Ask for a run of the program as it is saved, as the page does."""
    version = client.get("/api/file", params={"path": path}).json()["version"]
    return client.post("/api/start", json={"path": path, "version": version, "request": uuid.uuid4().hex, **more})


def ended(client):
    while (live := client.get("/api/watch").json()["live"])["status"] == "running":
        time.sleep(0.02)
    return live
