"""The studio's main paths in a stock Firefox, and one run against a real llama-server.

Playwright needs its own patched Firefox, or a BiDi command that Firefox 157 lacks. Selenium brings trio, which would
then slow every process of the suite that makes a request. So these tests send geckodriver their commands themselves.
"""

import re
import time

import anyio
import pytest
from playwright.sync_api import expect
from support.paths import installed
from support.serving import serving
from support.studio_page import LOOP, press
from support.studio_page import browser as browser
from support.studio_page import studio as studio
from support.studio_page import visit as visit

from ss.host.console import Console
from ss.models.embedded import weights
from ss.runtime.entry import agree_to_config
from ss.runtime.journal.runs import past_runs

QUIET = {
    "network.dns.disabled": True,  # with no names and no proxy, a service that is not listed here reaches nothing
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "toolkit.telemetry.unified": False,
}
COLLECT_FAULTS = """
window.faults = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
  addEventListener(kind, (event) => faults.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`));
"""
FIND = """
const roots = [document, ...[...document.querySelectorAll(".note")].flatMap((note) => note.shadowRoot ?? [])];
const found = roots.flatMap((root) => [...root.querySelectorAll(arguments[0])]).filter((one) => one.checkVisibility());
"""
BACKSPACE, ENTER, CONTROL, END, HOME = "\ue003", "\ue007", "\ue009", "\ue010", "\ue011"  # as WebDriver numbers them


