import pytest
from conftest import ROOT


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
        ("%memory", "%memory $query"),
        ("web", "## Local addresses"),
    ],
)
def test_topics(strusky, topic, holds):
    got = strusky("help", *topic.split())
    assert got.status == 0 and holds in got.out


def test_a_near_spelling_is_suggested(strusky):
    got = strusky("help", "sintax")
    assert got.status == 2 and "`strusky help syntax`" in got.err


def test_the_tool_reference_is_current(strusky):
    from ss.tools.catalog import BUILTINS

    page = (ROOT / "docs/tools.md").read_text(encoding="utf-8")
    assert page == strusky("help", "tools").out, "Run: strusky help tools > docs/tools.md"
    assert [name for name, tool in BUILTINS.items() if f"`{tool}`" not in page] == []
