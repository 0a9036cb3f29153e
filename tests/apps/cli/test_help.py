import json
import re

import pytest
from support.paths import ROOT
from support.web_server import Site

from ss.apps.cli.help import GROUPS, PAGES
from ss.host.console import Console
from ss.runtime.inspection.tools import example_of, needs_setting_up
from ss.stdlib.catalog import BUILTINS


@pytest.mark.parametrize(
    ("topic", "holds"),
    [
        ("", "composition"),
        ("quickstart", "## Your first program"),
        ("Syntax", "## Operators"),
        ("tools", "`%feed $url`"),
        ("inputs", "[inputs]"),
        ("examples", "paging.ss"),
        ("paging.ss", "next_cursor"),
        ("composition", "## Imports"),
        ("MCP", "uvx://"),
        ("Lint Codes", "unconfirmed-mutation"),
        ("UNUSED-result", "A result is thrown away"),
        ("%sort", "%sort $list [$by] [$descending]"),
        ("add", "Example:\n  %print (%add 2 3)\n\nIt prints:\n  5\n"),
        ("%memory", "%memory $query"),
        ("web", "## Local addresses"),
        ("", "internals    decoder, speed, design"),
        ("Local addresses", "--allow-local"),
        ("passages", "%passages $path $question [$limit]\n"),
        # Each of these was a page of its own in a release.
        ("contracts", "### The ledger"),
        ("limits", "Files in one program"),
        ("mail", "## Drafts"),
        ("documents-mail", "### Names of attachments"),
        ("measuring", "### Confidence"),
        ("passages", "### What is searched"),
        ("pdf", "XFA form"),
        ("reports", "## Charts"),
        ("scans", "RapidOCR"),
        ("serve", "### Bridges"),
        ("studio-history", "Only failures and retries"),
        ("studio-results", "**Enlarge**"),
        ("word", "tracked changes"),
    ],
)
def test_topics(strusky, topic, holds):
    got = strusky("help", *topic.split())
    assert got.status == 0 and holds in got.out


@pytest.mark.parametrize(("typed", "meant"), [("sintax", "syntax"), ("contrakts", "contracts")])
def test_a_near_spelling_is_suggested(strusky, typed, meant):
    got = strusky("help", typed)
    assert got.status == 2 and f"`strusky help {meant}`" in got.err


def test_help_and_the_readme_list_every_page_in_the_same_groups():
    assert sorted(PAGES) == sorted(path.stem for path in (ROOT / "docs").glob("*.md"))
    listed = {}
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for heading, page in re.findall(r"(?m)^\| (?:\*\*(.+)\*\* )?\| \[.+?\]\(docs/(\w+)\.md\)", readme):
        if heading:
            group = heading.lower()
        listed[group] = (*listed.get(group, ()), page)
    assert listed == GROUPS


def test_every_topic_that_the_source_or_the_manual_points_to_exists(strusky):
    files = [*(ROOT / "ss").rglob("*.py"), *(ROOT / "docs").glob("*.md"), ROOT / "README.md"]
    text = "".join(path.read_text(encoding="utf-8") for path in files)
    topics = set(re.findall(r"`strusky help ([a-z%][\w .-]*)`", text))
    assert "workers" in topics
    assert [topic for topic in topics if strusky("help", *topic.split()).status != 0] == []


def test_the_tool_reference_is_current(strusky):
    page = (ROOT / "docs/tools.md").read_text(encoding="utf-8")
    assert page == strusky("help", "tools").out, "Run: strusky help tools > docs/tools.md"
    assert [name for name, tool in BUILTINS.items() if f"`{tool}`" not in page] == []


def test_every_tool_has_a_short_example_that_calls_it():
    for name, tool in BUILTINS.items():
        code, _ = example_of(tool)
        assert 1 <= len(code) <= 3, f"Give %{name} an example= of one to three exact lines."
        assert re.search(rf"%{name}\b", "\n".join(code)), f"The example of %{name} does not call it."


# What these print depends on the set-up below, so the manual cannot show it. test_examples.py runs all the others,
# apart from the mail tools', which run beside their servers.
PRINTS = {
    "ask": "Hello, Ada",
    "review": "glad",
    "post": "Thanks",
    "fetch": "Tides",
    "links": '["Tides"]',
    "feed": '["Spring tide"]',
    "websearch": '["Neap tide"]',
}


@pytest.mark.parametrize(
    "name", [name for name, tool in BUILTINS.items() if needs_setting_up(tool) and tool.access.audit != "mail"]
)
def test_an_example_that_needs_setting_up(run, folder, monkeypatch, name):
    async def answer(console, question):
        return "1" if name == "review" else "Ada"

    monkeypatch.setattr(Console, "ask", answer)
    code, printed = example_of(BUILTINS[name])
    with Site() as site:
        site.page("/", '<p><a href="/tides">Tides</a></p>')
        site.page("/hook", "Thanks", "text/plain")
        feed = '<rss version="2.0"><channel><item><title>Spring tide</title></item></channel></rss>'
        site.page("/feed.xml", feed, "application/rss+xml")
        hit = {"title": "Neap tide", "url": site.url, "content": "On tides"}
        site.page("/search", json.dumps({"results": [hit]}), "application/json")
        (folder / "config.toml").write_text(f'[web]\nsearxng_url = "{site.url}"\n')
        source = re.sub(r"https?://[\w.:-]+", site.url, "\n".join(code))
        got = run(source, "--decode", "never", "--allow-local", "--allow-shell", "--trust")
    assert (got.status, got.out.splitlines()) == (0, printed or [PRINTS[name]]), got.err


def test_the_manuals_two_file_example(strusky, run, folder):
    section = strusky("help", "composition").out.partition("## Imports")[2]
    imported, program, printed = re.findall(r"(?ms)^```[\w ]+\n(.*?)^```$", section)
    (folder / "text_skills.ss").write_text(imported)
    got = run(program, "--decode", "never")
    assert (got.status, got.out) == (0, printed), got.err
