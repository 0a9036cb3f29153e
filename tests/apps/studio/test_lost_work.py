"""With its default settings the studio loses no text, answers no unseen question and doubles nothing."""

import pytest
from playwright.sync_api import expect
from support.model_server import ModelServer
from support.platforms import has_mode
from support.studio_page import browser as browser
from support.studio_page import press, ready
from support.studio_page import studio as studio
from support.studio_page import visit as visit

from ss.runtime.journal.runs import past_runs

REVIEW = '$rows = %review [{"n": 1, "m": "a"}, {"n": 2, "m": "a"}, {"n": 3, "m": "a"}] "m" choices=["a", "b"]\n'
ASKS = '$a = %ask "First?"\n$b = %ask "Second?"\n'


def append(page, text):
    page.locator(".cm-content").press("Control+End")
    page.keyboard.insert_text(text)


def status(page, wanted):
    expect(page.locator("#progress .badge").first).to_have_text(wanted)


def until(page, happened):
    for _ in range(1_500):
        if happened():
            return
        page.wait_for_timeout(20)
    raise AssertionError("it never happened")


def stop_time(page):
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)


def set_aside(folder):
    return [file.read_text() for file in sorted(folder.glob("main-set-aside-*.ss"))]


def type_and_leave(page, text):
    stop_time(page)  # no timer saves it first
    append(page, text)
    page.goto(page.url.partition("#")[0] + "icon.svg")
    page.clock.resume()


@pytest.mark.parametrize("later", ["# one", "# newer work"], ids=["put back", "changed"])
def test_what_a_closing_tab_saved_is_not_replayed(visit, folder, later):
    page, file = visit("# one"), folder / "main.ss"
    type_and_leave(page, " mine")
    until(page, lambda: file.read_text() == "# one mine")
    page = visit(later)
    expect(page.locator(".cm-content")).to_have_text(later)
    expect(page.locator("#banner")).to_be_hidden()
    assert file.read_text() == later


@pytest.mark.parametrize("on_disk", ["# one", "# newer work"])
@pytest.mark.parametrize("choice", ["Use this edit", "Use the one on disk"])
def test_an_edit_that_never_arrived_is_only_offered_and_both_texts_are_kept(visit, folder, on_disk, choice):
    page = visit("# one")
    page.route("**/api/save", lambda route: route.abort())
    append(page, " mine")
    expect(page.locator("#saved")).to_have_text("Not saved")
    page = visit(on_disk)
    expect(page.locator("#conflict pre")).to_have_text(["# one mine", on_disk])
    assert (folder / "main.ss").read_text() == on_disk
    press(page, choice)
    expect(page.locator("#banner")).to_contain_text("kept as main-set-aside-1.ss")
    texts = [(folder / "main.ss").read_text(), *set_aside(folder)]
    assert texts == (["# one mine", on_disk] if choice == "Use this edit" else [on_disk, "# one mine"])


def in_conflict(visit, folder):
    page = visit("# same\n# one")
    stop_time(page)
    append(page, " <b>mine</b>")
    (folder / "main.ss").write_text("# same\n# theirs")
    page.clock.resume()
    expect(page.locator("#conflict mark")).to_have_text(["# one <b>mine</b>", "# theirs"])
    return page


@pytest.mark.parametrize("choice", ["Keep mine", "Use the one on disk"])
def test_a_conflict_shows_both_texts_and_keeps_both(visit, folder, choice):
    page = in_conflict(visit, folder)
    (folder / "main.ss").chmod(0o600)
    press(page, choice)
    expect(page.locator("#saved")).to_have_text("Saved")
    texts = ["# same\n# one <b>mine</b>", "# same\n# theirs"]
    assert [(folder / "main.ss").read_text(), *set_aside(folder)] == (texts if choice == "Keep mine" else texts[::-1])
    assert has_mode(folder / "main-set-aside-1.ss", 0o600)


