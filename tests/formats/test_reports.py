"""%chart and %report."""

import json
import sys

import docx
import lxml.html
import pytest

from ss.formats.reports import drawing, fonts
from ss.formats.reports.plot import plot_of

ROWS = '$rows = [{"item": "tea", "price": "£1,200.50", "n": -1}, {"item": "jam", "price": "£3", "n": 2}]\n'
CHART = '(%chart $rows "item" "price" title="Prices")'


def drawn(labels, kind, y="y", **more):
    rows = [{"x": label, "y": at + 1, **more} for at, label in enumerate(labels)]
    made = drawing._Drawing(plot := plot_of(rows, "x", y, kind, ""))
    {"bar": made.bars, "line": made.lines, "pie": made.pie}[kind]()
    return made, plot


@pytest.fixture
def both(run, folder):
    """The same parts as a Word file and as a page."""

    def make(parts):
        (folder / "parts.json").write_text(json.dumps(parts))
        got = run("$parts = %from_json (%read parts.json)\n%report a.docx $parts\n%report a.html $parts")
        assert got.status == 0, got.err
        return docx.Document("a.docx"), lxml.html.fromstring((folder / "a.html").read_bytes())

    return make


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def test_a_chart_is_saved_the_same_each_time_and_goes_in_reports(run, folder):
    source = f"{ROWS}$c = {CHART}\n%write a.png $c\n%write b.png {CHART}\n%report a.docx [$c, $c]\n%report a.html $c"
    got = run(source + "\n%write a.jpg $c")
    assert "main.ss:7: error: This picture is a PNG" in got.err and not (folder / "a.jpg").exists()
    assert (png := (folder / "a.png").read_bytes()).startswith(b"\x89PNG") and png == (folder / "b.png").read_bytes()
    assert len(docx.Document("a.docx").inline_shapes) == 2
    assert '<img alt="Prices" src="data:image/png;base64,iVBOR' in (folder / "a.html").read_text()


def test_a_line_is_placed_by_time():
    made, _ = drawn(["2026-05", "2025-12", "2026-01"], "line")
    x, y = made.axes.lines[0].get_data()
    assert [*(x - x[0])] == [*range(6)] and [*map(str, y)] == ["2.0", "3.0", "nan", "nan", "nan", "1.0"]


@pytest.mark.parametrize(
    ("labels", "gaps"),
    [
        (["2025-12", "2026-02"], ["2026-01"]),
        (["2026-03", "2026-01"], ["2026-02"]),
        (["2026-01-01", "2026-03-01"], ["2026-02-01"]),
        (["Jan 2026", "Mar 2026"], ["Feb 2026"]),
        (["November", "January"], ["December"]),
        (["2025-Q4", "2026-Q2"], ["2026-Q1"]),
        (["2026-W52", "2027-W01"], ["2026-W53"]),
        (["2024-01-01", "2025-01-01"], []),
        (["2026-03", "2026-01", "2026-07"], []),
    ],
)
def test_a_period_with_no_row_is_a_gap_between_bars(labels, gaps):
    made, plot = drawn(labels, "bar")
    assert [label for label, number in zip(plot.labels, plot.series[0].numbers, strict=True) if not number] == gaps
    assert "0" not in [text.get_text() for text in made.axes.texts]


def test_an_empty_cell_of_a_month_is_a_gap():
    plot = plot_of([{"x": "2026-01", "y": ""}, {"x": "2026-02", "y": "£3"}], "x", "y", "line", "")
    assert plot.series[0].numbers == [None, 3]


def test_repeats_get_a_bar_each_and_a_warning():
    made, plot = drawn(["a", "a"], "bar")
    assert len({bar.get_x() for bar in made.axes.patches}) == 2 and "%totals" in plot.warnings[0].hint


def test_a_name_with_an_underscore_is_in_the_legend():
    made, _ = drawn(["a"], "bar", ["y", "_z"], _z=1)
    assert [text.get_text() for text in made.figure.legends[0].texts] == ["y", "_z"]


@pytest.mark.parametrize("kind", ["bar", "line", "pie"])
def test_odd_labels(kind, recwarn):
    rows = [{"x": label, "y": 1} for label in ("$\\nosuch{$", "a\x00\ud800", "long " * 50, "\U0010fffd")]
    _, (letters, cut) = drawing.png_of(plot_of(rows, "x", "y", kind, "$\\nosuch{$"))
    assert "has \U0010fffd," in letters.title and "long long" in cut.title and not recwarn.list


def test_another_font_fills_in():
    families, missing = fonts.families_for("a\U0001d49c")  # matplotlib's own STIX has this letter
    assert len(families) == 2 and not missing


