"""A standard tool that the adapter was not trained on is within reach, and spoils no line that has its name."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from ss.decoder.line import LooseLine
from ss.decoder.refusals import Objection
from ss.decoder.scope import Scope
from ss.decoder.small_model.actions import better_start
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


@pytest.mark.parametrize(
    ("line", "draft", "start"),
    [
        ("fetch the unread mails in my inbox as post", "post = inbox.unread", "post = inbox(unread"),
        (
            "add the row to the Log sheet of a.xlsx",
            'append_to_file("a.xlsx", row)',
            'append_to_file("a.xlsx", row, sheet',
        ),
        (
            "add the row to the Log sheet of a.xlsx",
            'append_to_file("Log.xlsx", row)',
            'append_to_file(path="a.xlsx", data',
        ),
        (
            "fill the Word template a.docx from the row, as b.docx",
            'write("b.docx", fill("a.docx", row))',
            'fill_document(path="b.docx", template',
        ),
        (
            "fill a.docx from the row, in the out folder, named after the title",
            'fill_document(template="a.docx", record=row, path="out", name=title)',
            'fill_document(template="a.docx", record=row, path=f"out/{',
        ),
        ("fill in the title from the row", "fill(title, row)", ""),
        ("copy a.txt to the out/inbox folder", 'copy("a.txt", "out/inbox")', ""),
        ("load the Log sheet of a.xlsx", 'read_table("a.xlsx", sheet="Log")', ""),
    ],
)
def test_a_draft_that_falls_back_on_an_older_tool_is_begun_again(line, draft, start):
    assert better_start(loose(line), draft) == start


def test_a_value_is_not_used_to_fill_a_part_that_the_line_leaves_out():
    with pytest.raises(Objection, match="twice"):
        reading('email the title with the subject "Hi"', 'send_mail(to=title, subject="Hi", text=title)')
