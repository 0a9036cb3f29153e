import zipfile

import pytest
from support.documents import document_text
from support.office_files import OFFICE, docx, paragraph, table

from ss.formats.word import reader as word
from ss.lang.diagnostics import Problem


def package(path, body, strict=False, **parts):
    """A Word file whose parts have unusual names, so that only its relationships find them."""
    main, math, links = (
        f"http://purl.oclc.org/ooxml/{kind}/{name}" if strict else f"{OFFICE}/{kind}/2006/{name}"
        for kind, name in (
            ("wordprocessingml", "main"),
            ("officeDocument", "math"),
            ("officeDocument", "relationships"),
        )
    )
    spaces = f'xmlns="{main}" xmlns:m="{math}" xmlns:r="{links}"'

    def listing(names):
        each = (f'<Relationship Id="{name}" Type="{links}/{name}" Target="/Text/{name}.xml"/>' for name in names)
        return f"<Relationships>{''.join(each)}</Relationships>"

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", listing(["officeDocument"]))
        archive.writestr("Text/_rels/officeDocument.xml.rels", listing(parts))
        archive.writestr("Text/officeDocument.xml", f"<document {spaces}><body>{body}</body></document>")
        for name, xml in parts.items():
            archive.writestr(f"Text/{name}.xml", f"<{name} {spaces}>{xml}</{name}>")
    return path


@pytest.fixture
def read(tmp_path):
    return lambda body, **parts: "".join(word.pages(package(tmp_path / "a.docx", body, **parts)))


def run(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


def m(tag, **parts):
    inside = (f"<m:{name}>{xml if '<' in xml else mr(xml)}</m:{name}>" for name, xml in parts.items())
    return f"<m:{tag}>{''.join(inside)}</m:{tag}>"


def mr(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def field(code, data="", result=""):
    begin = f'<r><fldChar fldCharType="begin"><ffData>{data}</ffData></fldChar></r><r><instrText>{code}</instrText></r>'
    return begin + (result and '<r><fldChar fldCharType="separate"/></r>' + run(result)) + END


END = '<r><fldChar fldCharType="end"/></r>'
HALF = m("f", num="1", den="2")
UP = '<vertAlign val="superscript"/>'


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (mr("2") + HALF, "2 1/2"),
        (HALF + mr("x"), "(1/2)x"),
        (m("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (m("sSup", e=HALF, sup="n+1"), "(1/2)^(n+1)"),
        (m("sSub", e="x", sub="i") + mr("y"), "x_i y"),
        (m("rad", deg="3", e="x+1"), "∛(x+1)"),
        (m("nary", sub="0", sup="1", e="x"), "∫₀¹ x"),
        (m("func", fName="sin", e="x"), "sin(x)"),
        (m("m", mr=f"<m:e>{mr(1)}</m:e><m:e>{mr(2)}</m:e>"), "[1, 2]"),
        (m("acc", e="x"), "x\u0302"),
    ],
)
def test_equations(read, xml, text, strict):
    assert read(f"<p><m:oMath>{xml}</m:oMath></p>", strict=strict) == text


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (run("2") + f"<m:oMath>{HALF}</m:oMath>", "2 1/2"),
        (run("10") + run("-", UP) + run("3", UP), "10⁻³"),
        (run("H") + run("2", '<position val="-2"/>') + run("O"), "H₂O"),  # as LibreOffice writes it
        (run("4", "<strike/>") + run("0", "<dstrike/>") + run("25"), "~~40~~25"),
        (run("a") + run("b", "<vanish/>") + run("c", '<vanish val="0"/>') + f"<del>{run('d')}</del>", "ac"),
        (run("5 ") + run("m", '<rFonts ascii="Symbol"/>') + run("g"), "5 µg"),
        ('<r><sym font="Wingdings" char="F0FE"/><sym font="Odd" char="F041"/></r>', "☑[symbol F041 of the font Odd]"),
        (field("FORMCHECKBOX", "<checkBox><checked/></checkBox>") + field("", "<checkBox/>"), "☒☐"),
        (field("", '<ddList><result val="1"/><listEntry val="S"/><listEntry val="L"/></ddList>'), "L"),
        (field("REF a", result="3.2"), "3.2"),
        (run("Name:") + f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('Click')}</sdtContent></sdt>", "Name:"),
        (f"<r><ruby><rt>{run('やま')}</rt><rubyBase>{run('山')}</rubyBase></ruby></r>", "山(やま)"),
        ('<r><object><OLEObject ProgID="Equation.3"/></object></r>', "[An equation in an old format was not read.]"),
    ],
)
def test_runs(read, xml, text):
    assert read(f"<p>{xml}</p>") == text


