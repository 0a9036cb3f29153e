"""Time "Past runs" on a run of 10,000 model calls, in Chromium: `python benchmarks/studio.py [SCREENSHOT.png]`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from timing import model_server

FILLER = "The parcel came late and its box was wet, so the customer would like a refund. " * 6
PROGRAM = f"""for each $i in %range 1 10000:
    $answer = infer "{FILLER}Größe, ticket $i"
end
%print "All tickets are read."
%write done.txt "done"
%read missing.txt
"""


def measure(page: Page) -> None:
    def timed(name: str, act: Callable[[], object], shown: str, count: str = "") -> None:
        began = time.perf_counter()
        act()
        page.wait_for_function(
            "([a, b]) => document.getElementById('call')?.textContent.includes(a)"
            " && document.getElementById('calls-found').textContent === b",
            arg=[shown, count],
        )
        print(f"{name:<32} {time.perf_counter() - began:.2f} s")

    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").wait_for()
    search, failures = page.get_by_label("Find a call"), page.get_by_label("Only failures")
    timed("Open the run", page.locator("button.run").click, "missing.txt")
    timed("Text in one answer", lambda: search.fill("ODD 7777"), "ticket 7777", "1 call found")
    timed("Text in every prompt", lambda: search.fill("GRÖSSE"), "Call 1 ", "10,000 calls found")
    timed("A number", lambda: search.fill("#9000"), "Call 9000", "1 call found")
    timed("The failure", lambda: (search.fill(""), failures.check()), "missing.txt", "1 call found")
    failures.uncheck()
    print(f"Elements in the panel: {page.locator('#past *').count()}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, model_server(0) as url, sync_playwright() as playwright:
        Path(scratch, "main.ss").write_text(PROGRAM, encoding="utf-8")
        Path(scratch, "config.toml").write_text(f'[llm]\nmodel = "loopback"\nbase_url = "{url}"\napi_key = "none"\n')
        env = {"PATH": os.environ["PATH"], "HOME": scratch, "STRUSKY_HOME": f"{scratch}/.home"}
        strusky = [sys.executable, "-m", "ss"]
        subprocess.run([*strusky, "main.ss", "--config", "config.toml"], cwd=scratch, env=env, capture_output=True)
        command = [*strusky, "studio", "--no-browser"]
        with subprocess.Popen(command, cwd=scratch, env=env, stdout=subprocess.PIPE, text=True) as studio:
            assert studio.stdout
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1400, "height": 1000}, bypass_csp=True)  # for the waits
                page.goto(studio.stdout.readline().strip())
                page.locator(".cm-content").get_by_text("missing.txt").first.wait_for()
                measure(page)
                if sys.argv[1:]:
                    page.screenshot(path=sys.argv[1])
            finally:
                studio.terminate()


if __name__ == "__main__":
    main()
