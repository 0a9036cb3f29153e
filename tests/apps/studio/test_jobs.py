"""The whole job in the studio, in a real browser: templates, results in place, %review, %score and triggers."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.model_server import ModelServer, with_odds
from support.studio_page import LOOP, ended, press, ready, start
from support.studio_page import browser as browser
from support.studio_page import studio as studio
from support.studio_page import visit as visit

from ss.apps.studio.previews import preview
from ss.host.console import Console
from ss.lang import limits
from ss.runtime.entry import agree_to_config


def use_model(server, more=""):
    Path("config.toml").write_text(server.config + more)
    agree_to_config(Path("config.toml"), Console())


def run_job(page, name):
    page.locator("#jobs").get_by_role("button", name=name).click()
    expect(page.locator("#name")).to_contain_text("job_")
    press(page, "Run")
    confirm = page.get_by_role("button", name="Yes, run it")
    expect(confirm.or_(page.locator("#progress .badge")).first).to_be_visible()
    if confirm.is_visible():
        confirm.click()


def label(body):
    cues = {"charged": "billing", "VAT": "billing", "parcel": "delivery", "kettle": "faulty item", "log in": "account"}
    found = next(
        (each for cue, each in cues.items() if cue in body["messages"][0]["content"].partition("To guide")[0]), None
    )
    return with_odds('{"answer": "', {found: 0.95} if found else {"billing": 0.5}, '"}')


def test_labels_are_reviewed_by_keyboard_across_a_reload_and_a_stop_and_scored(visit, studio):
    with ModelServer(label) as server:
        use_model(server)
        page = visit()
        run_job(page, "Label messages")
        review = page.get_by_role("form", name="Review")
        expect(review).to_contain_text("Row 1 of 3")
        expect(review).to_contain_text("The box came crushed")
        ready(page)
        page.keyboard.type("zzz\n")
        expect(review.get_by_role("alert")).to_be_visible()
        review.get_by_role("textbox").fill("deli")
        studio.client.get(studio.address)
        first = studio.client.get("/api/watch").json()["live"]
        page.keyboard.press("Enter")
        expect(review).to_contain_text("Row 2 of 3")
        stale = {"number": first["number"], "asking": first["asking"], "text": "1"}
        assert studio.client.post("/api/answer", json=stale).status_code == 409
        page.reload()
        expect(review).to_contain_text("Row 2 of 3")
        expect(review.get_by_role("textbox")).to_be_focused()
        ready(page)
        page.keyboard.type("4\n")
        expect(review).to_contain_text("Row 3 of 3")
        press(page, "Stop for now")
        press(page, "Resume this run")
        expect(review.get_by_role("progressbar")).to_have_attribute("value", "2")
        ready(page)
        page.keyboard.press("Enter")
        expect(page.locator("#results .score .figures")).to_contain_text("83.3%accuracy5 of 6")
        assert len(server.requests) == 8
    expect(page.locator("#results .mistakes tbody tr")).to_contain_text(["The box came crushed"])
    expect(page.locator("#results .labels tbody tr").first).to_have_text("billing67%100%2")
    press(page, "checked")
    expect(page.locator(".file td:nth-child(4)")).to_have_text(["delivery", "account", "billing"])

    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").click()
    expect(page.locator("#past-files tbody tr")).to_have_count(5 + 15)  # the first sheet, and the examples
    press(page, "Show its tables, scores and charts")
    expect(page.locator("#past-registers .mistakes")).to_contain_text("The box came crushed")


def test_a_report_is_shown_as_a_page_as_word_and_as_its_chart(visit):
    pytest.importorskip("matplotlib", reason="needs the charts extra")
    with ModelServer(lambda _: "Sales rose <b>each</b> month.") as server:
        use_model(server)
        page = visit()
        run_job(page, "Write a report")
        word, web = page.get_by_role("group", name="out/sales.docx"), page.frame_locator("#results iframe")
        for report in (word, web.locator("body")):
            expect(report.get_by_role("heading")).to_have_text("Sales by month")
            expect(report).to_contain_text("Sales rose <b>each</b> month.")
            expect(report.locator("tbody tr").last).to_contain_text("798.85")
    for picture in (word.locator("img"), web.locator("img"), page.locator(".register img")):
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("group", name="out/sales.html").get_by_role("button", name="Enlarge").click()
    expect(page.frame_locator("dialog iframe").get_by_role("heading")).to_be_visible()


def test_a_trial_shows_what_it_would_write_and_a_written_page_can_do_nothing(visit, folder):
    with ModelServer(lambda _: "") as other:
        tags = f"<p>Calm</p><script>document.write('ran')</script><img src='{other.url}'><a href='{other.url}'>go</a>"
        tags += f"<meta http-equiv='refresh' content='0;url={other.url}'><style>@import '{other.url}';</style>"
        page = visit(f"{LOOP}%write out/page.html {json.dumps(tags)}\n%write out/rows.json $rows\n%write z.txt 12\n")
        answered = []
        page.on("response", lambda response: answered.append(response.url))
        press(page, "Try on 3 items")
        expect(page.locator("#results")).to_contain_text("would have written")
        for name in ("out/rows.csv", "out/rows.json"):
            rows = page.get_by_role("group", name=name).locator("tbody tr")
            expect(rows).to_have_text(["1<b>q 1</b>", "2<b>q 2</b>"])
        body = page.frame_locator("#results iframe").locator("body")
        body.get_by_text("go").click()
        expect(body).to_have_text("Calmgo")
        expect(page.locator("#results iframe")).to_have_attribute("sandbox", "")
        press(page, "Show")
        expect(page.get_by_role("group", name="z.txt").locator("pre")).to_have_text("12")
        assert not other.requests and not any(url.startswith(other.url) for url in answered)
    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").click()
    press(page, "Show its tables, scores and charts")
    page.locator("#past-registers").get_by_role("button", name="Enlarge").click()
    expect(page.locator("dialog tbody tr")).to_have_count(2)
    assert not (folder / "out").exists() and page.locator("#results a").count() == 0


def test_the_jobs_come_first_and_notify_says_what_to_set_up_and_posts(visit, folder):
    page = visit()
    expect(page.locator("#jobs button")).to_have_count(7)
    with ModelServer(lambda _: "Tea sold best.") as server, ModelServer(lambda _: (200, {}, {})) as hook:
        use_model(server)
        press(page, "Post a digest")
        expect(page.locator("#dialog")).to_contain_text("HOOK_TOKEN")
        press(page, "OK")
        assert (folder / "examples/job_notify.toml").exists() and "HOOK_TOKEN" in Path("job_notify.ss").read_text()
        page.locator("[name=address]").fill(hook.url)
        press(page, "Run")
        press(page, "Yes, run it")
        expect(page.locator("#progress .badge")).to_have_text("done")
    assert hook.requests == [{"text": "Tea sold best."}]


def test_triggers_show_their_runs_and_notice_a_watcher(visit, spawn, folder):
    page = visit('input $file = "a"\ntrigger every "0 8 1 1 *"\ntrigger file "./in/*.txt" -> $file\n%print $file\n')
    panel = page.locator("#triggers")
    (folder / "in").mkdir()
    expect(panel).to_contain_text("no watcher is running")
    expect(panel).to_contain_text("strusky watch main.ss")
    expect(panel.locator(".card").first).to_contain_text("Next: Jan 1")
    watcher = spawn("watch", "main.ss")
    expect(panel.locator(".badge").first).to_have_text("a watcher is running")
    (folder / "in/a.txt").write_text("a")
    expect(panel.locator(".card").last.locator(".badge")).to_have_text("done")
    watcher.terminate()


def test_the_new_routes_are_guarded_and_keep_to_the_folder(studio, folder):
    client = studio.client
    assert {client.get(f"/api/{each}").status_code for each in ("preview", "results", "registers", "triggers")} == {403}
    client.get(studio.address)
    (folder.parent / "outside.csv").write_text("a\n1")
    (folder / "link.csv").symlink_to(folder.parent / "outside.csv")
    for name in ("config.toml", "../outside.csv", "link.csv", ".env", "../outside.ss"):
        for route in ("preview", "triggers"):
            assert client.get(f"/api/{route}", params={"path": name}).status_code == 403, name
    for name in ("bad.xlsx", "bad.docx"):
        (folder / name).write_text("no")
        assert "damaged" in client.get("/api/preview", params={"path": name}).json()["message"]
    (folder / "main.ss").write_text('input $event = ""\ntrigger webhook -> $event\n%write a.txt "x"\n')
    status = client.get("/api/triggers", params={"path": "main.ss"}).json()
    assert status.keys() == {"watching", "triggers", "command"} and "token" not in str(status)
    number = start(client, "main.ss", first=3).json()["number"]
    assert ended(client)["status"] == "done"
    asked = [{"number": number}, {"number": number + 1}, {}]
    assert [client.get("/api/preview", params={"path": "a.txt"} | each).status_code for each in asked] == [
        200,
        409,
        400,
    ]


def test_what_is_cut_says_so(folder, monkeypatch):
    (file := folder / "wide.csv").write_text((",".join(["x" * 5_001] + ["y"] * 100) + "\n") * 202)
    [part] = preview(file)["parts"]
    assert (len(part["rows"]), part["total"], len(part["columns"]), part["width"]) == (200, 201, 100, 101)
    assert part["rows"][0][0].endswith("… (1 more characters)")
    monkeypatch.setattr(limits, "SHOWN_BYTES", 10)
    assert "too large" in preview(file)["parts"][0]["text"]
