"""What was written against the release 9c4ad50, or stored by it, works today.

That release's own code wrote all of fixtures/9c4ad50/. Never regenerate those files: they stand for what users have.
The version 1 config, memory and ledger are opened in test_config.py, test_memory.py and test_contracts.py.
"""

import argparse
import hashlib
import inspect
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.paths import ROOT

import ss
from ss.apps.cli import COMMANDS, options
from ss.apps.studio.routes import Asked, Studio
from ss.host.config import DEFAULT_MODEL
from ss.models.pool import Models
from ss.runtime.journal import database

RELEASE = ROOT / "tests/fixtures/9c4ad50"
OLD_DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def released(name):
    return (RELEASE / name).read_text(encoding="utf-8")


# The surface. Each part of it `offers` things that a caller may rely on, and `needs` things that a caller must give.


def part(offers=(), needs=()):
    return {"offers": list(offers), "needs": list(needs)}


def function_part(function):
    offers, needs = ["async" if inspect.iscoroutinefunction(function) else "not async"], []
    given = (each for each in inspect.signature(function).parameters.values() if each.name != "self")
    for place, each in enumerate(given, 1):
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            offers.append(f"{each.name} at {place}")
        if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD):
            offers.append(f"{each.name}=")
        if each.default is not each.empty:
            offers.append(f"{each.name}={each.default!r}")
        elif each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            needs.append(each.name)
    return part(offers, needs)


def export_parts():
    yield "ss", part([*ss.__all__, *({"__version__"} & {*vars(ss)})])
    for name in ss.__all__:
        export = getattr(ss, name)
        if not inspect.isclass(export):
            yield f"ss.{name}", function_part(export)
            continue
        ours = [each for each in export.__mro__ if each.__module__.startswith("ss.")]
        members = sorted({key for each in ours for key in (*vars(each), *inspect.get_annotations(each))})
        public = [key for key in members if not key.startswith("_")]
        bases = [f"is {each.__name__}" for each in export.__mro__ if each.__name__ in (*ss.__all__, "Exception")]
        is_protocol = getattr(export, "_is_protocol", False)  # the caller writes its members
        yield f"ss.{name}", part([*public, *bases], public if is_protocol else ())
        if "__init__" in members and not is_protocol and export is not ss.Program:  # only `load` makes a Program
            yield f"ss.{name}()", function_part(export.__init__)
        for key in public:
            if inspect.isfunction(method := getattr(export, key, None)):
                found = function_part(method)
                yield f"ss.{name}.{key}", part(found["offers"], found["offers"]) if is_protocol else found


def command_parts():
    for name in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"ss.apps.cli.{name}").configure(parser)
        offers, needs, place = [], [], 0
        for action in parser._actions:
            place += not action.option_strings
            for word in action.option_strings or [f"operand {place}"]:
                offers.append(f"{word} VALUE" if action.option_strings and action.nargs != 0 else word)
                offers += [f"{word} {choice}" for choice in action.choices or ()]
                if action.nargs in ("*", "+") or isinstance(action, argparse._AppendAction):
                    offers.append(f"{word} ...")
                if action.required and action.nargs not in ("*", "?"):
                    needs.append(word)
        yield f"strusky {name}", part(offers, needs)


def tool_parts(listing):
    for tool in listing:
        given = tool["parameters"]
        offers = [f"{each['name']} at {place}" for place, each in enumerate(given, 1)]
        needs = [each["name"] for each in given if each["required"]]
        yield f"%{tool['name']}", part([*offers, f"reach {tool['reach']}"], needs)


def studio_parts():
    for route in Studio(options.settings(argparse.Namespace()), None).app().routes:
        yield f"studio {route.path or '/'}", part(sorted(getattr(route, "methods", ())))
    fields = Asked.model_fields
    yield "studio request", part(fields, (name for name, field in fields.items() if field.is_required()))


def surface(tools):
    """`tools` is what `strusky tools --json` prints."""
    return dict([*export_parts(), *command_parts(), *tool_parts(json.loads(tools)), *studio_parts()])


def breaks(old, new):
    found = [f"{name} is gone" for name in old if name not in new]
    for name in (name for name in old if name in new):
        found += [f"{name} lost {each}" for each in old[name]["offers"] if each not in new[name]["offers"]]
        found += [f"{name} now needs {each}" for each in new[name]["needs"] if each not in old[name]["needs"]]
    return found


def test_todays_surface_holds_the_releases(command):
    listed = command("tools", "%print 1", "--json")
    assert listed.status == 0, listed.err
    assert breaks(json.loads(released("surface.json")), surface(listed.out)) == []


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a=0, b=1: None, []),
        (lambda a, c=2, b=1: None, ["f lost b at 2"]),
        (lambda a, b=2: None, ["f lost b=1"]),
        (lambda a, b=1, *, c: None, ["f now needs c"]),
        (None, ["f is gone"]),
    ],
)
def test_the_comparison_tells_an_addition_from_a_break(today, expected):
    assert breaks({"f": function_part(lambda a, b=1: None)}, {"f": function_part(today)} if today else {}) == expected


def reply(body):
    prompt = body["messages"][-1]["content"]
    return json.dumps({"size": 7}) if body.get("response_format") else prompt.upper()


def asked(model):
    return sorted(body["messages"][-1]["content"].splitlines()[0] for body in model.requests)


