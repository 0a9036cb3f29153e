"""`strusky studio` as a real process, driven by a real browser."""

import itertools
import json
import shutil
import signal
import sys

import pytest
from playwright.sync_api import expect
from support.paths import ROOT
from support.scripted_decoder import decoder_server
from support.studio_page import LOOP, SCRIPT, ended, press, ready, start
from support.studio_page import browser as browser
from support.studio_page import studio as studio
from support.studio_page import visit as visit
from support.web_server import Site


def test_type_a_loose_line_accept_it_and_run(visit, folder):
    page = visit()
    page.locator(".cm-content").click()
    page.keyboard.type('show "Hi there"')
    expect(page.locator(".reading code")).to_have_text('%print "Hi there"')
    press(page, "Accept")
    expect(page.locator(".accepted")).to_be_visible()
    assert '%print \\"Hi there\\"' in (folder / "main.ss.lock").read_text()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#output")).to_have_text("Hi there")
    press(page, "Exact form")
    press(page, "Rewrite")
    expect(page.locator(".reading")).to_have_count(0)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert (folder / "main.ss").read_text() == '%print "Hi there"'


def test_an_unclear_line_offers_an_exact_form_and_names_complete(visit):
    page = visit('$apple = 1\n$a = "x"\nshorten $a as $b\n')
    page.locator("button.code").click()
    expect(page.locator(".cm-line.infers")).to_contain_text("infer shorten $a as $b")
    expect(page.locator("#audit-infers")).to_contain_text("line 3")
    page.keyboard.press("Control+End")
    page.keyboard.type("%pri")
    expect(page.get_by_role("option").first).to_contain_text("%print")
    page.keyboard.type("nt $app")
    expect(page.get_by_role("option").first).to_have_text("$apple")


def test_enter_takes_a_completion_only_if_one_was_picked(visit, folder):
    page = visit("$name = 1\n$n = 2\n")
    expect(page.locator(".says")).to_have_count(2)
    page.keyboard.press("Control+End")
    for keys in (["Enter"], ["ArrowDown", "Enter"]):
        page.keyboard.type("%print $n")
        expect(page.get_by_role("option")).to_have_text(["$name"])
        page.wait_for_timeout(200)  # CodeMirror ignores keys just after its list opens
        for key in keys:
            page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert (folder / "main.ss").read_text() == "$name = 1\n$n = 2\n%print $n\n%print $name"


@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_run_is_not_shown_as_running_once_the_studio_has_ended(visit, studio, ending):
    page = visit('$a = %ask "Who?"')
    press(page, "Run")
    expect(page.locator("#question")).to_contain_text("Who?")
    studio.process.send_signal(signal.Signals[ending])
    expect(page.locator("#progress .badge")).to_have_text("disconnected")
    expect(page.locator("#ending")).to_contain_text("strusky studio")
    expect(page.locator("#stop")).to_be_disabled()
    for gone in ("#resume", "#question", ".running-here"):
        expect(page.locator(gone)).to_be_hidden()


def test_a_run_is_shown_again_after_a_lost_request(visit, studio):
    page = visit('%print (infer "q 4")')
    press(page, "Run")
    expect(page.locator("#progress .badge")).to_have_text("running")
    page.route("**/api/watch?*", lambda route: route.abort())
    expect(page.locator("#progress .badge")).to_have_text("disconnected")
    studio.gate.set()
    page.unroute("**/api/watch?*")
    expect(page.locator("#progress .badge")).to_have_text("done")
    expect(page.locator("#output")).to_have_text("<b>q 4</b>")


def test_resume_after_an_edit_explains_and_answers_can_be_reused(visit, studio):
    page = visit('$a = infer "q 1"\n$n = 0\n%print (6 / $n)')
    press(page, "Run")
    expect(page.locator("#ending")).to_contain_text("divide by zero")
    page.locator(".cm-content").press("Control+End")
    page.keyboard.press("Shift+Home")
    page.keyboard.type("%print $a ")
    press(page, "Resume")
    expect(page.locator("#dialog")).to_contain_text("main.ss has changed")
    press(page, "Resume as it was")
    expect(page.locator("#progress b").nth(1)).to_have_text("1")
    expect(page.locator("#ending")).to_contain_text("divide by zero")
    page.get_by_label("Reuse answers").check()
    press(page, "Run")
    expect(page.locator("#output")).to_have_text("<b>q 1</b>")
    expect(page.locator("#progress")).to_contain_text("reusing answers")
    assert studio.asked == ["q 1"]


