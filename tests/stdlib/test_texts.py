"""%format, %fill and the tools that clean a text."""

from fractions import Fraction

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from ss.lang import values
from ss.lang.diagnostics import Problem
from ss.lang.spelling import spelt_number, spelt_text, truth_column
from ss.stdlib.texts import declarations as texts
from ss.stdlib.texts import searching

ACCOUNTING = '_-[$£-809]* #,##0.00_-;\\-[$£-809]* #,##0.00_-;_-[$£-809]* "-"??_-;_-@_-'


@pytest.mark.parametrize(
    ("value", "pattern", "written"),
    [
        (1250.5, "#,##0.00", "1,250.50"), (1250.5, "£#,##0", "£1,251"), (-1250.5, "£#,##0", "-£1,251"),
        (2.675, "0.00", "2.68"), (0.285, "0%", "29%"), ("15%", "0.0%", "15.0%"), (-0.001, "0.00", "0.00"),
        (0.5, "#.##", ".5"), (12.5, ".00", "12.50"), (1.5, "0.0#", "1.5"), (0, "#,###", ""),
        (1234567, "#,###", "1,234,567"),
        (5, "0,000", "0,005"), (51234, "000-0000", "005-1234"), (2079460018, "(000) 000-0000", "(207) 946-0018"),
        (1250, '0.0,"k"', "1.3k"), (2500000, '#,##0,, "m"', "3 m"), (-5, "0.00;[Red](0.00)", "(5.00)"),
        (0, '0;-0;"nil"', "nil"), (-5, "0;", ""), ("n/a", '0;0;0;"is "@', "is n/a"), (1.5, "General", "1.5"),
        ("£5", "GBP 0.00", "GBP 5.00"), ("1.003,50 €", "#,##0.00 €", "1,003.50 €"), ("C$5", "$0", "$5"),
        ("-£5", ACCOUNTING, "-£5.00"), ("", "0.00", ""), (None, "dddd", ""), (7, "@", "7"), (5, '0 "days"', "5 days"),
        ("2026-03-05", "d mmm yyyy", "5 Mar 2026"), ("5 March 2026", "DD.MM.YY", "05.03.26"),
        ("2026-03-05", "dddd, mmmm d", "Thursday, March 5"), ("2026-03-05 14:07", "m/d h:mm AM/PM", "3/5 2:07 PM"),
        ("2026-03-05 00:07:09", "mm:ss", "07:09"), ("9:30 pm", "hh:mm", "21:30"),
        ("2026-03-05", "yyyy-mm;@", "2026-03"),
    ],
)  # fmt: skip
def test_a_pattern_gives_what_excel_shows(value, pattern, written):
    assert texts.format_(value, pattern) == written


@pytest.mark.parametrize(
    "pattern",
    ["", ".2f", "%d", "0.00E+00", "# ?/?", "[>5]0", "[h]:mm", "#.##0,00", "0,00", "money", '0"', "£", "0 days"],
)
def test_a_pattern_that_is_not_understood_is_an_error(pattern):
    with pytest.raises(Problem, match=r"not understood|needs a date"):
        texts.format_(5, pattern)


@pytest.mark.parametrize(
    ("value", "pattern", "said"),
    [
        ("€5", "£0", "another currency"), ("£5", '0 "USD"', "another currency"), ("soon", "0", "number is needed"),
        ("03/04/2026", "d mmm", "could be"), (5, "d mmm", "needs a date"), ("1,234", "0", "could be"),
    ],
)  # fmt: skip
def test_a_value_must_fit_its_pattern(value, pattern, said):
    with pytest.raises(Problem, match=said):
        texts.format_(value, pattern)


@seed(24)
@given(st.integers(-(10**13), 10**13))
def test_halves_round_away_from_zero(thousandths):
    pence = (abs(thousandths) + 5) // 10
    expected = f"{'-' if thousandths < 0 and pence else ''}{pence // 100:,}.{pence % 100:02}"
    assert texts.format_(thousandths / 1000, "#,##0.00") == expected
    assert Fraction(texts.format_(thousandths / 1000, "#,#00.0#").replace(",", "")) == Fraction(
        expected.replace(",", "")
    )