@pytest.fixture
def model(folder, monkeypatch):
    """A loopback model. It stands in for the embedded one too, so that no real model can load."""
    build = Models._build
    with ModelServer(reply) as server:
        monkeypatch.setattr(Models, "_build", lambda pool, wanted: build(pool, wanted.but(base_url=server.url)))
        yield server


# The examples. One that is the same in examples/ today is held by its checksum, and is not copied.

CHECKSUMS = {name: digest for digest, name in map(str.split, released("examples.sha256").splitlines())}


def put_example(name):
    """The release's program and its lock, if it had one, in the working folder. Gives their bytes."""
    files = {}
    for file in sorted({name, f"{name}.lock"} & {*CHECKSUMS}):
        source = next(filter(Path.exists, (RELEASE / "examples" / file, ROOT / "examples" / file)), None)
        files[file] = source.read_text(encoding="utf-8").encode() if source else b""
        fix = f"Keep the release's: git show 9c4ad50:examples/{file} > tests/fixtures/9c4ad50/examples/{file}"
        assert hashlib.sha256(files[file]).hexdigest() == CHECKSUMS[file], f"examples/{file} has changed. {fix}"
        Path(file).write_bytes(files[file])
    return files


@pytest.mark.parametrize("decode", ["never", "auto"])  # only auto would ask a model, or write the lock
@pytest.mark.parametrize("name", [name for name in CHECKSUMS if name.endswith(".ss")])
def test_an_example_loads_with_no_model_and_its_lock_is_left_alone(model, strusky, folder, monkeypatch, name, decode):
    monkeypatch.setenv("PYTHON", sys.executable)
    shutil.copytree(ROOT / "examples/data", "data")
    before = put_example(name)
    # `lock` loads as a run does, but would download mcp.ss's server. `audit` starts none.
    got = strusky("audit" if name == "mcp.ss" else "lock", name, "--decode", decode, "--trust")
    assert (got.status, model.requests) == (0, []) and "warning" not in got.err
    assert {path.name: path.read_bytes() for path in folder.glob("*.ss*")} == before


# Stopped runs. Each folder has the journal, and the files as the run left them. {FOLDER} stands for where it ran.


def put_run(name, folder):
    for file in (RELEASE / name).iterdir():
        if file.name != "journal.sql":
            (folder / file.name).write_bytes(file.read_text(encoding="utf-8").encode())
    server = {"command": sys.executable, "args": [str(ROOT / "tests/support/ledger_server.py")]}
    (folder / "servers.json").write_text(json.dumps({"mcpServers": {"s": server}}))
    database.runs_folder().mkdir(parents=True)
    with closing(sqlite3.connect(database.journal_path("20260101-000000-abcdef"))) as connection:
        connection.executescript(released(f"{name}/journal.sql").replace("{FOLDER}", folder.as_posix()))


def lines(name):
    return Path(name).read_text().splitlines()


@pytest.mark.parametrize("jobs", [1, 8])
def test_a_stopped_run_resumes_with_no_call_repeated(model, strusky, folder, jobs):
    """--max-calls stopped it after two of its four turns. The server's total starts again with the server."""
    put_run("stopped", folder)
    Path("config.toml").write_text(model.config)
    rows = ["WORD 1 7 1", "WORD 2 7 3", "WORD 3 7 3", "WORD 4 7 7"]
    assert strusky("replay").out.splitlines() == lines("out.txt") == rows[:2]
    got = strusky("resume", "--jobs", jobs)
    assert (got.status, got.out.splitlines()) == (0, rows[2:]), got.err
    assert "changed since" not in got.err
    assert asked(model) == ["size 3", "size 4", "word 3", "word 4"]
    assert lines("calls.txt") == ["add 1", "add 2", "add 3", "add 4"]
    assert strusky("replay").out.splitlines() == lines("out.txt") == rows


def test_a_call_that_a_kill_left_unfinished_is_not_repeated(model, strusky, folder):
    """The server had acted on `add 5`, and had not answered."""
    put_run("killed", folder)
    Path("config.toml").write_text(model.config)
    got = strusky("resume")
    assert got.status == 1 and "%s.add was called but did not finish" in got.err
    got = strusky("resume", "--unfinished", "skip")
    assert (got.status, got.out) == (0, "BEFORE AFTER\n"), got.err
    assert (lines("calls.txt"), lines("out.txt")) == (["add 5"], ["BEFORE"])
    assert asked(model) == ["after"]


@pytest.mark.parametrize(("flags", "name"), [((), DEFAULT_MODEL), (("--config", "other.toml"), "test-model")])
def test_a_run_on_the_old_default_model_keeps_its_answers(model, strusky, folder, flags, name):
    """It had no config, and stopped after two of its three turns."""
    put_run("default-model", folder)
    Path("other.toml").write_text(model.config)
    got = strusky("resume", *flags)
    assert (got.status, got.out) == (0, "WORD 3\n"), got.err
    assert (asked(model), lines("out.txt")) == (["word 3"], ["WORD 1", "WORD 2", "WORD 3"])
    infers = [call for call in json.loads(strusky("show", "--json").out)["calls"] if call["model"]]
    assert [call["model"] for call in infers] == [OLD_DEFAULT_MODEL, OLD_DEFAULT_MODEL, name]
