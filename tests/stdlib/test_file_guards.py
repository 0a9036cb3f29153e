"""With no option given, a program reads only its own places, and no write loses someone's work."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from support.journals import placed
from support.model_server import ModelServer
from support.paths import ROOT

import ss

SECRET = "machine example.org password hunter2"


@pytest.fixture
def outside(folder):
    place = folder.parent / "private"
    place.mkdir()
    (place / "notes.txt").write_text(SECRET)
    (place / "more.txt").write_text("more")
    (place / "rows.csv").write_text("name,hunter2\nAda,1\n")
    (place / "mail.eml").write_text(f"From: a@example.org\nSubject: {SECRET}\n\nHello")
    (place / "lib.ss").write_text('def greet:\n    return "hunter2"\nend\n')
    return place


READS = [
    "%print (%read ../private/notes.txt)",
    '%print (%read "{outside}/notes.txt")',
    "%print (%read_table ../private/rows.csv)",
    "%print (%read_mail ../private/mail.eml)",
    "%print (%list_files ../private)",
    '%print (%list_files "../private/*.txt")',
    "%print (%exists ../private/notes.txt)",
    "%copy ../private/notes.txt here.txt",
    "%print (%read link.txt)",
    "%print (%read linked/notes.txt)",
    'input $notes as file = "../private/notes.txt"\n%print $notes',
    '$up = ".."\ninput $notes as file = "$up/private/notes.txt"\n%print $notes',
    'input $name = "../private/notes.txt"\n%print (%read $name)',
    "import lib from ../private/lib.ss\n%print (%lib.greet)",
    "import lib from ./linked/lib.ss\n%print (%lib.greet)",
]


@pytest.mark.parametrize("source", READS)
def test_a_read_elsewhere_needs_allow_read(source, run, folder, outside):
    if "link" in source:
        (folder / "link.txt").symlink_to(outside / "notes.txt")
        (folder / "linked").symlink_to(outside)
    source = source.replace("{outside}", outside.as_posix())
    for words in ((), ("--dry-run",), ("--yes",), ("--trust",)):
        got = run(source, *words)
        assert got.status and not got.out and "hunter2" not in got.err and not (folder / "here.txt").exists()
        assert "main.ss:" in got.err and "--allow-read" in got.err
    assert run(source, "--allow-read", "../private").status == 0


@pytest.mark.parametrize("source", ['%passages ../private "password"', '%passages ./docs "password"'])
def test_a_search_does_not_leave_by_a_link(source, run, folder, outside):
    (folder / "docs").mkdir()
    (folder / "docs" / "a.txt").symlink_to(outside / "notes.txt")
    assert "--allow-read" in run(source).err


def test_no_prompt_holds_a_file_from_elsewhere(run, folder, outside):
    source = '$a = infer "Hello"\n$text = %read ../private/notes.txt\n$b = infer "Sum up: $text"'
    with ModelServer(lambda body: "Hi") as server:
        (folder / "config.toml").write_text(server.config)
        assert run(source, "--dry-run").status == 1
        assert len(server.requests) == 1 and "hunter2" not in json.dumps(server.requests)


def test_a_list_of_servers_elsewhere_is_not_opened(command, outside):
    (outside / "servers.json").write_text('{"mcpServers": {"hunter2": {"command": "true"}}}')
    got = command("check", "import tools from ../private/servers.json")
    assert "--allow-read" in got.out + got.err and "hunter2" not in got.out + got.err


def test_the_decoder_does_not_look_at_a_table_elsewhere(command, reader, outside):
    source = "$rows = %read_table ../private/rows.csv\n$n = 1\nshow $n"
    command("explain", source)
    assert reader.requests and "hunter2" not in json.dumps(reader.requests)
    command("explain", source, "--allow-read", outside)
    assert "hunter2" in json.dumps(reader.requests)


def test_the_programs_folder_and_the_users_own_paths_may_be_read(strusky, run, folder, outside):
    (outside / "own.ss").write_text("%print (%read ../private/more.txt)")
    assert strusky(outside / "own.ss").out == "more\n"
    assert run("input $it as file\n%print $it", "it=../private/more.txt").out == "more\n"
    each = "input $it\nfor each $file in %list_files $it:\n    %print (%length (%read $file))\nend"
    assert run(each, "it=../private/m*.txt").out == "4\n" and run(each, "it=../private").status == 0
    assert run("input $it as json\n%print (%read $it[0])", 'it=["../private/more.txt"]').out == "more\n"
    other = "input $it\n%print (%read ../private/notes.txt)"
    assert run(other, "it=../private/more.txt").status == run(other, "it=/").status == 1
    (folder / "main.ss").write_text("input $it as file\n%print $it")
    assert ss.run("main.ss", {"it": outside / "more.txt"}).printed == "more\n"


def test_a_folders_config_cannot_give_a_path_as_the_user(run, folder, outside):
    (folder / "config.toml").write_text('[inputs]\nit = "../private/more.txt"\n')
    assert "--allow-read" in run("input $it as file\n%print $it").err
    assert run("input $it as file\n%print $it", "--config", "config.toml").out == "more\n"


def test_running_in_the_home_folder_does_not_open_its_hidden_files(run, folder, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    (folder / ".netrc").write_text(SECRET)
    (folder / "sample.txt").symlink_to(folder / ".netrc")
    assert "--allow-read" in run("%print (%read ~/.netrc)").err
    assert "--allow-read" in run("input $it as file\n%print $it", "it=sample.txt").err
    assert run("input $it as file\n%print $it", "it=.netrc").out == f"{SECRET}\n"


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps programs' settings there")
def test_running_in_the_home_folder_does_not_open_appdata(run, folder, monkeypatch):
    monkeypatch.setenv("USERPROFILE", str(folder))
    (folder / "AppData").mkdir()
    (folder / "AppData/keys.txt").write_text(SECRET)
    assert "--allow-read" in run("%print (%read appdata/keys.txt)").err
    assert "--allow-write" in run("%write AppData/start.cmd 1").err


def test_a_dry_run_names_a_place_elsewhere_as_it_is(run, folder, outside):
    (folder / "a.txt").touch()
    got = run("%move a.txt ../private/", "--dry-run", "--allow-write", outside)
    assert f"move a.txt to {outside.resolve().as_posix()}/a.txt" in got.err


def test_a_person_is_asked_once_for_a_place(run, outside, person):
    source = "%print (%read ../private/more.txt)\n%print (%length (%read ../private/notes.txt))"
    person.says = ["n"]
    assert run(source).status == 1
    person.says = ["y"]
    assert run(source).out == run(source).out == "more\n36\n"
    assert len(person.asked) == 2 and f"the files in {outside}" in person.asked[1]
    (outside / ".netrc").write_text(SECRET)
    assert run("%print (%read ../private/.netrc)").status == 1 and len(person.asked) == 3


def test_a_resumed_run_keeps_its_places_and_can_be_given_more(run, strusky, outside):
    source = "input $it\n%print (%read ../private/rows.csv)\n%print (%read $it)"
    assert run(source, "it=../private/more.txt").status == strusky("resume").status == 1
    assert strusky("resume", "--allow-read", "../private/rows.csv").out.endswith("more\n")


PROTECTED = [
    ".git/config",
    ".env",
    "sub/.env",
    "sub/.ssh/keys",
    "config.toml",
    "sub/Config.TOML",
    "mcp_servers.json",
    "main.ss",
]


@pytest.mark.parametrize("name", [*PROTECTED, "main.ss.lock", "other.ss"])
@pytest.mark.parametrize(
    "line",
    ['%write "{}" "# x"', '%append_to_file "{}" "# x"', '%copy a.txt "{}" replace=true', '%write link.txt "# x"'],
)
def test_settings_and_programs_are_not_written_unless_named(name, line, run, folder):
    (folder / "a.txt").write_text("# x")
    if "link" in line:
        (folder / "link.txt").symlink_to(folder / name)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).touch()
    if name.endswith(".lock"):
        (folder / name).write_text("version = 1\n")
    got = run(line.format(name), "--allow-write", ".")
    assert got.status == 1 and not (folder / name).read_text().startswith("# x")
    allowed = got.err.partition("--allow-write ")[2].split()[0]
    assert run(line.format(name), "--allow-write", allowed).status == 0 and "# x" in (folder / name).read_text()


def test_settings_are_known_by_their_use_too(run, folder, monkeypatch):
    (folder / "mine.toml").touch()
    assert run('%write mine.toml "x"', "--config", "mine.toml").status == run("%move main.ss done/").status == 1
    monkeypatch.setenv("STRUSKY_HOME", str(folder / "data"))
    assert "Strusky keeps" in run('%write data/agreements.sqlite "x"').err


@pytest.fixture
def editor(folder, monkeypatch):
    """Someone who adds a line to list.txt while the program waits for their answer."""

    async def ask(console, question):
        with (folder / "list.txt").open("a") as file:
            file.write("theirs\n")
        return "done"

    (folder / "list.txt").write_text("first\n")
    monkeypatch.setattr("ss.host.console.Console.ask", ask)


@pytest.mark.parametrize("read", ["$text = %read list.txt", 'input $text as file = "list.txt"'])
@pytest.mark.parametrize(
    "change",
    [
        "%write list.txt $text",
        "%move list.txt done/",
        '%write new.txt "x"\n%copy new.txt list.txt replace=true',
        '%append_to_file list.txt "mine"\n%print (%exists list.txt)\n%write list.txt $text',
    ],
)
def test_an_edit_after_the_read_stops_the_write(read, change, run, strusky, folder, editor):
    got = run(f'{read}\n%ask "Ready?"\ntry:\n{change}\non error:\n%print "swallowed"\nend')
    assert got.status == 1 and "list.txt has been changed since this run read it" in got.err
    assert strusky("resume").status == 1 and "theirs" in (folder / "list.txt").read_text()
    (folder / "list.txt").rename(folder / "kept.txt")
    assert strusky("resume").status == 0


def test_an_edit_is_kept_with_no_journal(run, folder, editor):
    assert run('$text = %read list.txt\n%ask "Ready?"\n%write list.txt $text', "--no-journal").status == 1


@pytest.mark.parametrize("version", [4, 5])
def test_an_edit_while_the_run_was_stopped_is_kept(version, run, strusky, folder, person):
    (folder / "list.txt").write_text("first\n")
    assert run('$text = %read list.txt\n%ask "Ready?"\n%write list.txt "${text}mine"').status == 1
    [journal] = (folder.parent / "home" / "runs").glob("*.sqlite")
    if version == 4:
        with closing(sqlite3.connect(journal)) as database:
            older = "UPDATE run SET settings = json_remove(settings, '$.allow_read'); PRAGMA user_version = 4"
            database.executescript(f"DROP TABLE versions; {older}")
    (folder / "list.txt").write_text("first\ntheirs\n")
    person.says = ["yes"]
    assert strusky("resume").status == 1 and (folder / "list.txt").read_text() == "first\ntheirs\n"
    (folder / "list.txt").write_text("first\n")
    assert strusky("resume").status == 0 and (folder / "list.txt").read_text() == "first\nmine"


def test_the_runs_own_changes_and_a_fresh_read_are_no_edit(run, strusky, folder, editor):
    own = '$text = %read list.txt\n%append_to_file list.txt "a"\n%write list.txt "b"\n%write list.txt "c"\n'
    assert run(f'{own}%ask "Ready?"\n$text = %read list.txt\n%write list.txt "$text!"').status == 0
    assert (folder / "list.txt").read_text() == "ctheirs\n!"


def test_touching_a_file_is_no_edit(run, strusky, folder, person):
    (folder / "list.txt").write_text("first\n")
    run('$text = %read list.txt\n%append_to_file list.txt "a"\n%ask "Ready?"\n%write list.txt "b"')
    os.utime(folder / "list.txt")
    person.says = ["yes"]
    assert strusky("resume").status == 0


def test_a_version_5_journal_knows_what_was_read(strusky, folder, person):
    (runs := folder.parent / "home" / "runs").mkdir(parents=True)
    with closing(sqlite3.connect(runs / "20260101-000000-abcdef.sqlite")) as database:
        database.executescript(placed((ROOT / "tests/fixtures/journal-v5.sql").read_text(), folder))
    person.says = ["yes"]
    (folder / "list.txt").write_text("coffee")
    assert strusky("resume").status == 1
    (folder / "list.txt").write_text("tea")
    assert strusky("resume").status == 0 and (folder / "list.txt").read_text() == "tea and jam"


ROWS = '$rows = [{"name": "Ann", "due": 1}, {"name": "Bob", "due": 2}, {"name": "Ann", "due": 3}]\n'
SAVE = 'def save $name $text:\n    %write "out/$name.txt" $text\nend\n'


@pytest.mark.parametrize(
    "source",
    [
        'for each $row in $rows:\n%write "out/${row.name}.txt" $row.due\nend',
        'for each $row in $rows:\n$path = %join ["out/", $row.name, ".txt"] ""\n%write $path $row.due\nend',
        'update each $row in $rows:\n$row.file = "out/${row.name}.txt"\n%write $row.file $row.due\nend',
        SAVE + "for each $row in $rows:\n%save $row.name $row.due\nend",
        'for each $row in $rows:\nfor each $name in [$row.name]:\n%write "out/$name.txt" $row.due\nend\nend',
        '$i = 0\nwhile $i < 3:\n$row = $rows[$i]\n%write "out/${row.name}.txt" $row.due\n$i = $i + 1\nend',
        'for each $row in $rows:\n$p = "out/${row.name}.txt"\n%write $p $row.due\n$back = %read $p\nend',
        'for each $row in [$rows[0]]:\n%write "out/${row.name}.txt" $row.due\nend\n'
        'for each $row in [$rows[2]]:\n%write "out/${row.name}.txt" $row.due\nend',
    ],
)
def test_two_items_with_one_file_name_are_an_error_that_names_both(source, run, strusky, folder):
    assert "Two items give the same file name" in run(ROWS + source, "--dry-run").err
    for got in (run(ROWS + source), strusky("resume")):
        assert got.status == 1 and "Two items give the same file name, out/Ann.txt" in got.err
        assert ('"due": 1' in got.err and '"due": 3' in got.err) or ("turn 1" in got.err and "turn 3" in got.err)
        assert (folder / "out" / "Ann.txt").read_text() == "1"


def test_reports_and_attachments_are_not_replaced_either(run, folder):
    assert "Two items" in run(ROWS + 'for each $row in $rows:\n%report "${row.name}.html" "$row.due"\nend').err
    for name in "ab":
        head = 'From: a@example.org\nContent-Type: multipart/mixed; boundary="x"\n\n--x\n\nHello\n--x\n'
        (folder / f"{name}.eml").write_text(
            f"{head}Content-Disposition: attachment; filename=bill.txt\n\n{name}\n--x--\n"
        )
    inner = 'for each $file in $mail.attachments:\n%write "saved/$file.name" $file\nend'
    got = run(f'for each $path in %list_files "./*.eml":\n$mail = %read_mail $path\n{inner}\nend')
    assert got.status == 1 and "a.eml" in got.err and "b.eml" in got.err


@pytest.mark.parametrize(
    "body",
    [
        "%write progress.txt $row.due",
        "%write $fixed $row.due",
        '$today = %today\n%write "log-$today.txt" $row.due',
        '$path = $row.name\n$path = "progress.txt"\n%write $path $row.due',
        'if $row.due > 2:\n$path = "high.txt"\nelse:\n$path = "low.txt"\nend\n%write $path $row.due',
        "$state.count = $state.count + 1\n%write $state.file $state.count",
        '%save "progress" $row.due',
        '%write "${row.name}.txt" "the same for all"',
        '%write "${row.due}.txt" "draft"\n%write "${row.due}.txt" "final"',
        'for each $n in [1, 2]:\n%write "${row.due}.txt" $n\nend',
        'for each $n in [1, 2]:\n%write "$n.txt" $row.due\nend',
        '$p = "${row.name}.txt"\n$old = ""\nif %exists $p:\n$old = %read $p\nend\n%write $p "$old $row.due"',
        '%write "${row.name}.txt" $row.due\n%move "${row.name}.txt" "done/${row.due}.txt"',
        '%report "${row.name}.html" "$row.due" replace=true',
        '%write "${row.due}.txt" "draft"\nend\nfor each $row in $rows:\n%write "${row.due}.txt" "final"',
    ],
)
def test_a_file_may_be_rewritten_where_no_items_work_is_lost(body, run):
    start = f'{ROWS}{SAVE}$fixed = "fixed.txt"\n$state = {{"file": "state.txt", "count": 0}}\n'
    got = run(f"{start}for each $row in $rows:\n{body}\nend")
    assert (got.status, got.err) == (0, "")