def test_keep_mine_replaces_only_the_text_that_was_shown(visit, folder):
    page = in_conflict(visit, folder)
    page.route("**/api/set_aside", lambda route: ((folder / "main.ss").write_text("# newest"), route.continue_()))
    press(page, "Keep mine")
    expect(page.locator("#conflict pre").last).to_have_text("# newest")
    assert (folder / "main.ss").read_text() == "# newest"


def test_closing_a_deleted_program_keeps_its_unsaved_text(visit, folder):
    page = visit("# one")
    (folder / "main.ss").unlink()
    append(page, " mine")
    press(page, "Close it")
    expect(page.locator("#name")).to_have_text("main-set-aside-1.ss")
    assert (set_aside(folder), (folder / "main.ss").exists()) == (["# one mine"], False)


def show_next(page, text):
    """Poll as the page does, with no time passing for it."""
    look = "import('./run.js').then((run) => run.look())"
    until(page, lambda: page.evaluate(look) or text in page.locator("#question").inner_text())


def answers_sent(page):
    sent = []
    page.on("request", lambda request: request.url.endswith("/answer") and sent.append(request.post_data_json["text"]))
    return sent


@pytest.mark.parametrize(("source", "second"), [(REVIEW, "Row 2"), (ASKS, "Second?")], ids=["review", "ask"])
@pytest.mark.parametrize("how", ["Enter twice", "Enter held", "double click"])
def test_a_press_does_not_carry_over_to_the_next_question(visit, source, second, how):
    page = visit(source)
    sent = answers_sent(page)
    press(page, "Run")
    ready(page)
    stop_time(page)
    page.locator("#question .primary").hover()
    if how == "double click":
        page.mouse.down()
        page.mouse.up()
    else:
        page.keyboard.down("Enter")
    show_next(page, second)
    if how == "Enter twice":
        page.keyboard.up("Enter")
    else:
        page.clock.run_for(1_000)  # these are told by the event, however slow
    if how == "double click":
        page.locator("#question .primary").hover(force=True)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    else:
        page.keyboard.down("Enter")
        page.keyboard.up("Enter")
    page.clock.resume()
    ready(page)
    page.locator("#question input").fill("b")
    page.keyboard.press("Enter")
    until(page, lambda: sent[1:])
    assert sent == ["", "b"]


def test_enter_does_not_carry_over_into_a_dialog(visit):
    page = visit('show "Hi there"')
    expect(page.locator(".reading")).to_be_visible()
    stop_time(page)
    page.locator("#run").press("Enter")
    expect(page.locator("#dialog")).to_contain_text("Is this what you meant")
    page.keyboard.press("Enter")
    page.clock.resume()
    press(page, "Cancel")
    assert [*past_runs()] == []


@pytest.mark.parametrize(("choice", "given"), [("Yes", "y"), ("No", "n"), (None, "n")])
def test_a_permission_asked_during_a_run_is_yes_or_no(visit, choice, given):
    page = visit('%print (%ask "May it read <i>there</i>? [y/N]")')
    press(page, "Run")
    expect(page.locator("#question h3")).to_have_text("May it read <i>there</i>?")
    expect(page.locator("#question :is(button, input)")).to_have_text(["Yes", "No"])
    ready(page)
    if choice:
        press(page, choice)
    else:
        page.keyboard.press("Enter")
    expect(page.locator("#output")).to_have_text(given)


def test_a_question_does_not_take_the_keys_from_another_field(visit, studio):
    page = visit('input $note = "x"\n$a = infer "q 4"\n$b = %ask "Who?"')
    press(page, "Run")
    status(page, "running")
    page.get_by_role("tab", name="Before you run").click()
    page.locator("[name=note]").focus()
    studio.gate.set()
    ready(page)
    expect(page.locator("#question input")).not_to_be_focused()


def pick(page, name, text):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


