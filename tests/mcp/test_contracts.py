import json

import pytest
from support.paths import ROOT, SHARED

TEXT = {"type": "string"}
SCHEMA = {"type": "object", "properties": {"type": TEXT, "unit": {"enum": ["f", "c"]}}, "required": ["type"]}
PARAMETERS = {"type": TEXT, "unit": {"type": "string", "enum": ["c", "f"]}}
DUMPED = {"name": "weather", "parameters": PARAMETERS, "required": ["type"]}
MCP = {"name": "weather", "description": "Rain?", "inputSchema": SCHEMA}
SWAIG = {"function": "weather", "purpose": "Rain?", "argument": SCHEMA}
LEDGER = (ROOT / "tests/fixtures/ledger-v1.toml").read_text()


@pytest.fixture
def diff(strusky, folder):
    def call(left, right, *words, ledger=None):
        for name, data in (("a.json", left), ("b.json", right)):
            (folder / name).write_bytes((data if isinstance(data, str) else json.dumps(data)).encode())
        if ledger is not None:
            (folder / "ledger.toml").write_bytes(ledger.encode())
            words += ("--verdicts", "ledger.toml")
        return strusky("contracts", "diff", "a.json", "b.json", *words)

    return call


def tool(name, required=(), **parameters):
    return {"name": name, "parameters": parameters, "required": required}


@pytest.mark.skipif(not (SHARED / "contracts").is_dir(), reason="needs ../shared/contracts")
def test_the_recorded_divergences(strusky, folder):
    counts = []
    for case in json.loads((SHARED / "contracts/divergences.json").read_text()):
        left, right = (SHARED / "contracts" / f"{case[side]}.json" for side in ("left", "right"))
        result = strusky("contracts", "diff", left, right, "--json")
        assert json.loads(result.out) == case["divergences"]
        counts.append((len(case["divergences"]), result.status))
        (folder / "dump.json").write_text(strusky("contracts", "dump", right).out)
        assert strusky("contracts", "diff", "dump.json", right).status == 0
    assert counts == [(22, 1), (22, 1), (0, 0)]


@pytest.mark.parametrize(
    "form",
    [
        [MCP],
        MCP,
        {"tools": [MCP], "nextCursor": None},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
        [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}],
        {"model": "m", "messages": [], "tools": [{"type": "function", "name": "weather", "parameters": SCHEMA}]},
        {"functions": [{"function": "weather", "parameters": SCHEMA}]},
        {"version": "1.0.0", "sections": {"main": [{"ai": {"SWAIG": {"defaults": {}, "functions": [SWAIG]}}}]}},
        "\ufeff" + json.dumps({"tools": [DUMPED]}, indent=1).replace("\n", "\r\n"),
    ],
)
def test_every_format_means_the_same(diff, strusky, form):
    assert diff(form, {"sky": [DUMPED]}).out == "0 divergences in 1 tool compared.\n"
    assert json.loads(strusky("contracts", "dump", "a.json").out) == {"tools": [DUMPED]}