RECORD = {
    "due": values.add("£1,200", 50.5), "net": 1250.5, "text": "£5", "color": "blue", "width": 2, "order-no": 7,
    "rate": spelt_number(1.1, "1.10"), "big": spelt_number(1250.5, "1.250,50"), "qty": 2.5, "a:b": "x",
    "whole": spelt_number(40, "40.00"), "short": spelt_number(40, "40.0"),
    "share": spelt_number(0.25, pattern="0%"), "day": spelt_text("2026-01-31", "31/01/2026"),
    truth_column("paid", "No", "Yes"): True,
}  # fmt: skip


@pytest.mark.parametrize(
    ("template", "filled"),
    [
        ("{due} £{due} {due} GBP £{net} £{text}", "£1,250.50 £1,250.50 1,250.50 GBP £1250.50 £5.00"),
        ("{rate} {big} €, {share} {day} {paid}", "1.10 1.250,50 €, 25% 31/01/2026 Yes"),
        ("{Due:#,##0} {{net: 0.00}} {day:d mmm} {width:0.0} {day:hh:mm}", "1,251 1250.50 31 Jan 2.0 00:00"),
        ('{net:0;(0);"nil"} {Order No} {a:b}', "1251 7 x"),
        ("£{whole} £{short} {short}", "£40.00 £40.00 40.0"),
        ("{qty} £{net}", "2.5 £1250.50"),
    ],
)
def test_a_template_shows_values_as_a_letter_would(template, filled):
    assert texts.fill(template, RECORD) == filled


@pytest.mark.parametrize(
    "kept",
    [
        "p {color: red}",
        "p{color:#000}",
        "p{margin:0}",
        "p {width: 0}",
        "a{color:red;top:0}",
        '{"net":0}',
        "{net: number}",
        "{}",
    ],
)
def test_braces_that_are_no_places_stay(kept):
    assert texts.fill(kept, RECORD) == kept


@pytest.mark.parametrize(
    ("template", "said"),
    [
        ("€{due}", "another currency"),
        ("{due:0} USD", "another currency"),
        ("{owed:#,##0.00}", "no such field"),
        ("{net:money}", "not understood"),
    ],
)
def test_a_template_that_cannot_be_filled_names_its_place(template, said):
    with pytest.raises(Problem, match=f"Line 2 of the template needs .*{said}"):
        texts.fill(f"Dear Ada,\n{template}", RECORD)


@pytest.mark.parametrize(
    "name",
    [
        "O'Neil",
        "Smith-Jones",
        "McDonald",
        "Five O'clock",
        "3rd Floor",
        "Ada's  Café",
        "D’Arcy",
        "Henry VIII",
        "I'll",
        "J.R. Mack",
    ],
)
def test_proper_case(name):
    assert texts.title(name.upper()) == texts.title(name.lower()) == texts.title(name) == name


@seed(24)
@given(st.text("McIiVvaoO' .-3é", max_size=12))
def test_proper_case_changes_only_case_and_settles(text):
    once = texts.title(text)
    assert once.lower() == text.lower() and texts.title(once) == once and texts.title(f"{text} !") == f"{once} !"


def test_cleaning_tools(run):
    got = run(r"""
%print [(%digits "+44 (0)20"), (%pad 42 5), (%pad "123456" 5), (%title "MacLeod 12B")]
%print [(%slice "abcdef" 1 3), (%slice "abcdef" -2), (%slice [1, 2, 3] 0 -2), (%slice 2041 2 9), (%slice "ab" 5)]
%print (%find "INV-17, inv-204" "(?i)(inv)-\d{2,3}")
%print [(%title null), (%digits ""), (%pad " " 4), (%slice null 0 1), (%find null "l*")]
%print (%join ["£1" + 0.5, "£2"] " and ")
""")
    assert got.out.splitlines() == [
        '["44020", "00042", "123456", "MacLeod 12B"]',
        '["bcd", "ef", [1, 2], "41", ""]',
        '["INV-17", "inv-204"]',
        '["", "", "", "", []]',
        "£1.50 and £2",
    ]


@pytest.mark.parametrize(
    ("pattern", "said"),
    [("(a|aa)+$", "could not finish"), ("(", "not a regular"), ("((a{999}){999}){999}", "too large")],
)
def test_a_search_is_bounded(monkeypatch, pattern, said):
    monkeypatch.setattr(searching, "SECONDS", 0.05)
    with pytest.raises(Problem, match=said):
        texts.find("a" * 80 + "!", pattern)


def test_fill_refuses_the_name_of_a_template_in_place_of_its_text(run):
    outcome = run('%print (%fill "letters/reminder.docx" {"name": "Ada"})')
    assert outcome.status == 1 and "%fill_document" in outcome.err
