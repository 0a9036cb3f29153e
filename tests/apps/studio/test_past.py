"""The studio's "Past runs" in a real browser, and what the journal keeps for it."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support.journals import restore
from support.model_server import ModelServer
from support.studio_page import browser as browser
from support.studio_page import press
from support.studio_page import studio as studio
from support.studio_page import visit as visit

from ss.apps.studio import history_list
from ss.apps.studio.history import printed
from ss.lang import masking
from ss.runtime.journal import database
from ss.runtime.journal.runs import find_run, folder_mark, past_runs
from ss.runtime.journal.searching import calls_with
from ss.runtime.journal.views import try_views

KEY = "sk-abcdefghij0123456789abcd"
SHAPED = '%print (infer "How many?" as number)'
STOPS = '%write old.txt "new"\n%append_to_file log.txt "one"\n%read wanted.txt\n%append_to_file log.txt "two"'


@pytest.fixture
def terminal(run, agreed):
    """Run a program as from a terminal. Playwright has this thread's event loop, so it takes another."""

    def call(source, *words):
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(run, source, *words).result()

    return call


def past(visit):
    page = visit()
    page.get_by_role("tab", name="Past runs").click()
    return page


def replying(*replies):
    return ModelServer(lambda body: replies[len(body["messages"]) // 2])


def test_output_and_files_are_shown_and_files_marked_as_they_change(visit, terminal, folder):
    source = f'%print "<b>one</b>"\n%log "{KEY}"\n%print [{{"a": 1}}]\n%write a.txt "a"\n%write b.txt "b"'
    assert terminal(source).status == 0
    page = past(visit)
    page.locator("button.run").click()
    expect(page.locator("#past-output pre")).to_have_text(["<b>one</b>", "********"])
    expect(page.locator("#past-output td")).to_have_text("1")
    expect(page.locator("#past-files .row")).to_have_text(["a.txt", "b.txt"])
    page.get_by_role("option").last.click()
    (folder / "a.txt").write_text("mine")
    (folder / "b.txt").unlink()
    expect(page.locator("#past-files .badge")).to_contain_text(["changed since", "deleted or moved"])
    expect(page.locator("#past-files a")).to_have_text(["a.txt"])
    expect(page.get_by_role("option").last).to_have_attribute("aria-selected", "true")


def test_a_call_is_found_by_text_number_or_failure_and_shows_its_tries(visit, terminal, folder):
    source = 'for each $i in %range 1 30:\n$a = infer "q $i"\nend\n$b = infer "Straße ΟΔΟΣ"\n' + SHAPED
    with replying("<i>lots</i>", '{"answer": 7}') as server:
        (folder / "config.toml").write_text(server.config)
        assert terminal(source + "\n%read missing.txt", "--jobs", 1).status == 1
    page = past(visit)
    page.locator("button.run").click()
    rows, search = page.get_by_role("listbox", name="Calls").get_by_role("option"), page.get_by_label("Find a call")
    expect(page.locator("#call")).to_contain_text("missing.txt")
    for typed, numbers in (("STRASSE οδος", ["#31"]), ("#20", ["#20"]), ("30", ["#30"]), ("nowhere", [])):
        search.fill(typed)
        expect(rows.locator("small:first-child")).to_have_text(numbers)
    search.fill("")
    page.get_by_label("Only failures and retries").check()
    expect(rows.locator(".trouble")).to_have_text(["2 tries", "failed"])
    expect(page.locator(".try summary")).to_contain_text(["Try 1 · turned down", "Try 2 · it fitted"])
    page.locator(".try summary").first.click()
    sent, schema, reply = page.locator(".try").first.locator("pre").all_text_contents()
    asked = server.requests[-2]
    assert (sent, reply) == (asked["messages"][0]["content"], "<i>lots</i>")
    assert json.loads(schema) == asked["response_format"]["json_schema"]["schema"]


def test_the_list_pages_refreshes_itself_and_marks_dry_and_triggered_runs(visit, terminal, folder):
    first = restore("9c4ad50/stopped/journal.sql", folder, "20260101-000000-000000")
    find_run(first)  # migrated once, not in every copy
    for number in range(1, 104):
        shutil.copy(database.journal_path(first), database.journal_path(f"20260101-{number:06}-000000"))
    with closing(sqlite3.connect(database.journal_path(first))) as journal, journal:
        journal.execute("UPDATE run SET settings = json_set(settings, '$.trigger', '<i>a.csv</i>', '$.never_began', 1)")
    page = past(visit)
    runs = page.locator("button.run")
    expect(runs).to_have_count(100)
    kept = page.locator("button.run[value='20260101-000050-000000']")
    kept.focus()
    top = kept.bounding_box()["y"]
    assert terminal('%write a.txt "a"', "--dry-run").status == 0
    expect(runs.first).to_contain_text("dry run")
    expect(kept).to_be_focused()
    assert kept.bounding_box()["y"] == pytest.approx(top, abs=2)
    press(page, "Older runs →")
    expect(runs).to_have_count(5)
    expect(runs.last).to_contain_text("Started by its trigger: <i>a.csv</i>")
    expect(runs.last).to_contain_text("it could not begin")
    runs.first.click()
    expect(page.locator("#call")).to_contain_text("Call 1")
    press(page, "← All runs")
    expect(runs).to_have_count(5)
    expect(runs.first).to_be_focused()


def test_a_renamed_folder_shows_its_run_with_its_output_and_files(request, strusky, folder, monkeypatch):
    if not folder_mark(str(folder)):
        pytest.skip("this disk cannot tell one folder from another")
    before = folder.rename(folder.with_name("before"))
    Path("main.ss").write_text('%print "one"\n%write a.txt "a"\n%read wanted.txt\n%print "two"')
    assert strusky("main.ss").status == 1
    Path("wanted.txt").write_text("")
    assert strusky("resume").status == 0
    monkeypatch.chdir(before.rename(folder))
    page = past(request.getfixturevalue("visit"))
    page.locator("button.run").click()
    expect(page.locator("#past-output pre")).to_have_text(["one", "two"])
    expect(page.locator("#past-files .row")).to_have_text(["a.txt"])
    expect(page.locator("#past").get_by_role("button", name="Undo")).to_be_visible()


def test_only_this_folders_runs_are_served_and_only_past_the_guard(studio, folder):
    theirs = restore("journal-v3.sql", folder.parent)
    routes = [f"/api/{name}?run={theirs}&text=a&key=a" for name in ("summary", "past", "printout", "find", "call")]
    assert {studio.client.get(each).status_code for each in (*routes, "/api/history")} == {403}
    studio.client.get(studio.address)
    assert {studio.client.get(each).json()["message"] for each in routes} == {"That run belongs to another folder."}
    assert studio.client.get("/api/history").json() == {"runs": [], "more": False}


def test_a_refresh_opens_only_the_journals_that_changed(run, strusky, folder, monkeypatch):
    restore("journal-v3.sql", folder.parent)
    run("%print 1")
    run('%write a.txt "a"')
    listing, opened, real = history_list.RunList(), [], history_list.run_named
    listing.page()
    monkeypatch.setattr(history_list, "run_named", lambda name: opened.append(name) or real(name))
    strusky("undo")
    assert [each["status"] for each in listing.page()[0]] == ["undone", "done"]
    assert len(opened) == 1


def test_a_moved_folder_keeps_its_runs_and_no_other_gets_them(run, strusky, folder, monkeypatch):
    if not folder_mark(str(folder)):
        pytest.skip("this disk cannot tell one folder from another")
    Path("old.txt").write_text("old")
    assert run(STOPS).status == 1
    name = find_run(None).id
    moved = folder.rename(folder.with_name("moved"))
    for other in (folder, folder.with_name("copy")):
        monkeypatch.chdir(shutil.copytree(moved, other))
        assert history_list.RunList().page() == ([], False)
    for command in ("resume", "undo"):
        assert "Another folder has its name" in strusky(command, name).err
    monkeypatch.chdir(moved)
    assert [each["id"] for each in history_list.RunList().page()[0]] == [name]
    Path("wanted.txt").write_text("")
    assert (strusky("resume").status, Path("log.txt").read_text().split()) == (0, ["one", "two"])
    assert (strusky("undo").status, Path("old.txt").read_text()) == (0, "old")
    assert sorted(each.name for each in moved.iterdir()) == ["main.ss", "old.txt", "wanted.txt"]
    assert (folder / "old.txt").read_text().strip() == "new"


def test_a_run_goes_on_in_a_folder_that_was_restored_from_a_backup(run, strusky, folder, monkeypatch):
    Path("old.txt").write_text("old")
    assert run(STOPS).status == 1
    monkeypatch.chdir(shutil.copytree(folder.rename(folder.with_name("backup")), folder))
    Path("wanted.txt").write_text("")
    assert (strusky("resume").status, Path("log.txt").read_text().split()) == (0, ["one", "two"])


def test_a_moved_run_that_used_memory_says_why_it_cannot_go_on(run, strusky, folder):
    if not folder_mark(str(folder)):
        pytest.skip("this disk cannot tell one folder from another")
    assert run('%remember "a" "b"\n%read wanted.txt').status == 1
    folder.rename(folder.with_name("moved"))
    assert "used the memory of" in strusky("resume").err


def test_a_schema_that_went_in_the_text_is_shown_there_and_keys_are_not(run, folder, agreed):
    refusal = 400, {"error": {"message": "response_format is not supported"}}, {}
    with ModelServer(lambda body: refusal if "response_format" in body else "7") as server:
        (folder / "config.toml").write_text(server.config)
        assert run(f'%print (infer "How many? {KEY}" as number)').out == "7\n"
    last = find_run(None)
    [made] = try_views(last, next(last.calls()))
    assert made["messages"][0]["content"] == server.requests[-1]["messages"][0]["content"].replace(KEY, "********")
    assert (made["schema"], calls_with(last, KEY[:12]), len(calls_with(last, "HOW MANY"))) == (None, [], 1)


def test_a_long_printed_text_is_said_to_be_cut(run):
    run(f'%print "{"é" * 3000}"\n%print 2')
    (_, start), (_, note), last = printed(find_run(None))
    assert (set(start), "strusky replay" in note, last) == ({"é", "…"}, True, ("out", "2"))


def test_journals_of_each_version_are_read(folder):
    restore("journal-v3.sql", folder, "20260101-000003-abcdef")
    restore("journal-v4.sql", folder, "20260101-000004-abcdef")
    new, old = past_runs()
    assert (printed(old), len(calls_with(old, "WORD word")), printed(new)) == ([("out", "2200")], 2, [("out", "7")])
    tries = try_views(new, next(new.calls()))
    assert [(each["reply"], bool(each["objection"])) for each in tries] == [("lots", True), ('{"answer": 7}', False)]


@given(st.from_regex(masking._KEY.pattern.replace(masking._MIXED, "[0-9]"), fullmatch=True))
def test_the_quick_look_before_masking_misses_no_key(text):
    assert masking.HIDDEN in masking.mask(text)