def test_an_unfit_input_is_pointed_out_in_the_form(visit, folder):
    with (folder / "config.toml").open("a") as config:
        config.write('[inputs]\nplace = "Oslo"\n')
    page = visit('input $place\ninput $guests as number\n%print "$place $guests"')
    field = page.locator("[name=guests]")
    for typed, said in (("", "Fill it in"), ("many", "must be a number")):
        field.fill(typed)
        page.get_by_role("tab", name="Past runs").click()
        press(page, "Run")
        expect(page.locator("#inputs .unfit")).to_contain_text(said)
        expect(field).to_be_focused()
    field.fill("4")
    expect(page.locator("#inputs .unfit")).to_have_count(0)
    press(page, "Run")
    expect(page.locator("#output")).to_have_text("Oslo 4")


def test_advice_names_the_studios_own_controls(visit):
    page = visit('for each $i in %range 1 5:\nend\n%write ../x.txt "x"')
    press(page, "Try on 3 items")
    expect(page.locator("#ending")).to_contain_text("strusky studio --allow-write")
    expect(page.locator("#output")).to_contain_text("Reuse answers")
    expect(page.locator("#output")).not_to_contain_text("--first")


def test_resume_gets_the_studios_permissions(studio, folder, spawn):
    studio.client.get(studio.address)
    with Site() as site:
        (folder / "main.ss").write_text(f'%print (%fetch "{site.page("/", "Moss", "text/plain")}")')
        assert spawn("main.ss").wait(60) == 1
        studio.client.post("/api/resume", json={"run": "main.ss", "request": "a"})
        assert ended(studio.client)["status"] == "done"


def test_a_taken_name_is_asked_for_again(visit, folder):
    page = visit("# mine")
    press(page, "+ New program")
    page.locator("#dialog input").fill("main")
    press(page, "Create")
    expect(page.locator("#dialog")).to_contain_text("Choose another name")
    page.locator("#dialog input").fill("second")
    press(page, "Create")
    expect(page.locator("#name")).to_have_text("second.ss")
    assert (folder / "main.ss").read_text() == "# mine"


@pytest.mark.parametrize("typed", ["", " two"])
def test_a_deleted_file_is_not_called_saved(visit, folder, typed):
    page = visit("# one")
    (folder / "main.ss").unlink()
    page.keyboard.press("Control+End")
    page.keyboard.type(typed)
    expect(page.locator("#banner")).to_contain_text("deleted or moved")
    expect(page.locator("#saved")).to_have_text("Not saved")
    assert not (folder / "main.ss").exists()
    press(page, "Save it again")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator("#banner")).to_be_hidden()
    assert (folder / "main.ss").read_text() == f"# one{typed}"
    (folder / "main.ss").unlink()
    press(page, "Close it")
    expect(page.locator("#welcome")).to_be_visible()


def test_run_close_the_tab_stop_resume_and_look_back(visit, studio):
    page = visit(LOOP)
    page.get_by_label("n", exact=True).fill("5")
    press(page, "Try on 3 items")
    expect(page.locator(".register tbody tr")).to_have_count(3)
    page.get_by_role("tab", name="Before you run").click()
    studio.asked.clear()
    press(page, "Run")
    expect(page.locator("#progress")).to_contain_text("item 4 of 5")
    page.close()

    page = visit()
    expect(page.locator(".running-here")).to_contain_text("infer")
    press(page, "Stop")
    expect(page.locator("#output")).to_contain_text("in flight")
    studio.gate.set()
    expect(page.locator("#progress")).to_contain_text("stopped")
    press(page, "Resume")
    expect(page.locator(".register tbody tr").last).to_have_text("5<b>q 5</b>")
    assert sorted(studio.asked) == ["q 1", "q 2", "q 3", "q 4", "q 5"]
    with page.expect_download() as download:
        page.get_by_role("link", name="out/rows.csv").click()
    assert download.value.path().read_text().splitlines()[-1] == "5,<b>q 5</b>"

    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").first.click()
    expect(page.locator("#call pre")).to_have_text(["q 1", "<b>q 1</b>"])


