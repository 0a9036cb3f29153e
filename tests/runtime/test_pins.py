import json
import sys

import pytest
from support.paths import ROOT

import ss
from ss.host import atomic
from ss.runtime.loading.lock import read_lock

pytestmark = pytest.mark.usefixtures("agreed")

TEXT, SIZES = {"type": "string"}, {"type": "string", "enum": ["small", "large"]}
FIRST = {"item": TEXT, "size": SIZES, "count": {"type": "number"}}
IMPORT = "import shop from mcp_servers.json\n"
PROGRAM = IMPORT + '%print "started"\n$n = 2\n$r = %shop.order "tea" "small" count=$n\n%print $r\n'
FIXTURE = (ROOT / "tests/fixtures/lock-v1-contracts.toml").read_text()
NEWEST = (ROOT / "tests/fixtures/lock-v3-contracts.toml").read_text()


@pytest.fixture
def offer(folder):
    def change(properties=FIRST, required=("item", "size"), name="order", **more):
        schema = {"type": "object", "properties": properties, "required": required, **more}
        tool = {"name": name, "inputSchema": schema}
        (folder / "tools.json").write_text(json.dumps([tool, {"name": "unused", "inputSchema": {"type": "object"}}]))

    server = {
        "command": sys.executable,
        "args": [str(ROOT / "tests/support/changing_server.py"), str(folder / "tools.json")],
    }
    (folder / "mcp_servers.json").write_text(json.dumps({"shop": server}))
    change()
    return change


@pytest.fixture
def lock(folder):
    return folder / "main.ss.lock"


def test_readings_and_pins_share_a_stable_lock(offer, reader, run, lock, folder):
    assert run(PROGRAM + "show 1\n").out == "started\ntea small 2\n1\n"
    assert lock.read_text() == NEWEST.replace("checks = 2", "checks = 3")
    assert run("show 1\n" + PROGRAM).err == ""
    assert lock.read_text() == NEWEST.replace("checks = 2", "checks = 3")
    assert run(PROGRAM + "show $n\n").status == 0
    saved = read_lock(folder / "main.ss")
    assert ([r.line for r in saved.reading], [pin.tool for pin in saved.contract]) == (["show $n"], ["shop.order"])
    assert run(IMPORT + "show 1\n").status == 0
    assert "contract" not in lock.read_text()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"name": "buy"}, "the server no longer has this tool"),
        ({"properties": {"item": TEXT, "size": SIZES}}, "`count` is gone"),
        ({"properties": FIRST | {"to": TEXT}, "required": ["item", "size", "to"]}, "`to` is now required"),
        ({"properties": FIRST | {"count": {"type": "integer"}}}, "`count` no longer takes all that it did"),
        ({"properties": FIRST | {"size": {"enum": ["large"]}}}, "`size` no longer takes this value"),
        ({"properties": {"size": SIZES} | FIRST}, "the value meant for `item` would now go to `size`"),
    ],
)
def test_a_breaking_change_stops_the_run(offer, run, lock, change, reason):
    lock.write_text(FIXTURE)
    offer(**change)
    result = run(PROGRAM)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("main.ss:4: error: %shop.order has changed")
    assert reason in result.err and "in the lock" in result.err and "strusky contracts accept main.ss" in result.err
    assert lock.read_text() == FIXTURE


def test_harmless_drift_warns_until_it_is_accepted(offer, run, strusky, lock):
    lock.write_text(FIXTURE)
    offer(FIRST | {"size": {"enum": ["small"]}, "note": TEXT})
    result = run(PROGRAM)
    assert (result.status, result.out) == (0, "started\ntea small 2\n")
    assert "warning [contract-drift]" in result.err and "parameter `note` exists only on the server" in result.err
    assert lock.read_text() == FIXTURE
    assert strusky("contracts", "accept", "main.ss").out.startswith("Accepted %shop.order:")
    assert run(PROGRAM).err == ""


def test_check_holds_a_program_to_its_pins(offer, command, lock):
    def check():
        got = command("check", PROGRAM, "--json")
        return got.status, [(each["code"], each["line"]) for each in json.loads(got.out)]

    assert check() == (0, []) and not lock.exists()
    lock.write_text(FIXTURE)
    offer(FIRST | {"note": TEXT})
    assert check() == (0, [("contract-drift", 4)])
    offer({"size": SIZES} | FIRST)
    assert check()[0] == 2 and check()[1][0] == ("contract-broken", 4)
    offer(FIRST | {"count": {"$ref": "#/nowhere"}})
    assert check() == (0, [("contract-unreadable", 4)])
    assert lock.read_text() == FIXTURE


