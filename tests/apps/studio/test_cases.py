"""Keeping a run as a test, and comparing two runs, in a real browser."""

from playwright.sync_api import expect
from support.studio_page import LOOP, press
from support.studio_page import browser as browser
from support.studio_page import studio as studio
from support.studio_page import visit as visit


def test_a_run_is_kept_an_edit_is_tested_and_two_runs_are_compared(visit, studio, folder):
    page = visit(LOOP)
    press(page, "Run")
    press(page, "This run was right: keep it")
    press(page, "Keep it")
    press(page, "OK")
    page.get_by_role("tab", name="Before you run").click()
    press(page, "Run the tests")
    expect(page.locator("#tests .badge")).to_have_text("same")
    (folder / "main.ss").write_text(LOOP.replace('"item": $i', '"item": $i * 10'))
    expect(page.locator(".cm-content")).to_contain_text("* 10")
    press(page, "Run the tests")
    expect(page.locator("#tests")).to_contain_text("item was 2, and is now 20")
    assert len(studio.asked) == 2

    (folder / "main.ss").write_text(LOOP.replace("q $i", "Q $i"))
    expect(page.locator(".cm-content")).to_contain_text("Q $i")
    press(page, "Run")
    expect(page.locator("#results")).to_contain_text("<b>Q 2</b>")
    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").first.click()
    press(page, "Compare with…")
    expect(page.locator("#dialog")).to_contain_text("2 of 2 answers differ")
    expect(page.locator("#dialog tr").last).to_have_text("42<b>Q 2</b><b>q 2</b>")
