"""%fill_document."""

import json
import random
import zipfile
from itertools import pairwise

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

BILLS = [{"no": "A1", "due": 1250.5}, {"no": "A2", "due": 80}]


def runs(*texts, tag="t"):
    return "".join(f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>' for text in texts)


def table(*rows):
    cells = ("".join(f"<w:tc><w:p>{runs(text)}</w:p></w:tc>" for text in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{each}</w:tr>' for each in cells)}</w:tbl>"


def template(body, link=None, header=""):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = header
    if link:
        document.part.rels.add_relationship(docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, link, "link", True)
    spaces = nsdecls("w", "r") + ' xmlns:v="urn:schemas-microsoft-com:vml"'
    for block in parse_xml(f"<w:body {spaces}>{body}</w:body>"):
        document.element.body.sectPr.addprevious(block)
    document.save("t.docx")


def parts(name):
    with zipfile.ZipFile(name) as archive:
        return {each: archive.read(each) for each in archive.namelist()}


def rows_of(name="out.docx"):
    return [[cell.text for cell in row._tr.xpath("w:tc/w:p")] for row in docx.Document(name).tables[0].rows]


@pytest.fixture
def fill(run):
    return lambda record, names=("t.docx", "out.docx"): run(
        f"%fill_document {names[0]} {json.dumps(record)} {names[1]}"
    )


def test_fields_are_found_however_word_cut_them(fill):
    text, chance = "Dear {First Name}, pay £{due:#,##0.00}{x} by {{day}}.", random.Random(1)
    cuts = ([0, *sorted(chance.sample(range(len(text)), chance.randint(0, 30))), len(text)] for _ in range(60))
    template("".join(f"<w:p>{runs(*(text[a:b] for a, b in pairwise(each)))}</w:p>" for each in cuts))
    fill({"first_name": "<A> & {x}\nB", "due": 1250.5, "x": "", "day": "May"})
    assert {each.text for each in docx.Document("out.docx").paragraphs} == {"Dear <A> & {x}\nB, pay £1,250.50 by May."}


def test_only_parts_with_fields_change_and_a_value_has_its_look(fill):
    box = f"<w:r><w:pict><v:shape><v:textbox><w:txbxContent><w:p>{runs('{a', '}')}</w:p>"
    box += "</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
    template(f"<w:p>{runs('To {')}<w:r><w:rPr><w:b/></w:rPr><w:t>a</w:t></w:r>{box}{runs('}!')}</w:p>", header="Re {a}")
    fill({"a": "Ada"})
    old, new = parts("t.docx"), parts("out.docx")
    assert old.keys() == new.keys()
    assert {name for name in old if old[name] != new[name]} == {"word/document.xml", "word/header1.xml"}
    assert new["word/document.xml"].count(b"Ada") == 2 and b"Re Ada" in new["word/header1.xml"]
    assert [each.text for each in docx.Document("out.docx").paragraphs[0].runs if each.bold] == ["Ada"]


@pytest.mark.parametrize(
    ("row", "bills", "made"),
    [
        (["{no} {name}", "{due:0.00}"], BILLS, [["A1 Ada", "1250.50"], ["A2 Ada", "80.00"]]),
        (["{bills.due}", ""], BILLS, [["1250.5", ""], ["80", ""]]),
        (["{no}", "{due}"], [], []),
        (["{bills.no}", "{due}"], [], []),
    ],
)
def test_a_row_is_repeated(fill, row, bills, made):
    template(table(["No", "Due"], row, ["Total", "{due}"]))
    assert fill({"name": "Ada", "due": 9, "bills": bills}).status == 0
    assert rows_of() == [["No", "Due"], *made, ["Total", "9"]]


def test_links_are_filled_for_each_row(fill):
    link = f'<w:tbl><w:tr><w:tc><w:p><w:hyperlink r:id="link">{runs("pay")}</w:hyperlink></w:p></w:tc></w:tr></w:tbl>'
    code = runs(' HYPERLINK "mailto:{ma', 'il}" ', tag="instrText")
    template(f"{link}<w:p>{code}</w:p>", link="https://example.com/%7bno%7d")
    fill({"mail": "a@b.co", "bills": [{"no": "A/1 &"}, {"no": "2"}]})
    links = [each.target_ref for each in docx.Document("out.docx").part.rels.values() if each.is_external]
    assert links == ["https://example.com/A%2F1%20%26", "https://example.com/2"]
    assert b"mailto:a@b.co" in parts("out.docx")["word/document.xml"]


def test_a_dotx_becomes_a_document(fill):
    template(f"<w:p>{runs('{a}')}</w:p>")
    with zipfile.ZipFile("t.dotx", "w") as archive:
        for name, data in parts("t.docx").items():
            archive.writestr(name, data.replace(b"document.main+xml", b"template.main+xml"))
    fill({"a": 1}, ("t.dotx", "out.docx"))
    assert docx.Document("out.docx").paragraphs[0].text == "1"


@pytest.mark.parametrize(
    ("body", "names", "said"),
    [
        (f"<w:p>{runs('{nmae}')}</w:p>", None, "The template t.docx needs {nmae}"),
        (table(["{no}", "{dew}"]), None, "bills.no"),
        (table(["{due}", "{dew}"]), None, "needs {dew}"),
        ('<w:p><w:fldSimple w:instr="MERGEFIELD Name"/></w:p>', None, "as in {Name}"),
        ('<w:p><w:fldSimple w:instr="HYPERLINK &quot;{name}&quot;"/></w:p>', None, "no web or mail address"),
        ("", ("t.docx", "./t.docx"), "would destroy the template"),
        ("", ("t.docx", "out.pdf"), "End the name with .docx"),
        ("", ("main.ss", "out.docx"), "use %fill"),
        ("", ("absent.docx", "out.docx"), "absent.docx"),
        ("", ("../t.docx", "out.docx"), "outside the places"),
    ],
)
def test_refused(fill, folder, body, names, said):
    template(body)
    outcome = fill({"name": "Ada", "bills": BILLS, "paid": [{"no": 1}]}, names or ("t.docx", "out.docx"))
    assert outcome.status and said in outcome.err and not (folder / "out.docx").exists()


def test_with_audit_dry_run_resume_and_undo(run, command, strusky, folder):
    template(f"<w:p>{runs('{a}')}</w:p>")
    program = 'for each $r in [{"a": 1, "b": 1}, {"b": 2}]:\n  %fill_document t.docx $r "o/${r.b}.docx"\nend\n'
    audit = json.loads(command("audit", program, "--json").out)
    assert [each["detail"] for each in audit["reads"] + audit["writes"]] == [
        '%fill_document "t.docx"',
        '%fill_document "o/${r.b}.docx"',
    ]
    assert "o/1.docx" in run(program, "--dry-run").err and not (folder / "o").exists()
    name = run(program).err.partition("strusky resume ")[2].split()[0]
    template(f"<w:p>{runs('{b}')}</w:p>")
    assert strusky("resume", name).status == 0 and docx.Document("o/2.docx").paragraphs[0].text == "2"
    assert strusky("undo", name).status == 0 and not (folder / "o").exists()


def test_two_items_may_not_share_a_name(run):
    template(f"<w:p>{runs('{a}')}</w:p>")
    outcome = run('for each $r in [{"a": 1, "b": 1}, {"a": 2, "b": 1}]:\n  %fill_document t.docx $r "${r.b}.docx"\nend')
    assert "Two items give the same file name" in outcome.err