def test_the_missing_extra(run, monkeypatch):
    monkeypatch.delitem(sys.modules, "ss.formats.reports.drawing")
    monkeypatch.setitem(sys.modules, "matplotlib.style", None)
    assert 'pip install ".[charts]"' in run(f"{ROWS}%write a.png {CHART}").err


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('%chart [] "item" "n"', "no rows to chart"),
        ('%chart $rows "item" "n" "pie"', 'Row 1: "n" is -1'),
        ('%chart $rows "item" "n" "donut"', 'kind "donut"'),
        ('%chart $rows "item" ["n", "price"] "pie"', "the limit is 1"),
        ('%chart $rows "n" "item"', 'Row 1 of "item": A number is needed'),
        ('%chart ($rows + $rows) "item" "n" "line"', '2 rows have "tea"'),
        ('%chart [{"x": 1, "y": 0}] "x" "y" "pie"', "0 in every row"),
        ("%report a.odt $rows", ".docx, .pdf or .html"),
        ("%report ../a.html $rows", "outside the folder"),
        ("%report a.html []", "nothing to put"),
        ('%report a.html ["a", null]', "Part 2 of the report: It is null"),
        ('%report a.html {"type": "image", "mime_type": "image/png", "data": "aGk="}', "damaged"),
        ('%report a.html "| a |\\n|---|\\n| 1 | 2 |"', "more cells than the header"),
        (f'%report a.html "{">" * 60} deep"', "nested too deeply"),
        (f"%report a.docx {json.dumps([dict.fromkeys(map(str, range(64)), 1)])}", "at most 63"),
        ('%write a.docx "x"', "%report"),
    ],
)
def test_refused(run, folder, line, said):
    got = run(ROWS + line)
    assert got.status and said in got.err and not [*folder.glob("a.*")]


def test_markdown(both):
    word, page = both("# Q1\n**b** [site](https://example.com/?a&b)\n\n3. x\n   - y\n\n```\nz\n```\n|h|\n|-|\n|*c*|")
    assert [(each.style.name, each.text) for each in word.paragraphs if each.text] == [
        ("Heading 1", "Q1"),
        ("Normal", "b site"),
        ("List Number", "x"),
        ("List Bullet", "y"),
        ("Code", "z"),
    ]
    assert word.paragraphs[1].runs[0].bold and word.paragraphs[1].hyperlinks[0].url == "https://example.com/?a&b"
    assert cells(word.tables[0]) == [["h"], ["c"]] and word.core_properties.title == page.findtext(".//title") == "Q1"
    assert page.xpath("//ol/@start | //td/em/text()") == ["3", "c"]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "![a](https://example.com/a.png)",
        "![a](main.ss)",
        "[a](javascript:alert(1))",
        "[a](file:///a.txt)",
        "[1]: https://example.com",
    ],
)
def test_text_stays_text(both, text):
    word, page = both([text])
    assert word.paragraphs[0].text == page.findtext(".//p") == text
    assert not page.xpath("//script | //img | //a") and not any(each.is_external for each in word.part.rels.values())
    assert page.xpath("//meta[@http-equiv]/@content")[0].startswith("default-src 'none'")


def test_rows_alone_are_one_table(both):
    word, page = both([{"<a>": "**x** <b>\x00", "year": 2026, "sum": 1234.5}, {"<a>": None, "sum": 3}])
    expected = [["<a>", "year", "sum"], ["**x** <b>\ufffd", "2026", "1,234.50"], ["", "", "3.00"]]
    assert cells(word.tables[0]) == [[cell.text or "" for cell in row] for row in page.iter("tr")] == expected
    assert word.tables[0].cell(1, 2).paragraphs[0].alignment == 2 and page.xpath("//td[3]/@class") == ["number"] * 2
    assert len(word.element.xpath("//w:tblHeader")) == 1


def test_records_and_lists(both):
    word, _ = both([{"right": 9, "tags": ["a", "b"], "*wrong*": [{"id": 1}]}, [], ["*x*"], ["## More", [{"k": 2}]]])
    assert [*map(cells, word.tables)] == [[["right", "9"], ["tags", "a, b"]], [["id"], ["1"]], [["k"], ["2"]]]
    assert [each.text for each in word.paragraphs if each.text] == ["*wrong*", "No rows.", "*x*", "More"]


def test_dry_run_and_undo(run, strusky, folder):
    (folder / "a.html").write_text("old")
    assert run('%report a.html "new"', "--dry-run").status == 0 and (folder / "a.html").read_text() == "old"
    assert run('%report a.html "new"').status == 0 and "<p>new</p>" in (folder / "a.html").read_text()
    assert strusky("undo").status == 0 and (folder / "a.html").read_text() == "old"
