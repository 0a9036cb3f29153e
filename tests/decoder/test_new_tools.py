"""A standard tool that the adapter was not trained on is within reach, and spoils no line that has its name."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from ss.decoder.line import LooseLine
from ss.decoder.scope import Scope
from ss.decoder.small_model.hints import check_draft
from ss.decoder.small_model.tools import new_tools
from ss.decoder.small_model.writer import EmbeddedWriter
from ss.decoder.taught import is_new
from ss.decoder.translate import prompt
from ss.decoder.translate.reply import opcodes_of
from ss.lang.access import SKILL
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Span
from ss.lang.effects import Param, Signature
from ss.lang.syntax import printer
from ss.lang.syntax.parser import parse
from ss.stdlib.catalog import BUILTINS

NAMES = ("title", "month", "date", "format", "find", "kurtosis")
SWITCHES = (Param("exact", "yes/no", False), Param("working", "yes/no", False))
TOOLS = {
    **BUILTINS,
    **{name: Signature(name, (Param("value"),), f"The {name} of a value.") for name in NAMES},
    "unique": replace(BUILTINS["unique"], params=(*BUILTINS["unique"].params[:2], *SWITCHES)),
}
BEFORE = '$title = "a"\n$month = 3\n$names = ["Ida"]\n$rows = [{"Due Date": "2026-01-31"}]\n$row = {"Net Sum": 1}'


def loose(source, tools=TOOLS):
    scope = Scope(tools)
    for exact in BEFORE.splitlines():
        scope.advance(Line(Span("", 0), parse(exact)))
    return LooseLine(source, scope)


def reading(source, code, tools=TOOLS):
    check_draft(line := loose(source, tools), opcodes := opcodes_of(code, line, {}))
    return "\n".join(map(printer.line, opcodes))


@pytest.mark.parametrize(
    ("line", "code", "exact"),
    [
        ("show the title", "print(title)", "%print $title"),
        ("add 1 to month", "month += 1", "$month = $month + 1"),
        ("find the number of names", "len(names)", "$it = %length $names"),
        ("save names in json format to a.json", 'write("a.json", names)', '%write "a.json" $names'),
        ("drop exact repeats from the working names", "names = unique(names)", "$names = %unique $names"),
        ("show the title", 'print("{}".format(title))', '%print "$title"'),
        ("put title in title case", "title = title.title()", "$title = %title $title"),
        ("show the kurtosis of names", "print(kurtosis(names))", "%print (%kurtosis $names)"),
        ("show $row.net_sum please", "%print $row.net_sum", "%print $row.net_sum"),
    ],
)
def test_right_readings_pass(line, code, exact):
    assert reading(line, code) == exact


def test_an_imported_tool_keeps_its_short_name():
    tools = TOOLS | {"notes.find": Signature("notes.find", (Param("text"),), access=SKILL)}
    assert "%notes.find $title" in reading("find the title", "find(title)", tools)


@pytest.mark.parametrize(
    ("line", "offered"),
    [("%title the names", ["title"]), ("show the kurtosis of names", ["kurtosis"]), ("find the title by due date", [])],
)
def test_the_adapted_model_is_offered_a_new_tool_only_for_a_line_about_it(line, offered):
    assert [tool.name for tool in new_tools(loose(line))] == offered


def test_only_the_adapted_model_has_the_list_that_it_was_trained_on():
    told = prompt.instructions(TOOLS.values())
    adapted, other = (EmbeddedWriter(SimpleNamespace(has_adapter=has), told)._python.fixed for has in (True, False))
    assert "kurtosis(" in other and "kurtosis(" not in adapted and "read_table(" in adapted
    assert [name for name in ("read", "move", "length", "fail", "title") if is_new(TOOLS[name])] == ["title"]