def test_a_question_is_answered_and_an_error_points_at_its_line(visit):
    page = visit('$n = %ask "How many?"\n%print (6 / $n)\n$again = %ask "Sure?"\n%print (1 / $again)\n')
    press(page, "Run")
    for question, answer in (("How many?", "3"), ("Sure?", "0")):
        page.get_by_role("textbox", name=question).fill(answer)
        ready(page)
        page.keyboard.press("Enter")
    expect(page.locator("#output")).to_have_text("2")
    expect(page.locator("#ending")).to_contain_text("Cannot divide by zero")
    expect(page.locator(".failed-here")).to_contain_text("1 / $again")


def test_no_edit_is_lost_and_no_file_overwritten(visit, folder):
    page = visit("# one")
    page.route("**/api/file?*", lambda route: route.abort())  # so that it cannot notice the change before saving
    (folder / "main.ss").write_text("# theirs")
    page.keyboard.press("Control+End")
    page.keyboard.type(" mine")
    expect(page.locator("#banner")).to_contain_text("changed outside the studio")
    page.close()
    assert (folder / "main.ss").read_text() == "# theirs"

    page = visit()
    expect(page.locator("#conflict pre")).to_have_text(["# one mine", "# theirs"])
    press(page, "Use this edit")
    expect(page.locator("#banner")).to_contain_text("kept as")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert (folder / "main.ss").read_text() == "# one mine"


def test_ten_thousand_calls_make_a_few_rows_and_a_narrow_window_fits(visit, spawn, folder):
    (folder / "a.txt").write_text("a")
    (folder / "main.ss").write_text("for each $i in %range 1 10000:\n$t = %read a.txt\nend\n")
    assert spawn("main.ss").wait(120) == 0
    page = visit()
    page.set_viewport_size({"width": 380, "height": 700})
    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").click()
    expect(page.locator("#past")).to_contain_text("10,000 calls")
    page.get_by_role("listbox", name="Calls").press("End")
    expect(page.get_by_role("option").last).to_have_attribute("aria-selected", "true")
    assert page.get_by_role("option").count() < 20
    assert page.locator("html").bounding_box()["width"] == page.locator("html").evaluate("e => e.scrollWidth") == 380