def once(look, fits=bool):
    """What `look` gives as soon as that fits, or else when patience ends."""
    deadline = time.monotonic() + 30
    while not fits(seen := look()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return seen


class Firefox:
    """What a person does in it. Each step waits for the page, which redraws itself."""

    def __init__(self, client):
        self.client = client

    def send(self, command, method="POST", **body):
        reply = self.client.request(method, command, json=body if method == "POST" else None)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def script(self, source, *values):
        return self.send("execute/sync", script=source, args=values)

    def texts(self, selector):
        return self.script(FIND + "return found.map((each) => each.textContent)", selector)

    def shows(self, selector, *wanted):
        assert once(lambda: self.texts(selector), [*wanted].__eq__) == [*wanted]

    def mentions(self, selector, wanted):
        assert wanted in once(lambda: "".join(self.texts(selector)), lambda seen: wanted in seen)

    def click(self, selector, text=None):
        first = "return found.find((each) => !each.disabled && !each.ariaDisabled"
        first += " && [null, each.textContent].includes(arguments[1]))"

        def attempt():
            if not (found := self.script(FIND + first, selector, text)):
                return "not there, or disabled"
            [element] = found.values()
            return self.client.post(f"element/{element}/click", json={}).json()["value"]  # why not, if it failed

        assert once(attempt, lambda trouble: trouble is None) is None

    def press(self, name):
        self.click("button", name)

    def type(self, *keys):
        self._keyboard((move, key) for key in "".join(keys) for move in ("keyDown", "keyUp"))

    def control(self, key):
        self._keyboard([("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)])

    def _keyboard(self, moves):
        actions = [{"type": move, "value": key} for move, key in moves]
        self.send("actions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    options = {"binary": installed("firefox", "firefox-esr"), "args": ["--headless"], "prefs": QUIET}
    scratch = tmp_path_factory.mktemp("firefox")
    command = [installed("geckodriver"), "--port", "0", "--websocket-port", "0", "--profile-root", scratch]
    with serving(command, scratch / "log") as client:
        firefox = Firefox(client)
        session = firefox.send("session", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})
        client.base_url = address = client.base_url.join(f"/session/{session['sessionId']}")
        try:
            firefox.send("window/rect", width=1400, height=900)
            yield firefox
        finally:
            firefox.send(address, "DELETE")  # returns once Firefox has ended


@pytest.fixture
def in_firefox(firefox, studio, folder):
    def open_program(source):
        (folder / "main.ss").write_text(source)
        firefox.send("url", url=studio.address)
        firefox.script(COLLECT_FAULTS)
        firefox.shows("#name", "main.ss")
        return firefox

    yield open_program
    faults = firefox.script("const { faults } = window; localStorage.clear(); return faults")
    firefox.send("url", url="about:blank")
    assert faults == []


def test_firefox_saves_an_edit_and_keeps_undo_and_the_cursor(in_firefox, folder):
    (folder / "other.ss").write_text("# other")
    tab = in_firefox("%print 1")
    tab.shows("#saved", "Saved")
    tab.control(END)
    tab.type("2", ENTER, "# café")
    tab.shows("#saved", "Saved")
    assert (folder / "main.ss").read_text(encoding="utf-8") == "%print 12\n# café"
    tab.type(HOME, "#")
    for name in ("other.ss", "main.ss"):
        tab.press(name)
        tab.shows("#name", name)
    tab.control("z")
    tab.type(BACKSPACE, " ")
    tab.shows("#saved", "Saved")
    assert (folder / "main.ss").read_text(encoding="utf-8") == "%print 12 # café"


@pytest.mark.parametrize("first", ["", BACKSPACE], ids=["typed over", "deleted first"])
def test_firefox_takes_in_no_note_after_select_all(in_firefox, folder, first):
    tab = in_firefox('%print 1\nshow "Hi there"\n%print 2')
    tab.shows(".reading .primary", "Accept")
    assert len(tab.texts(".note")) == 3
    tab.control("a")
    tab.type(first, "# new")
    tab.shows(".cm-line", "# new")
    tab.shows("#saved", "Saved")
    assert (folder / "main.ss").read_text() == "# new"


def test_firefox_accepts_a_loose_lines_reading(in_firefox, folder):
    tab = in_firefox("")
    tab.click(".cm-content")
    tab.type('show "Hi there"')
    tab.shows(".says", 'Show "Hi there".')
    tab.press("Accept")
    tab.shows(".accepted", "✓")
    assert '%print \\"Hi there\\"' in (folder / "main.ss.lock").read_text()
    tab.press("Run")
    tab.shows("#output", "Hi there")
    assert (folder / "main.ss").read_text() == 'show "Hi there"'


def test_firefox_runs_with_an_input_by_the_keys_and_answers_a_question(in_firefox, folder):
    source = 'input $n as number\n%print "<i>Look</i>"\n$m = %ask "How many?"\n%print ($n / $m)'
    tab = in_firefox(source)
    tab.click("[name=n]")
    tab.type("6")
    tab.click(".cm-line")
    tab.control(ENTER)
    tab.shows("#question h3", "How many?")
    tab.shows("#output", "<i>Look</i>")
    tab.shows("#question [aria-disabled]")
    tab.type("3", ENTER)  # the question has taken the keyboard
    tab.shows("#output pre", "<i>Look</i>", "2")
    tab.shows("#progress .badge", "done")
    assert (len([*past_runs()]), (folder / "main.ss").read_text()) == (1, source)


def test_firefox_stops_resumes_and_looks_back_at_a_call(in_firefox, studio, folder):
    tab = in_firefox(LOOP)
    tab.click("[name=n]")
    tab.type("5")
    tab.press("Run")
    tab.mentions("#progress", "item 4 of 5")
    tab.press("Stop")
    tab.mentions("#output", "in flight")
    studio.gate.set()
    tab.shows("#progress .badge", "stopped")
    tab.press("Resume")
    tab.shows("#progress .badge", "done")
    assert (folder / "out/rows.csv").read_text().splitlines()[-1] == "5,<b>q 5</b>"
    assert sorted(studio.asked) == ["q 1", "q 2", "q 3", "q 4", "q 5"]

    tab.press("Past runs")
    tab.click("button.run")
    tab.shows("#call pre", "q 1", "<b>q 1</b>")
    tab.click("#past [role=option]:nth-child(3)")
    tab.shows("#call pre", "q 3", "<b>q 3</b>")


@pytest.fixture
def llama_server(tmp_path):
    """The address of a real one, with the smallest chat model."""
    command = [installed("llama-server"), "--host", "127.0.0.1", "--port", "0", "--offline", "--ctx-size", "512"]
    model = anyio.run(weights.obtain, "HuggingFaceTB/SmolLM2-135M-Instruct", print)
    with serving([*command, "--threads", "1", "--no-warmup", "--model", model], tmp_path / "llama.log") as client:
        while client.get("/health").status_code == 503:  # still loading
            time.sleep(0.05)
        yield client.base_url.join("/v1")


@pytest.mark.real_model
def test_a_run_asks_a_real_llama_server(llama_server, visit, studio, folder):
    config = f'[llm]\nmodel = "small"\nbase_url = "{llama_server}"\napi_key = ""\ntemperature = 0\nmax_tokens = 40\n'
    (folder / "config.toml").write_text(config)
    agree_to_config(folder / "config.toml", Console())
    page = visit('input $land\n%print (infer "What is the capital of $land? Answer in one word.")')
    page.locator("[name=land]").fill("France")
    press(page, "Run")
    expect(page.locator("#progress .badge").first).to_have_text(re.compile("done|failed"), timeout=120_000)
    assert page.locator("#ending .error").all_text_contents() == []
    expect(page.locator("#output")).to_contain_text("Paris")
    answer = page.locator("#output").inner_text().strip()
    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").click()
    expect(page.locator("#call pre")).to_have_text(["What is the capital of France? Answer in one word.", answer])
    expect(page.locator("#call")).to_contain_text(re.compile(r"small · \d+ tokens"))
    assert studio.asked == []  # the scripted model had no part in it
