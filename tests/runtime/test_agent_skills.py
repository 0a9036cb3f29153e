"""`import style from ./style/SKILL.md`."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support.agent_skills import BODY, FRONT, IMPORT, make_skill, save
from support.journals import restore
from support.scripted_decoder import decoder_server, is_decoding

SHOW = IMPORT + "%print (%style.instructions)\n"
READ = '%print (%style.file "references/words.md")\n'


@pytest.fixture(autouse=True)
def _skill(folder):
    make_skill()


def test_its_text_is_data(run):
    assert run(SHOW + READ).out == f"{BODY}\nSay $tea\n"
    save({"style/SKILL.md": FRONT + "*"})
    assert run(IMPORT + '%print ("a" like (%style.instructions))').out == "false\n"


def test_its_tools_work_in_an_imported_file_and_in_any_expression(run):
    save({"lib/a.ss": "import style from ../style/SKILL.md\ndef rules:\nreturn %style.instructions\nend"})
    tests = '%print (each $w in ["brief", "long"] where $w in (%style.instructions))'
    assert run(f"import a from ./lib/a.ss\n{IMPORT}%print (%a.rules)\n{tests}").out == f'{BODY}\n["brief"]\n'


@pytest.mark.parametrize(
    "text",
    [
        ("\ufeff" + FRONT + "Hi\n").replace("\n", "\r\n").encode(),
        (FRONT + "Hi").encode("utf-16"),
        "\n--- \nname: Other Name\ndescription: >-\n  Two\n  lines --- here\n---  \n\nHi\n\n",
        "---\nname: style\ndescription: Use when: asked,\n  or when: not\nargument-hint: [a] [b]\n---\nHi",
        '---\nname: 12\ndescription: "Quoted" start\nmetadata:\n  made: 2026-13-45\nallowed-tools: [Read]\n---\nHi',
        "---\nname: style\ndescription: !!python/name:os.getcwd x\n---\nHi",
    ],
)
def test_a_skill_as_people_write_it(run, text):
    save({"style/SKILL.md": text})
    assert run(SHOW).out == "Hi\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("# Style\nHi", "does not start with the skill's name"),
        ("---\nname: a\ndescription: b\nHi", "no line of --- after them"),
        ("---\n---\nHi", "has no name"),
        ("---\nname: a\n---\nHi", "has no description"),
        ("---\nname: a\ndescription: b\nmetadata:\n\tx: 1\n---\nHi", "Line 5 of style/SKILL.md is not valid YAML"),
        pytest.param("---\n" + "[" * 3000 + "\n---\n", "not valid YAML", id="deep"),
        pytest.param("---\n" + "a: b\n" * 5000 + "---\n", "over 20,000 characters", id="long"),
    ],
)
def test_a_broken_skill_is_one_error_at_its_import(command, text, said):
    save({"style/SKILL.md": text})
    [error] = json.loads(command("check", SHOW, "--json").out)
    assert said in str(error).replace("\\\\", "/") and (error["line"], error["code"]) == (1, "bad-import")


def test_near_misses_are_told_the_right_form(run):
    assert "./style/SKILL.md" in run("import style from ./style").err
    assert "%style.file $name" in run(IMPORT + "%style.description").err
    assert "no program before it" in run(IMPORT + '%style.run "python scripts/echo.py"', "--allow-shell").err


@pytest.mark.parametrize("tool", ["file", "run"])
@pytest.mark.parametrize(
    "name", ["../mine.py", "references/../../mine.py", "{folder}/mine.py", "link.py", "up/mine.py"]
)
def test_no_name_leads_out_of_its_folder(run, strusky, folder, tool, name):
    save({"mine.py": "print('private')"})
    Path("style/link.py").symlink_to(folder / "mine.py")
    Path("style/up").symlink_to(folder, target_is_directory=True)
    got = run(f"{IMPORT}%print (%style.{tool} '{name.format(folder=folder.as_posix())}')", "--allow-shell")
    assert got.status == 1 and "outside the skill's folder" in got.err and not got.out
    assert "private" not in strusky("preview", "main.ss").out


def test_the_import_obeys_the_bounds(run, folder):
    make_skill("../far")
    source = "import style from ../far/SKILL.md\n" + READ
    assert run(source).err.rstrip().endswith(f"--allow-read {folder.parent / 'far'}")
    assert run(source, "--allow-read", "../far").out == "Say $tea\n"
    Path("style/SKILL.md").unlink()
    Path("style/SKILL.md").symlink_to(folder.parent / "far/SKILL.md")
    assert "is a link that leads outside" in run(SHOW, "--allow-read", "../far").err


def test_one_yes_allows_a_skill_in_the_home_folder(run, person, folder, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder.parent / "me"))
    make_skill("../me/.agents/skills/style")
    person.says.append("y")
    assert run('import style from "~/.agents/skills/style/SKILL.md"\n' + READ).out == "Say $tea\n"
    assert len(person.asked) == 1


def test_a_program_cannot_rewrite_its_skill(run):
    assert "this program is made from it" in run(IMPORT + '%write style/SKILL.md "x"').err


def test_a_script_is_a_command(run, strusky):
    source = IMPORT + 'input $x = "a b; c"\n%print (%style.run "scripts/echo.py --n $x")'
    got = run(source)
    assert got.status == 2 and "%style.run is off" in got.err and "--allow-shell" in got.err
    assert run(source, "--allow-shell").out == "--n|a b; c\n"
    assert "starts with a dash" in run(source, "x=--all", "--allow-shell").err
    assert "The dry run stops here" in run(source, "--allow-shell", "--dry-run").err
    found = json.loads(strusky("audit", "main.ss", "--json").out)
    assert [each["line"] for each in found["commands"]] == [3] and [each["line"] for each in found["reads"]] == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no #! lines")
def test_what_runs_a_script(run):
    save({"style/a": "#!/bin/sh\necho a", "style/b.py": "#!/usr/bin/env absent\nprint('b')", "style/c.sh": "exit 3"})
    assert "Cannot tell which program runs a" in run(IMPORT + "%style.run 'a'", "--allow-shell").err
    for name in ("a", "b.py"):
        Path("style", name).chmod(0o755)
    got = run(IMPORT + "%print (%style.run 'a')\n%print (%style.run b.py)\n%style.run c.sh", "--allow-shell")
    assert got.out == "a\nb\n" and "c.sh failed with status 3" in got.err


def test_looking_at_it(command):
    source = SHOW + READ
    assert "Show the instructions of the skill style." in command("explain", source).out
    assert command("check", source, "--json").out == "[]\n"
    assert command("fmt", source, "--check").status == 0
    assert "Say $tea" in command("preview", source, "--json").out
    assert command("run", source, "--dry-run").out == f"{BODY}\nSay $tea\n"
    assert "Agent skill style/SKILL.md:\n  %style.instructions" in command("tools", source).out


def test_resume_and_replay_keep_the_instructions(run, strusky, person, folder, monkeypatch):
    assert run(IMPORT + '%ask "Go?"\n%print (%style.instructions)\n' + READ).status == 1
    save({"style/SKILL.md": FRONT + "New"})
    person.says.append("yes")
    monkeypatch.chdir(folder.parent)
    got = strusky("resume")
    assert got.out == f"{BODY}\nSay $tea\n" and "style/SKILL.md has changed" in got.err
    shutil.rmtree(folder / "style")
    assert strusky("replay").out == got.out


def test_a_version_7_journal_keeps_its_skill(strusky, folder):
    """Never regenerate the fixture."""
    shutil.rmtree("style")
    restore("journal-v7-skill.sql", folder)
    assert strusky("replay").out == "Be brief.\nSay $tea\n"


def test_a_case_notices_new_instructions_and_runs_no_script(run, strusky):
    run(SHOW + READ + '%print (%style.run "scripts/echo.py a")', "--allow-shell")
    assert strusky("test", "main.ss", "--keep", "one").status == 0
    Path("style/scripts/echo.py").unlink()
    assert strusky("test", "main.ss").status == 0
    save({"style/SKILL.md": FRONT + "New"})
    assert strusky("test", "main.ss").status == 1


def test_in_plain_english_only_an_infer_shows_its_text_to_a_model(run):
    script = {
        "use the skill ./style/SKILL.md as style": 'style = import_tools("./style/SKILL.md")',
        "get the style instructions as rules": "rules = style.instructions()",
        "read the style file references/words.md as words": 'words = style.file("references/words.md")',
        "run the style script scripts/echo.py": 'style.run("scripts/echo.py")',
        "show $words": "print(words)",
    }
    with decoder_server(script) as server:
        Path("config.toml").write_text(server.config)
        got = run("\n".join([*script, '%print (infer "$rules")']), "--allow-shell", "--trust")
        assert got.out == "Say $tea\nan answer\n", got.err
        decoding = json.dumps([each for each in server.requests if is_decoding(each)])
        assert "style.instructions()" in decoding and not any(each in decoding for each in ("Quokka", "Wombat", "$tea"))
        assert server.requests[-1]["messages"] == [{"role": "user", "content": BODY}]
