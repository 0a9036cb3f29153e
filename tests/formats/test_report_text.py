"""Data in a report stays text, in each kind of file, and a report as a PDF."""

import json
import random
import subprocess

import docx
import lxml.html
import pypdf
import pytest
from support.model_server import ModelServer, ok
from support.paths import installed

from ss.formats.reports.prose import tokens_of
from ss.lang import markup

DATA = [
    "Shelf 2*3*4", "14. March", "20. March", "> 30 days", "# 5 bolts", "- 5", "+ 7", "_a_ __b__ *c* **d** `e` ~~f~~",
    r"\\server\_x a\*b", "&amp; <b> [a](https://example.com)", "Total", "---", "a | b", "--|--", "1) #panic() $x$ @y",
]  # fmt: skip


def page(folder):
    return lxml.html.fromstring((folder / "a.html").read_bytes()).body


def tags(folder):
    return [each.tag for each in page(folder).iterdescendants()]


@pytest.mark.parametrize("ending", ["docx", "html", "pdf"])
def test_the_text_of_a_file_is_kept(run, folder, ending):
    (folder / "data.txt").write_text("\n".join([*DATA, "", "    indented"]))
    assert run(f'%report a.{ending} ["# Title", (%read data.txt)]').status == 0
    text = {
        "docx": lambda: "\n".join(each.text for each in docx.Document("a.docx").paragraphs),
        "html": lambda: page(folder).text_content(),
        "pdf": lambda: pypdf.PdfReader("a.pdf").pages[0].extract_text(),
    }[ending]()
    assert [line.rstrip() for line in text.splitlines() if line.strip()][:17] == ["Title", *DATA, "    indented"]


@pytest.mark.parametrize(
    ("lines", "made"),
    [
        ('%append $parts "- **${row.a}**"', ["ul", "li", "strong"]),
        ("%append $parts $row.a", ["p"]),
        ('%append $parts (%fill "## {a}" $row)', ["h2"]),
        ('$parts = $parts + [(%join ["# T", $row.a] "\\n")]', ["h1", "p"]),
        ('$t = "# T\\n"\n  $t = "$t${row.a}"\n  $t = "$t\\n\\n*end*"\n  $parts = [$t]', ["h1", "p", "p", "em"]),
        ("%append $parts (%line $row.a)", ["h3"]),
    ],
)
def test_data_inside_typed_markdown(run, folder, lines, made):
    (folder / "rows.csv").write_text("a,b\n# *x* | _y_,1\n")
    skill = 'def line $text:\n  return "### $text"\nend\n$parts = []\n'
    outcome = run(f"{skill}for each $row in (%read_table rows.csv):\n  {lines}\nend\n%report a.html $parts")
    assert outcome.status == 0, outcome.err
    assert tags(folder) == made and "# *x* | _y_" in page(folder).text_content()


def test_a_cell_stays_in_its_typed_table(run, folder):
    run('for each $r in [{"a": "x|y\\nz"}]:\n  %report a.html "| A |\\n|-|\\n| ${r.a} |"\nend')
    assert [cell.text_content() for cell in page(folder).iter("td")] == ["x|y\nz"]


def test_a_model_and_a_markdown_file_write_markdown(run, folder):
    (folder / "top.md").write_text("# For {name}")
    with ModelServer(lambda request: ok("## Sum\n- **2*3*4**")) as server:
        (folder / "config.toml").write_text(server.config)
        rows = '$rows = [{"name": "*A*"}]\nupdate each $row in $rows:\n  $row.sum = infer "Sum up"\nend\n'
        run(rows + '$row = $rows[0]\n%report a.html [(%fill (%read top.md) {"name": $row.name}), "${row.sum}"]')
    assert tags(folder) == ["h1", "h2", "ul", "li", "strong"]
    assert page(folder).text_content().split() == ["For", "*A*", "Sum", "2*3*4"]


def test_typed_numbers_and_signs_are_kept(run):
    typed = ["14. March\n20. March", "3) x", "> 30 days", "007. Bond", "C:\\_old 2**3**4 &amp;"]
    outcome = run(f"%report a.docx {json.dumps(typed)}\n%print (%read a.docx)")
    assert outcome.out.startswith("\n".join(typed))


def test_any_data_stays_text():
    chance = random.Random(1)
    for _ in range(1500):
        signs = [*"*_`~#>-+=|\\[]()<&!: \t\n1.a", "```", "&lt;", "    "]
        data = "".join(chance.choices(signs, k=chance.randint(1, 9)))
        tokens = tokens_of(markup.as_data(data))
        inside = [child for token in tokens for child in token.children or ()]
        assert {each.type for each in tokens} <= {"paragraph_open", "inline", "paragraph_close"}, repr(data)
        assert "".join("".join(each.content for each in inside).split()) == "".join(data.split()), repr(data)


@pytest.mark.parametrize(
    "address", ["http://", "https://a.com:99999", "https://a..b/", "https://a%20b.com", "mailto:", "mailto:a@@b"]
)
def test_a_malformed_link_stays_text(run, address):
    run(f'%report a.docx "[x]({address})"')
    document = docx.Document("a.docx")
    assert document.paragraphs[0].text == f"[x]({address})"
    assert not any(link.is_external for link in document.part.rels.values())


def test_a_pdf_has_every_row_and_a_header_on_each_page(run, folder):
    rows = [{"code": f"row{at}", "note": "word " * (3000 if at == 70 else 2) + "end"} for at in range(120)]
    (folder / "rows.json").write_text(json.dumps(rows))
    assert run('%report a.pdf ["# Zoë Łukasz Привет", (%from_json (%read rows.json))]').status == 0
    reader = pypdf.PdfReader("a.pdf")
    pages = [each.extract_text() for each in reader.pages]
    assert reader.metadata.title == "Zoë Łukasz Привет" and all("code" in each for each in pages)
    assert ("".join(pages).count("end"), "".join(pages).count("word")) == (120, 3238)


def test_nothing_runs_off_a_pdf_page(run, folder):
    wide = [{f"column{at}": "Z" * 30 for at in range(25)}]
    assert run(f"%report a.pdf {json.dumps(['Z' * 500, wide])}").status == 0
    crop = ["-x", "0", "-y", "0", "-W", "790", "-H", "595"]
    assert subprocess.check_output([installed("pdftotext"), *crop, "a.pdf", "-"], text=True).count("Z") == 1250


def test_a_pdf_holds_its_charts(run):
    run('%report a.pdf ["x", (%chart [{"a": "b", "n": 1}] "a" "n")]')
    assert len(pypdf.PdfReader("a.pdf").pages[0].images) == 1


def test_a_letter_that_no_font_has_is_an_error(run, folder):
    assert "no font on this computer has" in (error := run('%report a.pdf "a \U0003fff0 b"').err)
    assert "U+3FFF0" in error and not (folder / "a.pdf").exists()
