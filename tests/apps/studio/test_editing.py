"""The studio loses no edit, and helps with readings and files."""

import shutil
from pathlib import Path

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support.paths import ROOT
from support.platforms import has_mode
from support.studio_page import browser as browser
from support.studio_page import press
from support.studio_page import studio as studio
from support.studio_page import visit as visit

from ss.apps.studio.analysis import Understanding
from ss.apps.studio.drafts import Drafts
from ss.apps.studio.folder import Folder
from ss.apps.studio.uploads import plain_name, save_upload
from ss.host.config import data_home
from ss.lang import limits
from ss.lang.diagnostics import Problem
from ss.runtime.settings import Settings


def append(page, text):
    page.locator(".cm-content").press("Control+End")
    page.keyboard.insert_text(text)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def test_the_edits_of_two_closed_tabs_come_back_on_another_port(visit, studio, folder, spawn):
    tabs = {" one": visit("#"), " two": visit()}
    for page in tabs.values():
        page.route("**/api/file?*", lambda route: route.abort())  # so that it cannot notice the change before saving
    (folder / "main.ss").write_text("# theirs")
    for text, page in tabs.items():
        append(page, text)
        expect(page.locator("#banner")).to_contain_text("changed outside")
        page.close()
    studio.process.kill()
    studio.address = spawn("studio", "--no-browser").stdout.readline().strip()
    page = visit()
    expect(page.locator("#conflict pre")).to_have_text(["# two", "# theirs"])
    press(page, "Use the one on disk")
    expect(page.locator("#conflict pre")).to_have_text(["# one", "# theirs"])
    assert (folder / "main.ss").read_text() == "# theirs"
    press(page, "Use this edit")
    expect(page.locator("#banner")).to_contain_text("kept as main-set-aside-2.ss")
    assert [file.read_text() for file in sorted(folder.glob("main-set-aside-*"))] == ["# two", "# theirs"]
    assert ((folder / "main.ss").read_text(), Drafts(folder).of()) == ("# one", [])


def test_an_edit_made_just_before_leaving_is_kept_by_the_server(visit, folder):
    page = visit("#")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)  # no timer saves it first
    append(page, " mine")
    (folder / "main.ss").unlink()
    page.evaluate("localStorage.clear()")
    page.goto(page.url.partition("#")[0] + "icon.svg")
    page.clock.resume()
    for _ in range(1_000):
        if Drafts(folder).of():
            break
        page.wait_for_timeout(20)
    page = visit()
    expect(page.locator(".cm-content")).to_have_text("# mine")
    press(page, "Save it again")
    saved(page)
    assert (folder / "main.ss").read_text() == "# mine"


def test_drafts_are_private_limited_and_of_a_known_version(folder, monkeypatch):
    drafts, path = Drafts(folder), Path("main.ss")
    drafts.keep(path, "../../a-closed-tab", "x", None)
    [file] = data_home().rglob("*.json")
    assert has_mode(file, 0o600) and has_mode(file.parent, 0o700)
    drafts.discard(path, "../../a-closed-tab", "an older text")
    assert file.exists()
    shutil.copyfile(ROOT / "tests/fixtures/draft-v1.json", file)
    assert [(each.id, each.text) for each in drafts.of(path)] == [("a-closed-tab", '%print "kept"')]
    assert drafts.of(Path("other.ss")) == Drafts(folder.parent).of() == []
    file.write_text(file.read_text().replace('"version":1', '"version":2'))
    assert drafts.of() == []
    monkeypatch.setattr(limits, "DRAFTS", 1)
    with pytest.raises(Problem, match="unsaved edits already"):
        drafts.keep(path, "another", "y", None)


def test_a_note_cannot_become_the_programs_text(visit, folder):
    page = visit("%print 1\n%print 2")
    expect(page.locator(".outcome")).to_have_count(2)
    # The worst that a browser's editing can do: put a copy of a note, which the editor does not know, into a line.
    page.locator(".note").first.evaluate("note => note.parentNode.prepend(note.cloneNode(true), '#')")
    page.wait_for_function("() => document.querySelector('.cm-line .t-comment')")
    saved(page)
    assert (folder / "main.ss").read_text() == "#%print 1\n%print 2"
    page.keyboard.press("Control+a")
    page.keyboard.type("# new")
    saved(page)
    assert (folder / "main.ss").read_text() == "# new"


def test_the_cursor_and_undo_outlast_other_files_and_outside_changes(visit, folder):
    page = visit("# a\n# b")
    append(page, "!")
    (folder / "other.ss").write_text("# other")
    for name in ("other.ss", "main.ss", "main.ss"):
        press(page, name)
        expect(page.locator("#name")).to_have_text(name)
    page.keyboard.press("Control+z")
    expect(page.locator(".cm-line")).to_have_text(["# a", "# b"])
    saved(page)
    (folder / "main.ss").write_text("# top\n# a\n# b")
    press(page, "main.ss")
    expect(page.locator(".cm-line")).to_have_count(3)
    page.keyboard.type("c")
    saved(page)
    page.reload()
    expect(page.locator(".cm-content")).to_be_focused()
    page.keyboard.type("d")
    saved(page)
    assert (folder / "main.ss").read_text() == "# top\n# a\n# bcd"


