"""examples/ and the manual: code runs against a loopback model, site and search engine, and links lead somewhere."""

import json
import re
import shutil

import pytest
from support.fitting_model import ANSWER, reply
from support.model_server import ModelServer
from support.paths import ROOT
from support.web_server import Site

import ss

PAGES = [ROOT / "README.md", ROOT / "training/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(ss|python run)\n(.*?)^```\n(?:\s*^```output\n(.*?)^```$)?")
BLOCKS = [
    pytest.param(*found.groups(), id=f"{page.name}:{found.string.count(chr(10), 0, found.start()) + 1}")
    for page in PAGES
    for found in BLOCK.finditer(page.read_text(encoding="utf-8"))
]


@pytest.fixture
def model(folder):
    with ModelServer(reply) as model, Site() as model.site:
        hit = {"title": "Moss", "url": model.site.page("/", "Moss is old.", "text/plain"), "content": "On moss"}
        model.site.page("/search", json.dumps({"results": [hit]}), "application/json")
        model.site.page("/hook", '{"ok": true}', "application/json")
        extra = f'[models.fast]\nmodel = "quick"\n[web]\nsearxng_url = "{model.site.url}"\n'
        (folder / "config.toml").write_text(model.config + extra)
        shutil.copytree(ROOT / "examples", folder / "examples")
        yield model


@pytest.mark.parametrize(("kind", "source", "output"), BLOCKS)
def test_manual(model, run, capsys, kind, source, output):
    source = re.sub(r"https?://[\w.:-]+", model.site.url, source)
    if kind == "ss":
        got = run(source, "--allow-local")
        assert got.status == 0, got.err
        printed = got.out
    else:
        exec(source, {})
        printed = capsys.readouterr().out
    assert output is None or printed == output


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in re.findall(r"(?m)^#+ (.*)", prose(page))]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_one_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchors(target).count(anchor) == 1, link


def test_the_guides_steps(model, strusky, folder):
    guide = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
    (_, first, printed), *_, (_, last, _) = BLOCK.findall(guide)
    program = folder / "first.ss"
    program.write_text(first)
    got = strusky("first.ss")
    assert (got.status, got.out) == (0, printed) and "read as:" in got.err
    assert (folder / "first.ss.lock").exists()
    model.requests.clear()
    assert strusky("first.ss").out == printed and not model.requests

    commands = re.findall(r"(?m)^\| .* \| `strusky (.*first\.ss.*|undo)` \|$", guide)
    assert len(commands) == 7
    for command in commands:
        got = strusky(*command.split())
        assert got.status == 0, f"{command}: {got.err}"
    assert "%print $mark" in program.read_text() and strusky("first.ss").out == printed

    program.write_text(last)
    assert strusky("first.ss", "name=Noor").out == "Welcome, Noor\n"


PRINTS = {
    "hello": f"{ANSWER}\n",
    "registers": f"3 loaves cost 13.5\n{ANSWER}\n",
    "skills": f"- {ANSWER} (Moss)\n",
    "control_flow": "out/plants/basil.txt is fine\nout/plants/fern.txt needs water\n",
    "tools": "12 km in 3 walks; 17 with tomorrow's\n",
    "loose_lines": "The diary stays shut.\nWe opened 2 books\n",
    "configuration": '{"mood": "glad", "stars": 1}\n',
    "best_practices": f"bug: {ANSWER}\n",
}


@pytest.mark.parametrize("name", PRINTS)
def test_example(model, strusky, name):
    got = strusky(f"examples/{name}.ss")
    assert (got.status, got.out) == (0, PRINTS[name]), got.err


def test_infer_sees_its_prompt_and_nothing_more(model, run):
    assert (
        run('$secret = "x"\n$a = \'$secret\'\ninfer "Say $a" with model="fast" -> $b\n%print $b').out == f"{ANSWER}\n"
    )
    [request] = model.requests
    assert (request["model"], request["messages"]) == ("quick", [{"role": "user", "content": "Say $secret"}])


def test_the_callers_own_tools_steer_a_program(model, folder, capsys):
    source = '%websearch "moss"\nif %probe "a.test":\n%log "up"\nelse:\n%alert "down"\nend\n'
    (folder / "a.ss").write_text(source)
    ss.run("a.ss", tools={"probe": lambda host: host != "a.test"})
    assert capsys.readouterr().err == "ALERT: down\n" and not model.requests


@pytest.mark.real_model
def test_hello_on_a_real_model(strusky, folder):
    (folder / "config.toml").write_text('[llm]\nmodel = "HuggingFaceTB/SmolLM2-135M-Instruct"\n')
    got = strusky(ROOT / "examples/hello.ss")
    assert got.status == 0, got.err
    assert (folder / "fact.txt").read_text(encoding="utf-8") + "\n" == got.out and len(got.out.split()) > 3