def test_strangers_are_refused(studio):
    client = studio.client
    assert [client.get(path).status_code for path in ("/", "/api/files", "/main.js", "/?token=é")] == [403] * 4
    assert client.get(studio.address, headers={"Host": "evil.test"}).status_code == 403
    assert client.get(studio.address).status_code == 200
    assert client.get("/api/files").json()["programs"] == ["main.ss"]
    for headers in ({"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.post("/api/stop", headers=headers).status_code == 403
    studio.process.send_signal(signal.SIGINT)
    assert studio.process.wait(30) == 130
    assert "Traceback" not in studio.process.stderr.read()


def test_nothing_private_or_outside_is_served(studio, folder):
    (folder.parent / "outside.ss").write_text("# secret")
    (folder / "mcp_servers.json").write_text("{}")
    (folder / ".env").write_text("secret")
    (folder / "link.ss").symlink_to(folder.parent / "outside.ss")
    (folder / "soft.ss").symlink_to("config.toml")
    (folder / "hard.ss").hardlink_to(folder / "config.toml")
    studio.client.get(studio.address)
    names = ["config.toml", "./CONFIG.TOML", "mcp_servers.json", ".env", "../outside.ss", "link.ss", "soft.ss"]
    names += ["hard.ss", str(folder.parent / "outside.ss"), "a\0.ss"]
    for route, name in itertools.product(("file", "download"), names):
        assert studio.client.get(f"/api/{route}", params={"path": name}).status_code == 403, name
        assert studio.client.post("/api/save", json={"path": name, "text": "x"}).status_code == 403, name


def test_the_page_asks_once_before_it_uses_the_folders_server(visit, folder):
    with decoder_server(SCRIPT) as theirs:
        (folder / "config.toml").write_text(theirs.config)
        page = visit('show "Hi there"')
        expect(page.locator("#audit")).to_contain_text(f"the model server {theirs.url}")
        press(page, "Run")
        expect(page.locator("#dialog")).to_contain_text(theirs.url)
        press(page, "Cancel")
        assert theirs.requests == []
        press(page, "Run")
        press(page, "Yes, use them")
        press(page, "Yes, run it")
        expect(page.locator("#output")).to_contain_text("Hi there")
        page.reload()
        expect(page.locator("#audit")).to_contain_text("Asks the model")
        expect(page.locator("#audit")).not_to_contain_text("names these servers")


def test_typing_an_import_starts_no_server(studio, folder):
    (folder / "mcp_servers.json").write_text('{"s": {"command": "touch", "args": ["started"]}}')
    studio.client.get(studio.address)
    asked = {"path": "main.ss", "text": 'import s from mcp_servers.json\nshow "Hi there"'}
    unstarted = studio.client.post("/api/understand", json=asked).json()["unstarted"]
    assert (unstarted, (folder / "started").exists()) == (["import s from mcp_servers.json"], False)
    studio.client.post("/api/understand", json=asked | {"servers": unstarted})
    assert (folder / "started").exists()


def test_a_broken_pin_is_shown_before_the_run(studio, folder):
    schema = {"type": "object", "properties": {"size": {"type": "string"}, "item": {"type": "string"}}}
    (folder / "tools.json").write_text(json.dumps([{"name": "order", "inputSchema": schema}]))
    server = {
        "command": sys.executable,
        "args": [str(ROOT / "tests/support/changing_server.py"), str(folder / "tools.json")],
    }
    (folder / "mcp_servers.json").write_text(json.dumps({"shop": server}))
    shutil.copy(ROOT / "tests/fixtures/lock-v1-contracts.toml", folder / "main.ss.lock")
    studio.client.get(studio.address)
    imported = "import shop from mcp_servers.json"
    asked = {"path": "main.ss", "text": f'{imported}\n%shop.order "tea" "small"', "servers": [imported]}
    problems = studio.client.post("/api/understand", json=asked).json()["problems"]
    assert [(each["code"], each["line"]) for each in problems] == [("contract-broken", 2)]


def test_every_example_is_a_starting_point(studio, folder):
    studio.client.get(studio.address)
    for name in studio.client.get("/api/files").json()["examples"]:
        path = studio.client.post("/api/example", json={"path": name}).json()["path"]
        found = studio.client.post("/api/glance", json={"path": path, "text": (folder / path).read_text()}).json()
        assert (found["problems"], found["more"]) == ([], False), name
    assert studio.client.post("/api/example", json={"path": "hello.ss"}).json() == {"path": "hello-2.ss"}


def test_every_copied_example_runs(studio, folder):
    client = studio.client
    client.get(studio.address)
    with Site() as site:
        page = site.page("/", "<p>Moss is old.</p>", "text/html")
        feed = site.page("/feed", '<rss version="2.0"><channel><title>News</title></channel></rss>', "text/xml")
        hits = {"results": [{"title": "Moss", "url": page, "content": "On moss"}]}
        site.page("/search", json.dumps(hits), "application/json")
        with (folder / "config.toml").open("a") as config:
            config.write(f'[web]\nsearxng_url = "{site.url}"\n')
        # These need a download, a person, a webhook or real answers. test_jobs.py runs the jobs.
        needy = {"mcp.ss", "job_ask.ss", "job_chase.ss", "job_label.ss", "job_mail.ss", "job_notify.ss"}
        for name in client.get("/api/files").json()["examples"].keys() - needy:
            for samples in ("examples", "data"):  # no example may lean on what another brought
                shutil.rmtree(folder / samples, ignore_errors=True)
            path = client.post("/api/example", json={"path": name}).json()["path"]
            inputs = {"feed": feed, "page": page} if name == "digest.ss" else {}
            asked = {"path": path, "text": (folder / path).read_text()}
            found = client.post("/api/glance", json=asked).json()
            client.post("/api/understand", json=asked | {"servers": found["untrusted"]})
            shown = {row["source"]: row["exact"] for row in found["lines"] if not row["accepted"]}
            client.post("/api/accept", json=asked | {"readings": shown})
            start(client, path, inputs=inputs)
            live = ended(client)
            assert (live["path"], live["status"], live["problems"]) == (name, "done", [])