@pytest.mark.parametrize("arrives", [True, False])
def test_run_waits_for_a_picked_file_and_never_takes_the_old_one(visit, folder, arrives):
    (folder / "old.txt").write_text("old")
    page, held = visit("input $notes as file\n%print $notes"), []
    page.locator("[name=notes]").fill("old.txt")
    page.route("**/api/upload?*", lambda route: held.append(route))
    pick(page, "new.txt", "new")
    press(page, "Run")
    until(page, lambda: held)
    if arrives:
        held[0].continue_()
    else:
        held[0].fulfill(status=400, json={"message": "The disk is full.", "fix": ""})
        for _ in range(2):
            expect(page.locator("#banner")).to_contain_text("was not copied, so nothing ran")
            press(page, "Run")
        assert [*past_runs()] == []
        press(page, "Do without new.txt")
        press(page, "Run")
    expect(page.locator("#output")).to_have_text("new" if arrives else "old")


def test_the_last_file_picked_is_the_one_used(visit):
    page, held = visit("input $notes as file\n%print $notes"), []
    page.route("**/api/upload?path=slow*", lambda route: held.append(route))
    pick(page, "slow.txt", "slow")
    pick(page, "quick.txt", "quick")
    expect(page.locator("[name=notes]")).to_have_value("uploads/quick.txt")
    with page.expect_response("**/api/upload?*"):
        held[0].continue_()
    press(page, "Run")
    expect(page.locator("#output")).to_have_text("quick")


def test_a_secret_input_outlasts_a_reload_but_is_not_left_in_the_browser(visit):
    page = visit("input $api_key\ninput $hook")
    typed = {"api_key": "hunter2", "hook": "https://example.com/hunter3"}
    for name, value in typed.items():
        page.locator(f"[name={name}]").fill(value)
    page.reload()
    for name, value in typed.items():
        expect(page.locator(f"[name={name}]")).to_have_value(value)
    assert "hunter" not in page.evaluate("JSON.stringify(localStorage)")


def edit(page, folder, old, new):
    file = folder / "main.ss"
    file.write_text(file.read_text().replace(old, new))
    expect(page.locator(".cm-content")).to_contain_text(new)


def answer(page, question, text):
    expect(page.locator("#question")).to_contain_text(question)
    ready(page)
    page.keyboard.type(f"{text}\n")


def with_changes(page):
    press(page, "Resume")
    press(page, "Run with my changes")


def test_running_with_changes_keeps_a_persons_answers_and_doubles_no_row(visit, folder):
    (log := folder / "log.txt").write_text("before\n")
    source = f'$who = %ask "Who?"\n%append_to_file log.txt $who\n{REVIEW}%print (1 / 0)\n'
    page = visit(source + "for each $row in $rows:\n%append_to_file log.txt $row.m\nend")
    press(page, "Run")
    answer(page, "Who?", "Ada")
    answer(page, "Row 1", "b")
    expect(page.locator("#question")).to_contain_text("Row 2")
    press(page, "Stop for now")
    edit(page, folder, "(1 / 0)", "(2 / 0)")
    with_changes(page)
    answer(page, "Row 2", "")
    answer(page, "Row 3", "b")
    status(page, "failed")
    edit(page, folder, "(2 / 0)", "(2 / 1)")
    edit(page, folder, '"n": 2', '"n": 22')
    with_changes(page)
    answer(page, "22", "b")  # the one row that is new
    status(page, "done")
    assert log.read_text().split() == ["before", "Ada", "b", "b", "b"]


def test_a_long_review_keeps_the_answers_of_its_unchanged_rows(visit, folder):
    (rows := folder / "rows.csv").write_text(f"text,m\n{'x' * 30_000},a\nsecond,a\n")
    page = visit('$rows = %review (%read_table rows.csv) "m"\n%print $rows[0].m')
    press(page, "Run")
    answer(page, "Row 1", "mine")
    expect(page.locator("#question")).to_contain_text("Row 2")
    press(page, "Stop for now")
    rows.write_text(rows.read_text().replace("second", "corrected"))
    with_changes(page)
    answer(page, "corrected", "")
    expect(page.locator("#output")).to_have_text("mine")


