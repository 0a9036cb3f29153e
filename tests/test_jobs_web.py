"""The digest, grading and paging examples, against loopback servers."""

import csv
import json
import shutil

import pytest
from support.model_server import ModelServer
from support.paths import ROOT
from support.web_server import Site


def reply(body):
    prompt = body["messages"][-1]["content"]
    if form := body.get("response_format"):
        [field] = form["json_schema"]["schema"]["properties"]
        return json.dumps({field: 5 if "June" in prompt else 1 if "uncle" in prompt else 2})
    return next((f"On the {word}." for word in ("ferry", "library", "market") if word in prompt), "Give evidence.")


@pytest.fixture
def model(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    with ModelServer(reply) as server:
        (folder / "config.toml").write_text(server.config)
        yield server


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_the_digest_reports_each_article_once(model, strusky, folder):
    with Site() as site:
        for path in (folder / "examples/data/site").iterdir():
            site.page(f"/{path.name}", path.read_bytes(), f"text/{path.suffix[1:]}")
        words = "examples/digest.ss", f"feed={site.url}/feed.xml", f"page={site.url}/index.html", "--allow-local"
        first, second = strusky(*words, "--decode", "never"), strusky(*words, "--decode", "never")
    assert (first.out, second.out) == ("New articles: 3\n", "New articles: 0\n"), first.err
    written = "".join(path.read_text() for path in sorted((folder / "out").glob("digest-*.md")))
    assert written == "".join(f"- On the {w}. <{site.url}/{w}.html>\n" for w in ("ferry", "library", "market"))
    assert len(model.requests) == 3


def test_grading(model, strusky, folder):
    got = strusky("examples/grade.ss", "--decode", "never")
    assert got.out == "Average mark: 2.7\n", got.err
    marks = [row[:2] for row in rows(folder / "out/grades.csv")]
    assert marks == [["student", "mark"], ["amara", "5"], ["ben", "2"], ["chloe", "1"]]


def test_paging(model, strusky, folder):
    got = strusky("examples/paging.ss", "--decode", "never")
    assert got.out == "7 orders, worth 280\n", got.err
    assert [row[0] for row in rows(folder / "out/orders.csv")] == ["id", *(f"A-{n}" for n in range(1, 8))]