@pytest.mark.parametrize(("second", "first_is_read"), [("another", True), ("one", False)])
def test_only_its_own_tab_cancels_a_reading(folder, reader, second, first_is_read):
    understanding, found = Understanding(Settings(config=folder / "config.toml")), {}

    async def read(text, tab):
        found[text] = await understanding.fully(Path("main.ss"), text, tab)

    async def both():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(read, "show 1", "one")
            tasks.start_soon(read, "show 1\n", second)
        await understanding.aclose()

    anyio.run(both)
    assert (bool(found["show 1"]), found["show 1\n"]["lines"][0]["exact"]) == (first_is_read, ["%print 1"])


def test_an_edited_reading_is_checked_and_saved(visit, folder):
    page = visit('show "Hi there"')
    press(page, "Correct")
    refusals = {"shout it": "not in exact form", "%nothing 1": "no tool", '%write x.txt "Hi"': "not what the line says"}
    for exact, said in refusals.items():
        page.get_by_label("Exact form").fill(exact)
        press(page, "Save the reading")
        expect(page.locator("#dialog .unfit")).to_contain_text(said)
        assert not (folder / "main.ss.lock").exists()
    page.get_by_label("Exact form").fill('%log "Hi there"')
    press(page, "Save the reading")
    expect(page.locator(".accepted")).to_be_visible()
    expect(page.locator(".reading code")).to_have_text('%log "Hi there"')
    assert '%log \\"Hi there\\"' in (folder / "main.ss.lock").read_text()
    press(page, "Run")
    expect(page.locator("#output .note")).to_have_text("Hi there")
    press(page, "Correct")
    page.get_by_label("Exact form").fill('%print "Bye"')
    press(page, "Replace my line with it")
    expect(page.locator(".reading")).to_have_count(0)
    saved(page)
    assert (folder / "main.ss").read_text() == '%print "Bye"'


def test_a_file_is_picked_or_dropped_and_replaces_nothing(visit, folder):
    page = visit("input $notes as file\n%print $notes")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a file…")
    chooser.value.set_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"picked"})
    expect(page.locator("[name=notes]")).to_have_value("uploads/a.txt")
    dropped = "() => { const d = new DataTransfer(); d.items.add(new File(['dropped'], '../a.txt')); return d; }"
    page.locator("[name=notes]").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(dropped)})
    expect(page.locator("[name=notes]")).to_have_value("uploads/a-2.txt")
    press(page, "Run")
    expect(page.locator("#output")).to_have_text("dropped")
    assert (folder / "uploads/a.txt").read_text() == "picked"


def test_an_upload_is_refused_if_too_large_a_config_or_bound_outside(folder, monkeypatch):
    async def chunks(size):
        yield b"x" * size

    monkeypatch.setattr(limits, "UPLOAD_BYTES", 5)
    for name, size, said in (("a.txt", 6, "larger than"), ("config.toml", 1, "does not open")):
        with pytest.raises(Problem, match=said):
            anyio.run(save_upload, Folder(None), name, chunks(size))
    (folder / "uploads").symlink_to(folder.parent)
    with pytest.raises(Problem, match="does not open"):
        anyio.run(save_upload, Folder(None), "a.txt", chunks(1))
    assert not (folder.parent / "a.txt").exists()


@given(st.text(st.sampled_from("./\\: \0nul𐐀é<"), max_size=300) | st.text())
def test_an_uploads_name_never_chooses_its_place(given_name):
    name = plain_name(given_name)
    assert Path(name).parts == (name,)
    assert not name.startswith(".") and not {*name} & {*"\\:\0"} and len(name.encode()) < 250 and name != "nul"


def test_banners_imports_keywords_and_tabs(visit, folder):
    (folder / "tools.ss").write_text("def load:\nreturn %read a.txt\nend\n")
    config = (folder / "config.toml").read_text()
    (folder / "config.toml").write_text("not = toml = at all")
    source = 'import h from ./tools.ss\ntrigger every "0 8 * * *"\n$rows = []\nupdate each $r in $rows:\nend'
    page = visit(source)
    expect(page.locator("#banner")).to_contain_text("not valid TOML")
    (folder / "config.toml").write_text(config)
    expect(page.locator("#banner")).to_be_hidden()
    expect(page.locator(".t-keyword")).to_have_text(["import", "trigger", "update each", "end"])
    press(page, "tools.ss, line 2")
    expect(page.locator("#name")).to_have_text("tools.ss")
    page.get_by_role("tab", name="Before you run").focus()
    for key, tab in (("End", "past"), ("ArrowRight", "before"), ("ArrowLeft", "past"), ("Home", "before")):
        page.keyboard.press(key)
        expect(page.locator(f"#tab-{tab}")).to_be_focused()
        expect(page.locator(f"#{tab}")).to_be_visible()
