"""The studio's live preview, its files and its debugger, in a real browser."""

import base64
import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect
from support.model_server import ModelServer
from support.scripted_decoder import decoder_server
from support.studio_page import LOOP, ended, press
from support.studio_page import browser as browser
from support.studio_page import studio as studio
from support.studio_page import visit as visit
from support.table_jobs import JOBS

from ss.apps.studio.analysis import Understanding
from ss.apps.studio.folder import Folder
from ss.apps.studio.outcomes import Outcomes
from ss.decoder.small_model.drafts import Draft, Fork
from ss.decoder.small_model.reader import EmbeddedReader
from ss.host.console import Console
from ss.runtime.entry import agree_to_config
from ss.runtime.journal.database import journal_path
from ss.runtime.settings import Settings

DROP = """([name, data]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(data), (each) => each.charCodeAt(0))], name));
  const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector(".cm-content").dispatchEvent(event);
}"""
CLEANING = [
    'contacts = read_table("contacts.csv")',
    "UPDATE contacts SET Email = lower(trim(Email));",
    "UPDATE contacts SET Name = proper(Name);",
    "UPDATE contacts SET Phone = digits(Phone);",
    "DELETE FROM contacts WHERE Email NOT LIKE '%@%';",
    "contacts = SELECT DISTINCT ON (Email) * FROM contacts;",
    "contacts = SELECT * FROM contacts ORDER BY Name;",
    'write("clean_contacts.xlsx", contacts)',
]


def drop(page, name, data):
    page.evaluate(DROP, [name, base64.b64encode(data).decode()])
    expect(page.locator("#data")).to_contain_text(name)


def use_model(server):
    Path("config.toml").write_text(server.config)
    agree_to_config(Path("config.toml"), Console())


def test_a_job_is_built_line_by_line_from_a_dropped_file_to_a_downloaded_workbook(visit, tmp_path):
    job = JOBS["clean"]
    job.prepare()
    data = Path(shutil.move("contacts.csv", tmp_path)).read_bytes()
    with decoder_server(dict(zip(job.plain.splitlines(), CLEANING, strict=True))) as server:
        use_model(server)
        page = visit()
        drop(page, "contacts.csv", data)
        page.locator(".cm-content").click()
        page.keyboard.type("load cont")
        page.get_by_role("option", name="contacts.csv").click()
        page.keyboard.type(" as contacts\n")
        expect(page.locator("#line-table")).to_contain_text("Email")
        page.keyboard.type("make the Em")
        page.get_by_role("option", name="Email").click()
        page.keyboard.type(" column lower case and trim the spaces\n")
        expect(page.locator("#line-table td.changed del").first).to_be_visible()
        for count, line in enumerate(job.plain.splitlines()[2:], 3):
            page.keyboard.insert_text(f"{line}\n")
            expect(page.locator(".outcome")).to_have_count(count)
        expect(page.locator(".outcome").nth(4)).to_contain_text("rows became")
        expect(page.locator(".outcome").last).to_contain_text("would write clean_contacts.xlsx")
        assert not Path("clean_contacts.xlsx").exists()
        press(page, "Run")
        expect(page.locator("#dialog")).to_contain_text("rows became")
        press(page, "Yes, run it")
        with page.expect_download() as download:
            page.get_by_role("link", name="clean_contacts.xlsx").click()
    assert Path(download.value.path()).read_bytes() == Path("clean_contacts.xlsx").read_bytes()
    job.check("")


def test_a_lines_table_is_sorted_searched_and_follows_its_file(visit):
    Path("a.csv").write_text("Name,Fee\n<b>Ida</b>,9\nNoor,100\nBo,20\n")
    page = visit("$a = %read_table a.csv\n$b = each $r in $a where $r.Fee > 500")
    expect(page.locator(".doubt")).to_contain_text("No row passes")
    table, names = page.locator("#line-table"), page.locator("#line-table td:nth-child(2)")
    table.get_by_role("button", name="Fee").click()
    expect(names).to_have_text(["<b>Ida</b>", "Bo", "Noor"])
    table.get_by_role("searchbox").fill("NOO")
    expect(names).to_have_text(["Noor"])
    Path("a.csv").write_text("Name,Fee\nNoor,900\nBo,20\n")
    expect(page.locator(".outcome").last).to_have_text("2 rows became 1.")
    page.locator(".note").last.click()
    expect(table).to_contain_text("After line 2")


