"""The seams: a Runner acts only through its Performer, an effect is small data, and a tool's access is looked up."""

import pickle
from pathlib import Path

import anyio
import pytest

from ss.host.config import Config
from ss.host.console import Console
from ss.lang import access
from ss.lang.diagnostics import Problem
from ss.lang.effects import FilePath, Server, Signature, UseTool, signature_of
from ss.models.base import Reply
from ss.models.pool import Models
from ss.runtime.hazards import Places, Writes
from ss.runtime.inspection.audit import audit
from ss.runtime.runner import Runner
from ss.runtime.session import Session
from ss.runtime.settings import Settings

pytestmark = pytest.mark.anyio


def tidy(style: str) -> None:
    """Rewrite whichever files need it."""


def stash(data: str, target: FilePath) -> None:
    """Save data to a file."""


TIDY, STASH = (signature_of(each, access.REPLACES_FILE) for each in (tidy, stash))


class FakePerformer:
    """Its files are a dict, and it is its own model, which answers in capitals."""

    name, jobs = "fake", 8

    def __init__(self, files=()):
        self.files = dict(files)
        self.used, self.peeked, self.prompts, self.printed = [], [], [], []

    def model(self, name):
        return self

    async def complete(self, request):
        self.prompts.append(prompt := request.messages[-1]["content"])
        await anyio.lowlevel.checkpoint()
        return Reply(prompt.upper())

    async def use(self, call):
        self.used.append(call)
        if call.tool.access.reads == "files":
            return self._read(call.path)
        if call.tool == TIDY:
            self.files["a.txt"] = call.arguments["style"]
        elif call.tool.access.changes == "files":
            self.files[call.path] = call.arguments["data"]
        elif call.tool.access.shown:
            self.printed.append(call.arguments["value"])
        return None

    def peek(self, call):
        self.peeked.append(call.path)
        return self._read(call.path)

    def _read(self, path):
        if path not in self.files:
            raise Problem(f"There is no {path}.")
        return self.files[path]


@pytest.fixture
def session(folder, monkeypatch):
    """It knows two more tools, and can build no model."""
    monkeypatch.setattr(Models, "_build", lambda *_: pytest.fail("A model was built."))
    made = Session(None, Settings(), Console(), Config())
    made.builtins |= {"tidy": TIDY, "stash": STASH}
    return made


async def perform(session, source, performer):
    async with session:
        loaded = await session.load(Path("main.ss"), source)
        await Runner(session, performer, loaded.runnable(), {}).run()
    return performer


async def audited(session, source):
    async with session:
        found = audit(await session.load(Path("main.ss"), source), session.config)
    assert not found.problems
    return {name: [each.detail for each in findings] for name, findings in found.sections.items()}


async def test_a_runner_acts_only_through_its_performer(session, folder, capsys):
    source = """
        for each $name in ["a", "b"]:
            $text = %read "${name}.txt"
            $loud = infer "say $text"
            %write "out/${name}.txt" $loud
            %print $loud
        end
        try:
            %read gone.txt
        on error:
            %print "caught"
        end
    """
    fake = await perform(session, source, FakePerformer({"a.txt": "one", "b.txt": "two"}))
    assert fake.printed == ["SAY ONE", "SAY TWO", "caught"]
    assert fake.files == {"a.txt": "one", "b.txt": "two", "out/a.txt": "SAY ONE", "out/b.txt": "SAY TWO"}
    assert sorted(fake.prompts) == ["say one", "say two"]
    assert list(folder.parent.rglob("*")) == [folder]  # no file, journal or memory
    assert capsys.readouterr().out == ""


async def test_a_call_to_a_server_carries_only_its_own_tool(session, monkeypatch):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    tools = [{"name": f"tool{n:03}", "description": f"Does job {n}. " * 10, "inputSchema": schema} for n in range(200)]

    async def list_tools(*_):
        return tools

    monkeypatch.setattr(session.performer, "list_tools", list_tools)
    [call] = (await perform(session, "import big from servers.json\n%big.tool123 5", FakePerformer())).used
    data = pickle.dumps(call)
    assert pickle.loads(data) == call
    assert (call.tool.server.alias, call.tool.listed, call.arguments) == ("big", tools[123], {"n": 5})
    assert [tool["name"] for tool in tools if tool["name"].encode() in data] == ["tool123"]
    assert len(data) < 2_000 < len(pickle.dumps(tools)) / 10


def test_a_write_with_no_path_is_a_write_to_an_unknown_file(folder):
    writes, call = Writes(Places(folder)), UseTool(TIDY, {"style": "neat.txt"})
    writes.add_call(call)
    assert call.path is None and writes
    assert writes.may_change_file(Places(folder).of("any.txt"))
    hints = access.of_server_tool(read_only=True, idempotent=False, closed_world=True)
    local = Signature("db.query", (), access=hints, server=Server("db", "servers.json", "."))
    assert writes.may_change(UseTool(local, {"text": "x"}))


AROUND_A_WRITE = """
    $before = %read a.txt
    infer "first $before"
    {}
    $a = %read a.txt
    $b = %read b.txt
    infer "then $a"
    infer "and $b"
"""


@pytest.mark.parametrize("write", ['%tidy "new"', '%stash "new" a.txt'])
async def test_the_scout_does_not_read_a_file_ahead_of_its_write(session, write):
    fake = await perform(session, AROUND_A_WRITE.format(write), FakePerformer({"a.txt": "old", "b.txt": "other"}))
    assert set(fake.peeked) == ({"b.txt"} if "a.txt" in write else set())
    assert sorted(fake.prompts) == ["and other", "first old", "then new"]


async def test_the_audit_lists_a_write_with_no_path(session):
    assert (await audited(session, '%tidy "neat"'))["writes"] == ['%tidy "neat"']


def test_the_hazards_follow_a_path_parameter_of_any_name(folder):
    writes, call = Writes(Places(folder)), UseTool(STASH, {"data": "b.txt", "target": "out/a.txt"})
    writes.add_call(call)
    assert (STASH.access.through, call.path) == ("target", "out/a.txt")
    assert writes.may_change_file(Places(folder).of("out/a.txt"))
    assert writes.may_change_file(Places(folder).of("out"))
    assert not writes.may_change_file(Places(folder).of("b.txt"))


async def test_the_audit_follows_a_path_parameter_of_any_name(session):
    found = await audited(session, '$name = infer "A name?"\n%stash "x" "out/a.txt"\n%stash "x" $name')
    assert found["writes"] == ['%stash "out/a.txt"', "%stash $name"]
    assert found["depends"] == ["the path (%stash target)"]
