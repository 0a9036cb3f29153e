"""`strusky export`, judged by the Agent Skills specification's own validator."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from skills_ref import read_properties, validate
from skills_ref.validator import validate_metadata
from support.agent_skills import BODY, IMPORT, make_skill, save
from support.paths import ROOT
from support.scripted_decoder import decoder_server

from ss.runtime.exporting.instructions import skill_name

KEY = "sk-" + "a1" * 12


def everything(place):
    return {each.relative_to(place).as_posix(): each.read_bytes() for each in Path(place).rglob("*") if each.is_file()}


def test_it_runs_anywhere_with_its_imports_and_no_decoding(strusky, folder, monkeypatch):
    make_skill("shared/style")
    save(
        {
            "jobs/Say it.ss": "# Says things.\n\n# How many\ninput $n as number\nimport near from ./lib/near.ss\n"
            "use ../shared/far.ss as far  # kept\nshow $n\n%print (%far.rules)\n%print (%near.two)\n",
            "jobs/lib/near.ss": "import deep from ../../other/shared/far.ss\ndef two:\nreturn %deep.two\nend\n",
            "other/shared/far.ss": "def two:\nreturn 2\nend\n",
            "shared/far.ss": IMPORT + "show 1\ndef rules:\nreturn %style.run 'scripts/echo.py a'\nend\n",
        }
    )
    script = {
        "show 1": "print(1)",
        "show $n": "print(n)",
        "use ../shared/far.ss as far": 'far = import_tools("../shared/far.ss")',
    }
    with decoder_server(script) as server:
        Path("config.toml").write_text(server.config)
        got = strusky("export", "jobs/Say it.ss", "../skills", "--trust")
    assert got.status == 0, got.err
    made = folder.parent / "skills/say-it"
    assert validate(made) == []
    text, before = (made / "SKILL.md").read_text(encoding="utf-8"), everything(made)
    assert read_properties(made).description.startswith("Says things. Use it when")
    assert "- `n` (number, required): How many" in text and "%style.run" in text and str(folder) not in text
    assert not any("config" in name for name in before) and b"# kept" in before["Say it.ss"]
    [line] = re.findall(r"(?m)^strusky (.*)", text)
    words = [each.replace("SKILL_FOLDER", str(made)).replace("VALUE", "7") for each in shlex.split(line)]
    monkeypatch.setenv("STRUSKY_HOME", str(folder.parent / "new home"))
    (elsewhere := folder.parent / "elsewhere").mkdir()
    for place in (made, elsewhere):
        monkeypatch.chdir(place)
        shutil.rmtree(folder, ignore_errors=True)
        got = strusky(*words)
        assert got.out == "1\n7\na\n2\n", got.err
    assert everything(made) == before


@given(st.text(max_size=90))
def test_any_file_name_gives_a_valid_name(stem):
    assert validate_metadata({"name": (name := skill_name(stem)), "description": "a"}, Path(name)) == []


@pytest.mark.parametrize(
    ("file", "name", "opening"),
    [
        ("Café_Q1 (final)--v2.SS", "cafe-q1-final-v2", "# Totals: by region --- 'all' \"of\" #them\n# - [x] {y} &z"),
        ("Отчёт.ss", "отчёт", "# ------\n# \x1b[1m\u2028\x85\ufffe 🎉 ```\n# ------"),
        ("___.ss", "program", ""),
        ("123.ss", "123", "#!/usr/bin/env strusky\n# null"),
        pytest.param("a" * 63 + " b.ss", "a" * 63, "# long --- words: here\n" * 400, id="long"),
    ],
)
def test_odd_names_and_comments_pass_the_validator(strusky, file, name, opening):
    save({file: f"{opening}\n%print 1\n"})
    assert strusky("export", file, "out").status == 0
    assert validate(Path("out", name)) == [] and read_properties(Path("out", name)).description.endswith("program.")
    assert strusky(f"out/{name}/{file}").out == "1\n"


def test_it_names_the_data_that_it_does_not_copy(command):
    save({"orders.csv": "a\n1\n", "config.toml": '[inputs]\nrates = "private.csv"\n'})
    source = 'input $rates = "rates.csv"\n%print (%read_table orders.csv)\n%write b.csv (%read_table $rates)'
    said, text = command("export", source, "out").out, Path("out/main/SKILL.md").read_text(encoding="utf-8")
    assert all(name in each for name in ("orders.csv", "rates.csv") for each in (said, text))
    assert "b.csv" in text and "private" not in text
    assert everything("out/main").keys() == {"SKILL.md", "main.ss", ".strusky-export"}


def test_no_key_or_config_is_copied(command, folder, monkeypatch):
    make_skill()
    monkeypatch.setenv("SHOP_TOKEN", "plain-but-private")
    private = {".env": "A=1", "config.toml": "", "a/key.txt": KEY, "b.txt": "plain-but-private".encode("utf-16")}
    save({f"style/{name}": text for name, text in private.items()} | {"mine.txt": "mine"})
    Path("style/link.txt").symlink_to(folder / "mine.txt")
    Path("style/references/loop").symlink_to(folder / "style", target_is_directory=True)
    got = command("export", IMPORT, "out")
    assert everything("out/main/style").keys() == {"SKILL.md", "references/words.md", "scripts/echo.py"}
    assert all(f"style/{name}: it " in got.out for name in (*private, "link.txt"))
    for line in (f"# {KEY}", '%print "plain-but-private"', '%fetch "https://ann:hunter22@example.com"'):
        got = command("export", f"%print 1\n{line}", "again")
        assert got.status == 2 and "main.ss:2" in got.err and KEY not in got.err and not Path("again").exists()


def test_a_list_of_servers_is_named_and_not_copied(command):
    entry = (
        f'{{"command": "{Path(sys.executable).as_posix()}", "args": ["{ROOT.as_posix()}/tests/support/mcp_server.py"]}}'
    )
    save({"servers.json": f'{{"mcpServers": {{"notes": {entry}}}}}'})
    got = command("export", "import notes from servers.json", "out", "--trust")
    assert "servers.json: it is a list of servers" in got.out, got.err
    assert "servers.json" not in everything("out/main")


def test_a_program_inside_its_skill_takes_only_the_skills_files(command, strusky):
    make_skill(".")
    save({"orders.csv": "a\n1\n", "forms.md": "Forms", "brief/mine.txt": "mine"})
    source = "import style from ./SKILL.md\n%print (%style.instructions)\n%print (%style.file forms.md)\n"
    command("export", source + "%print (%exists orders.csv)", "out")
    assert validate(Path("out/main")) == [] and strusky("out/main/main.ss").out == f"{BODY}\nForms\ntrue\n"
    assert not any("orders" in name or "mine" in name for name in everything("out"))


@pytest.mark.parametrize("edited", ["SKILL.md", "main.ss", "notes/new.txt"])
def test_only_an_untouched_export_is_replaced(command, edited):
    assert command("export", "%print 1", "out").status == command("export", "%print 2", "out").status == 0
    assert Path("out/main/main.ss").read_text() == "%print 2"
    save({f"out/main/{edited}": "mine"})
    before, got = everything("out"), command("export", "%print 3", "out")
    assert got.status == 2 and "has been changed" in got.err and everything("out") == before


def test_nothing_else_is_replaced(command, strusky):
    save({"theirs/main/SKILL.md": "theirs", "file/main": "theirs", "b/main.ss": "%print 2"})
    strusky("export", "b/main.ss", "other")
    for place in ("theirs", "file", "other"):
        before, got = everything(place), command("export", "%print 1", place)
        assert got.status == 2 and "is there already" in got.err and everything(place) == before


def test_a_program_with_errors_is_not_exported(command):
    assert command("export", "%print $absent", "out").status == 2 and not Path("out").exists()
