"""The studio runs what was asked, once."""

import pytest
from playwright.sync_api import expect
from support.model_server import ModelServer, error
from support.studio_page import LOOP, ended, press, start
from support.studio_page import browser as browser
from support.studio_page import studio as studio
from support.studio_page import visit as visit

from ss.host.console import Console
from ss.runtime.entry import agree_to_config
from ss.runtime.journal.runs import past_runs


def hold(page, address):
    """Keep these requests from the server, until the function that this returns is called."""
    held = []
    page.route(address, lambda route: held.append(route))

    def release():
        for route in held:
            route.continue_()
        page.unroute(address)

    return release


def status(page, wanted):
    expect(page.locator("#progress .badge").first).to_have_text(wanted)


def test_a_waiting_run_belongs_to_the_program_that_was_asked_for(visit, folder):
    (folder / "other.ss").write_text('%write other.txt "ran"')
    page = visit("")
    release = hold(page, "**/api/understand")
    page.keyboard.insert_text('show "Hi there"\n$n = 0\n%print (1 / $n)')
    with page.expect_request("**/api/understand"):
        press(page, "Run")
    press(page, "other.ss")
    expect(page.locator("#name")).to_have_text("other.ss")
    release()
    expect(page.locator("#dialog")).to_contain_text("main.ss")
    press(page, "Yes, run it")
    status(page, "failed")
    expect(page.locator("#output")).to_have_text("Hi there")
    expect(page.locator("#resume")).to_be_hidden()
    expect(page.get_by_role("button", name="Resume this run")).to_be_visible()
    press(page, "main.ss")
    expect(page.locator("#resume")).to_be_visible()
    assert not (folder / "other.txt").exists()


def test_a_run_that_ends_before_its_start_is_answered_is_shown(visit):
    page = visit('%print "Hi there"')
    held = []
    page.route("**/api/start", lambda route: held.append((route, route.fetch())))
    press(page, "Run")
    status(page, "done")
    while not held:
        page.wait_for_timeout(20)
    route, answer = held[0]
    route.fulfill(response=answer)
    expect(page.locator("#output")).to_be_visible()


def test_an_edit_or_stop_while_run_waits_runs_nothing(visit):
    page = visit("")
    release = hold(page, "**/api/understand")
    page.keyboard.insert_text('show "Hi there"')
    with page.expect_request("**/api/understand"):
        press(page, "Run")
    press(page, "Stop")
    expect(page.locator("#run")).to_be_enabled()
    with page.expect_response("**/api/glance"):
        press(page, "Run")
    page.locator(".cm-content").press("Control+End")
    page.keyboard.insert_text("\n# more")
    release()
    expect(page.locator("#banner")).to_contain_text("was edited after you pressed Run")
    press(page, "Run")
    expect(page.locator("#dialog")).to_contain_text("Is this what you meant")
    expect(page.locator("#banner")).to_be_hidden()
    assert [*past_runs()] == []


def test_inputs_belong_to_one_program_and_outlast_a_reload(visit, folder):
    with (folder / "config.toml").open("a") as config:
        config.write('[inputs]\nplace = "Oslo"\napi_key = "sk-0123456789abcdefghij"\n')
    (folder / "other.ss").write_text('input $to = "mine"\n%print $to')
    page = visit('input $to = "a"\ninput $place = "Rome"\ninput $api_key')
    expect(page.locator("[name=place]")).to_have_attribute("placeholder", "Oslo")
    assert "0123456789" not in page.locator("[name=api_key]").get_attribute("placeholder")
    page.locator("[name=to]").fill("source.csv")
    press(page, "other.ss")
    expect(page.locator("[name=place]")).to_have_count(0)
    expect(page.locator("[name=to]")).to_have_value("")
    press(page, "Run")
    expect(page.locator("#output")).to_have_text("mine")
    press(page, "main.ss")
    page.reload()
    expect(page.locator("[name=to]")).to_have_value("source.csv")


def test_a_double_press_is_one_run_and_stop_never_starts_one(visit):
    page = visit("%print 1")
    page.evaluate("() => { performance.now = () => 0; }")  # so the second press is at once, yet after the run's end
    for _ in range(2):
        with page.expect_response("**/api/start"):
            page.keyboard.press("Control+Enter")
        status(page, "done")
        expect(page.locator("#run")).to_be_enabled()
    assert len([*past_runs()]) == 1
    page.keyboard.insert_text('$a = %ask "Who?"\n')
    for _ in range(2):
        page.keyboard.press("Control+Enter")
    expect(page.locator("#question")).to_contain_text("Who?")
    box = page.locator("#stop").bounding_box()
    page.mouse.click(box["x"] + 20, box["y"] + 10)
    status(page, "stopped")
    assert page.locator("#stop").bounding_box() == box
    page.mouse.click(box["x"] + 20, box["y"] + 10)
    expect(page.locator("#stop")).to_be_disabled()
    assert len([*past_runs()]) == 2