def test_an_infer_is_tried_on_three_rows_in_place(visit, studio):
    page = visit('for each $n in %range 5 20:\n$a = infer "q $n"\nend')
    expect(page.locator(".outcome").last).to_contain_text("16 times")
    assert not studio.asked
    press(page, "Try on 3 rows")
    expect(page.locator(".tried b")).to_have_text([f"<b>q {n}</b>" for n in (5, 6, 7)])
    assert len(studio.asked) == 3


def test_a_refused_line_is_corrected_and_told_of_no_command(visit, folder):
    with decoder_server({"shout 7": 'no_tool("shouting")'}) as server:
        use_model(server)
        page = visit("shout 7")
        expect(page.locator(".problem")).to_contain_text("Type %")
        press(page, "Correct")
        page.get_by_label("Exact form").fill("%print 7")
        press(page, "Save the reading")
        expect(page.locator(".outcome")).to_have_text("Shows 7.")
    assert "%print 7" in (folder / "main.ss.lock").read_text()


@pytest.mark.anyio
async def test_a_doubtful_line_is_a_choice_between_readings_each_with_its_result(folder, monkeypatch):
    class Wavering:
        async def python(self, line, tries, start):
            return Draft("print(it > 3)", 0.4, (Fork(0.35, "print(it >= 3)", True),))

    monkeypatch.setattr("ss.decoder.readers.reader_for", lambda *_: EmbeddedReader(Wavering()))
    understanding, path, source = Understanding(Settings()), Path("main.ss"), "see whether past 3"
    path.write_text(text := f"for each $n in [3]:\n{source}\nend")
    row = (await understanding.fully(path, text, ""))["lines"][1]
    outcomes = Outcomes(Folder(None), understanding)
    choices = (await outcomes.outcomes("main.ss", text, {}))["lines"][1]["choices"]
    assert [each["result"] for each in choices] == ["Shows false.", "Shows true."]
    await understanding.correct(path, text, 2, {source: row["choices"][1]["exact"]})
    assert not (await understanding.at_once(path, text))["more"]
    assert (await outcomes.outcomes("main.ss", text, {}))["lines"][1]["result"] == "Shows true."
    await understanding.aclose()


def test_a_job_asks_for_the_users_files_and_columns(visit):
    page = visit()
    drop(page, "my bills.csv", b"Kunde,Summe\nAcme Ltd,5\nAcme Ltd,6\n")
    page.locator("#jobs").get_by_role("button", name="Match payments").click()
    press(page, "Use my own files…")
    page.get_by_label("In place of invoices.csv").select_option("my bills.csv")
    page.get_by_label("Which column is customer?").select_option("Kunde")
    page.get_by_label("Which column is amount?").select_option("Summe")
    press(page, "Use them")
    expect(page.locator(".outcome").first).to_have_text("2 rows, with Kunde and Summe.")
    press(page, "Run")
    press(page, "Yes, run it")
    expect(page.locator("#output")).to_contain_text("Acme Ltd")
    assert openpyxl.load_workbook("out/reconciled.xlsx")["left_only"].max_row == 3


def test_a_program_is_renamed_deleted_and_brought_back_with_its_lock(visit, studio, folder):
    Path("main.ss.lock").write_text("version = 3\n")
    page = visit("%print 1")
    press(page, "Rename")
    page.locator("#dialog input").fill("week/new")
    page.locator("#dialog").get_by_role("button", name="Rename").click()
    expect(page.locator("#name")).to_have_text("week/new.ss")
    press(page, "Delete")
    press(page, "Delete it")
    page.get_by_text("Deleted programs", exact=True).click()
    assert not [*Path("week").iterdir()]
    press(page, "↩ week/new.ss")
    expect(page.locator("#name")).to_have_text("week/new.ss")
    assert sorted(each.name for each in folder.rglob("*.ss*")) == ["new.ss", "new.ss.lock"]
    Path("other.ss").write_text("mine")
    studio.client.get(studio.address)
    for to in ("other.ss", "../out.ss", "config.toml"):
        assert studio.client.post("/api/rename", json={"path": "week/new.ss", "to": to}).is_client_error
    assert studio.client.post("/api/restore", json={"id": "..", "path": "other.ss"}).is_client_error
    assert Path("other.ss").read_text() == "mine"


