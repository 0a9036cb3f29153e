"""Five everyday jobs on untidy data, through every command."""

from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.table_jobs import JOBS, answer


@pytest.fixture(params=JOBS)
def job(request, folder):
    with ModelServer(answer) as server:
        (folder / "config.toml").write_text(server.config)
        (folder / "main.ss").write_text(JOBS[request.param].exact, "utf-8")
        JOBS[request.param].prepare()
        yield JOBS[request.param]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_job_gives_the_right_results_and_can_be_replayed_and_undone(job, strusky):
    before = files()
    got = strusky("main.ss")
    assert got.status == 0, got.err
    job.check(got.out)
    assert strusky("replay").out == got.out
    assert strusky("undo").status == 0
    assert files() == before


def test_looking_at_a_job_changes_nothing(job, strusky):
    before = files()
    for words in (["explain"], ["check"], ["audit"], ["--dry-run"], ["--first", "1"]):
        got = strusky(*words, "main.ss")
        assert got.status == 0, (words, got.err)
    assert files() == before


def test_a_job_does_the_same_when_formatted(job, strusky):
    assert strusky("fmt", "main.ss").status == 0
    job.check(strusky("main.ss").out)