@pytest.mark.parametrize("again", [False, True])
def test_running_with_changes_posts_twice_only_if_asked(visit, folder, again):
    with ModelServer(lambda _: (200, {}, {})) as hook:
        page = visit(f'$reply = %post {hook.url} {{"n": 1}}\n%print (1 / 0)')
        press(page, "Run")
        status(page, "failed")
        edit(page, folder, "(1 / 0)", "(1 / 1)")
        press(page, "Resume")
        page.get_by_label("Make the same calls again too").set_checked(again)
        press(page, "Run with my changes")
        status(page, "done")
        assert hook.requests == [{"n": 1}] * (1 + again)
        assert ("%post is not repeated" in page.locator("#output").inner_text()) != again


def test_a_post_that_may_have_arrived_is_a_question(visit, folder):
    with ModelServer(lambda _: (500, {}, {})) as hook:
        page = visit(f'$reply = %post {hook.url} {{"n": 1}}\n%print 1')
        press(page, "Run")
        status(page, "failed")
        edit(page, folder, "%print 1", "%print 2")
        with_changes(page)
        press(page, "Skip it")
        status(page, "done")
        assert len(hook.requests) == 1


@pytest.mark.parametrize("trouble", ["the file", "the program"])
def test_a_run_is_not_given_up_for_one_that_cannot_take_its_place(visit, folder, trouble):
    page, log = visit('%append_to_file log.txt "row"\n%write other.txt "x"\n%print (1 / 0)'), folder / "log.txt"
    press(page, "Run")
    status(page, "failed")
    if trouble == "the file":
        log.write_text("row\nmine\n")
    edit(page, folder, "(1 / 0)", "777" if trouble == "the file" else "(%nothing 1)")
    before = log.read_text()
    with_changes(page)
    expect(page.locator("#banner")).to_contain_text("log.txt has changed" if trouble == "the file" else "nothing")
    assert (log.read_text(), (folder / "other.txt").exists()) == (before, True)
    assert [run.status for run in past_runs()] == ["failed"]


def test_a_terminals_inputs_are_no_change_and_are_kept(visit, folder, spawn):
    (folder / "given.txt").write_text("given")
    source = 'input $to = "default"\ninput $notes as file = "none.txt"\ninput $list as json = 1\ninput $end = "old"\n'
    page = visit(source + '%print "$to $notes $list $end"\n%append_to_file given.txt "!"\n%print (1 / 0)')
    page.locator("[name=to]").fill("typed long ago")
    assert spawn("main.ss", "to=Ada", "notes=given.txt", 'list="a"').wait(60) == 1
    page.get_by_role("tab", name="Past runs").click()
    page.locator("button.run").click()
    press(page, "Resume")
    status(page, "failed")
    expect(page.locator("#dialog")).to_have_count(0)
    edit(page, folder, "(1 / 0)", "123")
    edit(page, folder, '"old"', '"new"')
    with_changes(page)
    expect(page.locator("#output pre")).to_have_text(["Ada given a new", "123"])


def test_the_cookie_that_other_local_servers_get_opens_nothing(visit, studio):
    page = visit()
    stolen = {"cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())}
    assert studio.client.get("/api/files", headers=stolen).status_code == 403
    page.reload()
    expect(page.locator("#name")).to_have_text("main.ss")


@pytest.mark.parametrize("first", ['input $a as file = "../other/a.txt"', "import b from ../other/b.ss"])
def test_the_studio_asks_before_a_read_elsewhere(visit, folder, first):
    (folder.parent / "other").mkdir()
    (folder.parent / "other" / "a.txt").write_text("from elsewhere")
    (folder.parent / "other" / "b.ss").write_text("$b = 1")
    page = visit(f"{first}\n%print (%read ../other/a.txt)\n")
    press(page, "Run")
    ready(page)
    expect(page.locator("#question")).to_contain_text("outside its folder")
    press(page, "Yes")
    expect(page.get_by_text("from elsewhere").first).to_be_visible()