def test_styles_inherit_and_toggle(read):
    styles = '<style styleId="a"><rPr><strike/></rPr></style><style styleId="b"><basedOn val="a"/></style>'
    runs = run("x") + run("y", '<rStyle val="a"/>')
    assert read(f'<p><pPr><pStyle val="b"/></pPr>{runs}</p>', styles=styles) == "~~x~~y"


def test_clause_numbers(read):
    levels = '<lvl ilvl="0"><start val="3"/><lvlText val="%1."/></lvl>'
    levels += '<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>'
    lists = f'<abstractNum abstractNumId="0">{levels}</abstractNum><num numId="1"><abstractNumId val="0"/></num>'
    body = "".join(f'<p><pPr><numPr><ilvl val="{n}"/><numId val="1"/></numPr></pPr>{run("x")}</p>' for n in "01101")
    assert read(body, numbering=lists) == "3. x\n3(a) x\n3(b) x\n4. x\n4(a) x"


def test_notes_and_headers(read):
    body = f'<p>{run("5")}<r><footnoteReference id="7"/></r></p><sectPr><headerReference type="first" r:id="header"/>'
    body += '<footerReference type="default" r:id="footer"/></sectPr>'
    notes = f'<footnote id="7">{paragraph("Net")}</footnote>'
    got = read(body, footnotes=notes, header=paragraph("Unused"), footer="<broken")
    assert got == "5[^1]\n\n[^1]: Net\n\n[A footer is damaged, and was not read.]"


def test_tables_keep_their_columns(read):
    rows = [
        f'<tc><tcPr><gridSpan val="2"/></tcPr>{paragraph(1)}{paragraph(250)}</tc><tc>{paragraph("N")}</tc>',
        f'<trPr><gridBefore val="1"/></trPr><tc>{table("ab", "cd")}</tc><tc><tcPr><vMerge/></tcPr><p/></tc>',
        f"<trPr><del/></trPr><tc>{paragraph('gone')}</tc>",
    ]
    assert read(f"<tbl><tr>{'</tr><tr>'.join(rows)}</tr></tbl>") == "1; 250\t\tN\n\t[a ¦ b; c ¦ d]\tN"


def test_pages(tmp_path):
    top = "<r><lastRenderedPageBreak/></r>"
    body = f'<p>{run("a")}<r><br type="page"/></r></p><p>{top}{run("b ")}{top}{run("c")}</p>'
    assert word.pages(package(tmp_path / "a.docx", body)) == ["a\n", "\nb ", "c"]


def test_word(tmp_path):
    box = f"<txbxContent>{paragraph('Box')}</txbxContent>"
    drawn = f"<Choice>{box}</Choice><Fallback>{box}</Fallback>"
    docx(path := tmp_path / "a.docx", f"<p><r><t>Hi</t>{drawn}</r></p>" + table("ab", "cd"), header=paragraph("Top"))
    assert document_text(path) == "Top\n\nHi\nBox\n\na\tb\nc\td"
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("large", "x")
        archive.getinfo("large").file_size = 10**9
    with pytest.raises(Problem, match="expands past"):
        document_text(path)
    path.write_text("plain")
    with pytest.raises(Problem, match="damaged"):
        document_text(path)