@pytest.mark.parametrize("name", ["run", "check", "lock", "serve"])
def test_a_damaged_lock_is_a_refusal(offer, spawn, folder, lock, name):
    (folder / "main.ss").write_text(PROGRAM)
    lock.write_text("<<<<<<< HEAD")
    process = spawn(name, "main.ss")
    assert "This lock file is damaged" in process.communicate()[1] and process.returncode == 2


def test_respelled_and_free_parameters_are_held_to_their_pins(offer, run):
    program = IMPORT + '%shop.order "a" top=1 wind=2\n'
    offer({"$filter": TEXT, "b": TEXT, "$top": {}}, required=[], additionalProperties=True)
    assert run(program).status == 0
    offer({"b": TEXT, "$filter": TEXT, "$top": {}}, required=[], additionalProperties=True)
    assert "meant for `filter` would now go to `b`" in run(program).err


def test_python_is_refused_too_until_the_change_is_accepted(offer, folder, lock, strusky):
    (folder / "main.ss").write_text(PROGRAM)
    lock.write_text(FIXTURE)
    offer(FIRST | {"count": {"type": "integer"}})
    with pytest.raises(ss.Refused, match="no longer takes"):
        ss.load("main.ss")
    assert strusky("contracts", "accept", "main.ss").status == 0
    assert ss.run("main.ss").printed == "started\ntea small 2\n"


def test_a_saved_reading_outlives_drift_and_is_held_to_its_pin(offer, run, lock):
    reading = """
[[reading]]
line = 'please %shop.order "tea" in "small"'
exact = ['%shop.order "tea" "small"']
tools = ["%shop.order $item $size"]
"""
    lock.write_text(FIXTURE + reading)
    program = IMPORT + 'please %shop.order "tea" in "small"\n'
    offer(FIRST | {"note": TEXT})
    assert run(program, "--decode", "never").status == 0
    offer({"size": SIZES} | FIRST)
    assert "would now go to `size`" in run(program, "--decode", "never").err


def test_decode_never_writes_nothing(offer, run, lock):
    assert run(PROGRAM, "--decode", "never").status == 0
    assert not lock.exists()


def test_a_read_only_folder_costs_a_warning(offer, run, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(atomic, "replace_file", refuse)
    result = run(PROGRAM)
    assert (result.status, result.out) == (0, "started\ntea small 2\n")
    assert "Cannot pin the contracts of this program's tools: permission denied." in result.err


def test_a_server_that_does_not_start_keeps_its_pins(offer, folder, lock, strusky):
    (folder / "main.ss").write_text(PROGRAM)
    (folder / "mcp_servers.json").unlink()
    lock.write_text(FIXTURE)
    assert strusky("contracts", "accept", "main.ss").status == 2
    assert lock.read_text() == FIXTURE


def test_odd_contracts_come_back_from_the_lock_unchanged(offer, run):
    offer({"a": {"enum": [1, True, "1", 1.5, None, [None], {"k": 1}]}, "b": {}}, required=[])
    assert [run(IMPORT + "%shop.order\n").err for _ in range(2)] == ["", ""]


def test_a_respelled_tool_with_an_undescribed_parameter_is_pinned(offer, run, folder):
    offer({}, required=["x"], name="order/now")
    assert [run(IMPORT + "%shop.order_now 1\n").err for _ in range(2)] == ["", ""]
    assert [(pin.tool, pin.parameter[0].name) for pin in read_lock(folder / "main.ss").contract] == [
        ("shop.order_now", "x")
    ]


def test_a_server_is_a_source(offer, strusky):
    assert strusky("contracts", "diff", "mcp_servers.json", "tools.json").out == "0 divergences in 2 tools compared.\n"


def test_a_file_and_that_file_served_dump_alike(strusky, folder):
    (folder / "skills.ss").write_text('def hail $who $how="hi":\n    return $who\nend\n')
    server = {"command": sys.executable, "args": ["-m", "ss", "serve", str(folder / "skills.ss")]}
    (folder / "mcp_servers.json").write_text(json.dumps({"mcpServers": {"served": server}}))
    direct = strusky("contracts", "dump", "skills.ss").out
    hail = {"name": "hail", "parameters": {"how": {"type": "any"}, "who": {"type": "any"}}, "required": ["who"]}
    assert json.loads(direct) == {"tools": [hail]}
    assert strusky("contracts", "dump", "mcp_servers.json#served").out == direct
