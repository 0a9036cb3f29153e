import io

import pptx
import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm
from support.documents import document_text
from support.outlook_files import compound_file
from support.paths import ROOT
from support.workbook_files import save

from ss.apps.studio.previews import preview
from ss.formats import format_of
from ss.lang.diagnostics import Problem


def at(left, top):
    return Cm(left), Cm(top), Cm(2), Cm(1)


def picture(slide):
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), "png")
    slide.shapes.add_picture(file, *at(1, 15))


def test_slides_keep_their_order_lists_tables_groups_and_notes(folder):
    deck = pptx.Presentation()
    figures, plan = (deck.slides.add_slide(deck.slide_layouts[each]) for each in (5, 1))
    order = deck.element.find("{*}sldIdLst")
    order.insert(0, order[1])
    plan.shapes.title.text, plan.notes_slide.notes_text_frame.text = "Plan", "Say hello"
    plan.placeholders[1].text = "First\nInner\nOne\nTwo"
    _, inner, *numbered = plan.placeholders[1].text_frame.paragraphs
    inner.level = 1
    inner.runs[0].font._element.set("strike", "sngStrike")
    for settings in (each._pPr for each in numbered):
        settings.append(settings.makeelement(settings.tag.replace("pPr", "buAutoNum"), type="alphaLcParenR"))
    figures.element.set("show", "0")
    picture(figures)
    group = figures.shapes.add_group_shape()
    for text, left, top in (("Right", 5, 8), ("Left", 1, 8), ("Under", 1, 10)):
        group.shapes.add_textbox(*at(left, top)).text = text
    figures.shapes.add_textbox(*at(9, 9)).text = "Beside"
    table = figures.shapes.add_table(2, 2, *at(1, 5)).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 1).text = "Tea", "1\n250", "5"
    shares, points = CategoryChartData("0%"), XyChartData()
    shares.categories = ["N", "S"]
    shares.add_series("Share", [0.07, 0.93])
    points.add_series("Points").add_data_point(1, 2)
    figures.shapes.add_chart(XL_CHART_TYPE.PIE, *at(1, 12), shares)
    figures.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *at(5, 12), points)
    deck.save(path := folder / "a.pptx")
    found = format_of(path).pages(path)
    assert found.pages == [
        (1, "[Slide 1]\nPlan\n• First\n  • ~~Inner~~\na) One\nb) Two\n[Notes]\nSay hello"),
        (
            2,
            "[Slide 2, hidden]\nTea\t1; 250\nTea\t5\nLeft\nRight\nUnder\nBeside\n[Chart]\n\tShare\nN\t7%\nS\t93%\n"
            "[A chart was not read.]\n[Picture: image.png]",
        ),
    ]
    assert found.gaps == [f"Slide 2 of {path} has a part that was not read."]
    assert "Say hello" in str(preview(path))


def test_slides_of_pictures_are_refused(folder):
    deck = pptx.Presentation()
    picture(deck.slides.add_slide(deck.slide_layouts[6]))
    deck.save(folder / "a.pptx")
    with pytest.raises(Problem, match="only pictures"):
        document_text(folder / "a.pptx")


def test_a_letter_that_libreoffice_saved():
    path = ROOT / "tests/fixtures/offices" / "letter.odt"
    assert format_of(path).pages(path).pages == [
        (
            1,
            "Acme Ltd\n\nTerms\nArea 10³ m,  price ~~40~~ 30\tnet\n1. One\n2. Two\n• Dot\n3. Three\n"
            "Wide\t\tC\nTall\t1; 250\t\nTall\t[a ¦ b]\t418.20\n\n",
        ),
        (2, "Second page\n[Picture]\n\nRegistered in Leeds"),
    ]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<tracked-changes><deletion><p>old</p></deletion></tracked-changes><p>new</p>", "new"),
        ("<p>a<note><note-citation>1</note-citation><note-body><p>b</p></note-body></note></p>", "a[^1]\n\n[^1]: b"),
        ('<section display="none"><p>no</p></section><section><p>yes</p></section>', "yes"),
        ("<p>a<d:frame><d:text-box><p>box</p></d:text-box></d:frame>b</p>", "a\nbox\nb"),
        ("<p>a <d:frame><d:image/><desc>Map</desc></d:frame></p>", "a [Picture: Map]"),
        (
            "<p><d:frame><d:object/><d:image/></d:frame></p>",
            "[An embedded object, such as a chart or an equation, was not read.]",
        ),
        (
            '<forms><checkbox id="c" current-state="checked" label="Paid"/></forms><p><d:control control="c"/></p>',
            "☒ Paid",
        ),
        ('<h outline-level="1">A</h><h outline-level="2">B</h><h outline-level="1">C</h>', "I A\nI.1 B\nII C"),
    ],
)
def test_what_an_odt_holds(folder, body, text):
    levels = '<level level="1" num-format="I"/><level level="2" num-format="1" display-levels="2"/>'
    inside = f"<styles><outline-style>{levels}</outline-style></styles><body><text>{body}</text></body>"
    save(folder / "a.odt", {"content.xml": f'<document xmlns="urn:x" xmlns:d="urn:drawing">{inside}</document>'})
    assert document_text(folder / "a.odt") == text


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.pptx", compound_file({"EncryptedPackage": b"x"}), "password"),
        ("a.pptx", b"text", "not really a PowerPoint file"),
        ("a.odt", (ROOT / "tests/fixtures/offices" / "book.ods").read_bytes(), "another kind of file"),
        ("a.doc", compound_file({"WordDocument": b"x"}), "a .doc file, which Strusky cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused(folder, name, data, reason):
    (folder / name).write_bytes(data)
    with pytest.raises(Problem, match=reason):
        document_text(folder / name)


@pytest.mark.parametrize("name", ["a.pptx", "a.odt", "a.msg", "WINMAIL (2).DAT"])
def test_a_search_of_a_folder_includes_it(name):
    assert format_of(name).is_searched