def test_a_failed_run_shows_the_values_at_a_line_and_turn(visit, studio):
    page = visit("$sum = 0\nfor each $n in %range -150 5:\n$sum = $sum + 1\n$part = 6 / $n\nend")
    press(page, "Run")
    press(page, "See the values at a line")
    moment = page.locator("#moment")
    expect(moment.get_by_role("group", name="n")).to_contain_text("0")
    expect(page.get_by_role("spinbutton", name="Turn")).to_have_value("151")
    page.get_by_role("group", name="Lines").get_by_role("button", name="$sum + 1").click()
    page.get_by_role("spinbutton", name="Turn").fill("120")
    page.keyboard.press("Enter")
    expect(moment.get_by_role("group", name="sum").locator("pre")).to_have_text(["119", "120"])


def test_past_runs_are_searched_and_include_subfolders_and_damaged_ones(studio, strusky, run, monkeypatch, folder):
    run('input $who\n%print "hello"', "who=Noor")
    Path("week").mkdir()
    Path("week/sum.ss").write_text("%print (6 * 7)")
    with monkeypatch.context() as inside:
        inside.chdir("week")
        strusky("sum.ss")
    journal_path("20200101-000000-abcdef").write_bytes(b"no database" * 99)
    studio.client.get(studio.address)

    def found(text):
        return studio.client.get("/api/history", params={"text": text}).json()["runs"]

    assert [(each["file"], each["status"]) for each in found("")] == [
        ("week/sum.ss", "done"),
        ("main.ss", "done"),
        ("", "damaged"),
    ]
    assert [each["inputs"] for each in found("noor")] == [{"who": "Noor"}]
    assert [[each["file"] for each in found(text)] for text in ("42", "SUM", "zzz")] == [["week/sum.ss"]] * 2 + [[]]


def test_a_resumed_run_shows_its_whole_output_and_cost(studio, run):
    run('%print (%join (%range 1 5000) ",")\n$a = infer "one"\n$b = infer "two $a"', "--max-calls", 1)
    studio.client.get(studio.address)
    [past] = studio.client.get("/api/history").json()["runs"]
    studio.client.post("/api/resume", json={"request": "1", "run": past["id"]})
    live = ended(studio.client)
    assert (live["calls"], live["output"][0]["text"][-10:]) == (2, ",4999,5000")


def test_a_calls_detail_has_its_retries(visit, spawn):
    replies = iter([(503, {"error": {"message": "warming up"}}, {"retry-after": "0"}), "Hello"])
    with ModelServer(lambda body: next(replies)) as server:
        use_model(server)
        Path("main.ss").write_text('%print (infer "Hi")')
        assert spawn("main.ss").wait() == 0
    page = visit()
    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").click()
    expect(page.locator("#call")).to_contain_text("Sent again 1 time")
    expect(page.locator("#call")).to_contain_text("warming up")


def test_this_run_notices_an_edit_and_an_undo_made_outside(visit, spawn):
    page = visit(LOOP)
    press(page, "Run")
    expect(page.get_by_role("link", name="out/rows.csv")).to_be_visible()
    written = Path("out/rows.csv").read_bytes()
    Path("out/rows.csv").write_text("edited")
    expect(page.locator("#results")).to_contain_text("changed since this run")
    Path("out/rows.csv").write_bytes(written)
    assert spawn("undo").wait() == 0
    expect(page.locator("#progress .badge").first).to_have_text("undone")
    expect(page.get_by_role("button", name="Undo this run")).to_have_count(0)


def test_in_a_narrow_window_a_message_and_a_long_name_stay_in_view(visit, folder):
    page = visit("%print 1\n" * 60)
    page.set_viewport_size({"width": 380, "height": 600})
    (folder / f"{'long' * 40}.ss").write_text("")
    expect(page.locator("#programs button")).to_have_count(2)
    page.locator("aside").scroll_into_view_if_needed()
    (folder / "main.ss").unlink()
    expect(page.locator("#banner")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_every_route_needs_the_token(studio):
    for name in ("outcomes", "line_table", "try_infer", "rename", "delete", "restore", "samples", "use_own", "moment"):
        assert studio.client.post(f"/api/{name}", content=json.dumps({"path": "main.ss"})).status_code == 403