def test_the_server_does_a_request_once_and_only_for_what_it_names(studio, folder):
    client = studio.client
    for route in ("upload", "discard", "correct", "differences", "undo", "set_aside", "was_saved"):
        assert client.post(f"/api/{route}").status_code == 403
    assert [client.get(f"/api/{route}").status_code for route in ("drafts", "origin")] == [403, 403]
    client.get(studio.address)
    (folder / "main.ss").write_text('%print "once"')
    assert start(client, "main.ss", version="older").status_code == 409
    first = start(client, "main.ss", request="a").json()["number"]
    ended(client)
    assert start(client, "main.ss", request="a").json()["number"] == first
    assert client.post("/api/resume", json={"run": "main.ss", "request": "b"}).status_code == 409
    assert len([*past_runs()]) == 1

    (folder / "main.ss").write_text('%print (%ask "Who?")')
    start(client, "main.ss")
    while not (live := client.get("/api/watch").json()["live"])["question"]:
        pass
    for route in ("stop", "answer"):
        assert client.post(f"/api/{route}", json={"number": first, "asking": 1, "text": "stale"}).status_code == 409
    assert client.post("/api/stop").status_code == 400
    assert client.post("/api/start", json={"path": "main.ss", "request": "c"}).status_code == 400
    assert "still running" in client.post("/api/undo", json={"run": "main.ss"}).json()["message"]
    named = {"number": live["number"], "asking": live["asking"]}
    for partly in ({}, {"number": live["number"]}, {"asking": live["asking"]}):
        assert client.post("/api/answer", json={**partly, "text": "unnamed"}).status_code == 400
    client.post("/api/answer", json={**named, "text": "named"})
    assert [each["text"] for each in ended(client)["output"]] == ["named"]


def test_a_stale_tab_cannot_answer_a_later_question_and_the_output_stays_in_view(visit):
    page = visit('%print "<i>Look</i>"\n$a = %ask "First?"\n$b = %ask "Second?"\n%print "$a $b"')
    page.set_viewport_size({"width": 380, "height": 600})
    press(page, "Run")
    expect(page.get_by_role("textbox", name="First?")).to_be_focused()
    expect(page.locator("#output")).to_have_text("<i>Look</i>")
    for part in ("#output", "#question input"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    stale = visit()
    stale.get_by_role("textbox", name="First?").fill("stale")
    hold(stale, "**/api/watch?*")
    page.get_by_role("textbox", name="First?").fill("one")
    press(page, "Answer")
    page.get_by_role("textbox", name="Second?").fill("two")
    with stale.expect_response("**/api/answer") as refused:
        press(stale, "Answer")
    assert refused.value.status == 409
    press(page, "Answer")
    expect(page.locator("#output pre").last).to_have_text("one two")
    expect(page.locator("#output")).to_be_in_viewport()


def test_resume_tells_of_a_corrected_input_and_shows_the_earlier_output(visit, studio):
    page = visit('input $n as number\n%print (infer "q 1")\n%print (6 / $n)')
    page.locator("[name=n]").fill("0")
    press(page, "Run")
    status(page, "failed")
    with page.expect_response("**/api/resume"):
        press(page, "Resume")
    expect(page.locator("#progress b").nth(1)).to_have_text("1")
    status(page, "failed")
    expect(page.locator("#output")).to_have_text("<b>q 1</b>")
    page.get_by_role("tab", name="Before you run").click()
    page.locator("[name=n]").fill("3")
    press(page, "Resume")
    expect(page.locator("#dialog")).to_contain_text("now different: n")
    press(page, "Run with my changes")
    expect(page.locator("#output pre")).to_have_text(["<b>q 1</b>", "2"])
    assert studio.asked == ["q 1"]


@pytest.mark.parametrize("own", [True, False])
def test_a_resumed_run_keeps_its_own_config_unless_the_studios_is_chosen(studio, folder, spawn, own):
    (folder / "theirs.toml").write_text((folder / "config.toml").read_text())
    (folder / "ours.toml").write_text("not = toml = at all")
    (folder / "main.ss").write_text('%print (%read a.txt)\n%print (infer "q 1")')
    assert spawn("main.ss", "--config", "theirs.toml").wait(60) == 1
    (folder / "a.txt").write_text("a")
    client, address = studio.client, spawn("studio", "--no-browser", "--config", "ours.toml").stdout.readline().strip()
    client.base_url = address.partition("/?")[0]
    client.get(address)
    assert client.post("/api/differences", json={"run": "main.ss", "inputs": {}}).json() == {
        "changes": [],
        "config": "ours.toml",
    }
    client.post("/api/resume", json={"run": "main.ss", "own_config": own, "request": "a"})
    assert [each["file"] for each in ended(client)["problems"]] == ([] if own else ["ours.toml"])
    assert studio.asked == ["q 1"] * own


def test_a_trial_changes_no_file_and_a_real_run_can_be_undone(visit, folder):
    (folder / "out").mkdir()
    (results := folder / "out/rows.csv").write_text("real\n")
    page = visit(LOOP)
    press(page, "Try on 3 items")
    status(page, "done")
    expect(page.locator("#progress")).to_contain_text("no file changed")
    expect(page.locator("#output")).to_contain_text("out/rows.csv")
    expect(page.get_by_role("button", name="Undo this run")).to_have_count(0)
    assert (results.read_text(), [run.is_dry for run in past_runs()]) == ("real\n", [True])
    press(page, "Run")
    press(page, "Undo this run")
    assert "q 2" in results.read_text()
    press(page, "Undo it")
    expect(page.locator("#dialog")).to_contain_text("Put back out/rows.csv")
    status(page, "undone")
    assert results.read_text() == "real\n"


def test_a_failure_advises_resume_only_where_that_is_possible(studio, folder):
    studio.client.get(studio.address)
    with ModelServer(lambda body: error(500, "busy")) as busy:
        (folder / "config.toml").write_text(f"{busy.config}retries = 0\n")
        agree_to_config(folder / "config.toml", Console())
        (folder / "main.ss").write_text('$a = infer "a"')
        for first, advice in ((None, "Press Resume later."), (3, "Run it again later.")):
            start(studio.client, "main.ss", first=first)
            [problem] = ended(studio.client)["problems"]
            assert problem["fix"] == f"{advice} If the server is yours, read its log."