@pytest.mark.parametrize(
    ("left", "right", "found"),
    [
        ({"anyOf": [TEXT, {"type": "null"}]}, {"type": ["null", "string"]}, []),
        ({"type": "STRING", "nullable": True}, {"oneOf": [{"type": "null"}, TEXT]}, []),
        ({"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}]}, {"enum": ["s", None, "l"]}, []),
        ({"anyOf": [{"const": "s"}, {"const": "l"}]}, {"allOf": [{"$ref": "#/$defs/Size"}]}, []),
        ({"anyOf": [{"const": "s"}, TEXT]}, TEXT, []),
        ({"type": ["integer", "number"]}, {"type": "number"}, []),
        ({"type": ["string", "null"]}, TEXT, [("type", ["null", "string"], "string")]),
        ({"type": "integer"}, {}, [("type", "integer", "any")]),
        ({"$ref": "#/$defs/Size"}, TEXT, [("enum", ["l", "s"], None)]),
        ({"enum": [1]}, {"enum": [True]}, [("type", "integer", "boolean"), ("enum", [1], [True])]),
    ],
)
def test_types_are_compared_by_meaning_and_survive_a_dump(diff, strusky, left, right, found):
    def listed(schema):
        return [{"name": "t", "inputSchema": {"properties": {"p": schema}, "$defs": {"Size": {"enum": ["s", "l"]}}}}]

    result = diff(listed(left), listed(right), "--json")
    assert [(each["kind"], each["left"], each["right"]) for each in json.loads(result.out)] == found
    assert result.status == bool(found)
    assert diff(listed(left), strusky("contracts", "dump", "a.json").out).status == 0


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("", "is empty"),
        ('{\n"a": [,]}', "a.json:2: error: This is not valid JSON"),
        ("[]", "no tools"),
        ("{}", "no tools"),
        ("3", "not a list of tools"),
        ('{"a": [], "a": []}', "given twice"),
        ({"jsonrpc": "2.0", "error": {}}, "has no result"),
        ({"tools": [MCP], "nextCursor": "2"}, "only one page"),
        ([MCP, MCP], "also called weather"),
        ([{"description": "?"}], "has no name"),
        ([{"name": "t", "params": SCHEMA}], "has no `parameters`"),
        ([tool("t", p="string")], "Parameter `p`"),
        ([tool("t", p={"$ref": "#/nowhere"})], "not in the tool's schema"),
        ([tool("t", p={"$ref": "other.json#/$defs/Size"})], "not in the tool's schema"),
        ([tool("t", p={"$ref": 5})], "not in the tool's schema"),
        ([tool("t", "p")], "not a list of names"),
    ],
)
def test_unreadable_input_never_passes(diff, bad, cause):
    result = diff(bad, bad)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err and "a.json" in result.err and "Fix:" in result.err


LEFT = {"shop": [tool("order", ["item"], item=TEXT), tool("refund")], "clock": [tool("now")], "gateway": [tool("x")]}
RIGHT = {"shop": [tool("order", item=TEXT, note=TEXT)], "clock": [tool("now")]}


def test_verdicts_pass_and_exclusions_are_named(diff):
    result = diff(LEFT, RIGHT, ledger="\ufeff" + LEDGER.replace("\n", "\r\n"))
    assert result.status == 0
    assert "KEEP: The port has a default item." in result.out and "3 divergences in 3 tools" in result.out
    assert "Excluded: gateway (Its tools depend on a live server.)" in result.out
    assert result.err.splitlines()[0] == "ledger.toml:20: warning: shop refund is still OPEN: Not ported yet."
    assert "Excluded: gateway" in diff(LEFT, RIGHT, "--json", "--exclude", "gateway").err


def test_unlisted_and_returned_divergences_fail_and_stale_verdicts_are_reported(diff):
    assert "was FIXED, and is back" in diff(LEFT, RIGHT | {"clock": [tool("now", zone=TEXT)]}, ledger=LEDGER).out
    result = diff(LEFT, RIGHT | {"shop": [tool("order", ["note"], item=TEXT, note=TEXT)]}, ledger=LEDGER)
    assert result.status == 1 and "it has no verdict" in result.out
    assert "ledger.toml:3: warning: The KEEP verdict on shop order required is stale" in result.err
    assert diff([MCP], [MCP], "--exclude", "weather").status == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('reason = "Not ported yet."', "", "ledger.toml:20: error: `reason` is missing"),
        ("Not ported yet.", " ", "`reason` is empty"),
        ('"OPEN"', '"LATER"', '"FIXED", "KEEP"'),
        ('"OPEN"', "OPEN", "ledger.toml:23: error: This ledger is not valid TOML"),
        ("param =", "parameter =", "`parameter` is not a key here"),
        ('skill = "clock"', "", "does not say what it is about"),
        ("version = 1", "version = 2", "newer Strusky"),
        ("version = 1", "", "`version` is missing"),
    ],
)
def test_a_faulty_ledger_is_refused(diff, old, new, cause):
    result = diff(LEFT, RIGHT, ledger=LEDGER.replace(old, new))
    assert result.status == 2 and cause in result.err


def test_markdown_keeps_text_as_text(strusky, folder):
    (folder / "ledger.toml").write_text(LEDGER.replace("Not ported yet.", r"a|b <i> *c* _d_ e_f\n[x](y)"))
    out = strusky("contracts", "ledger", "ledger.toml").out
    assert r"| shop | refund |  |  | OPEN | a\|b \<i\> \*c\* \_d\_ e_f<br>\[x\](y) |" in out
    assert "| gateway | Its tools depend on a live server. |" in out
