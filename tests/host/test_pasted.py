"""Tables, programs and settings as they come from a chat, a web page, a terminal or an old system."""

import json
from pathlib import Path

import pytest

from ss.host.config import parse_config
from ss.lang.diagnostics import Refused

ROWS = [{"n": "tea", "q": 1}, {"n": "jam", "q": 2}]
CSV = "n,q\ntea,1\njam,2\n"
PIPES = "| n | q |\n|:--|--:|\n| **tea** | 1 |\n| jam | 2 |\n"
READ = "%print (%read_table a.csv)"


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{CSV}```\n",
        f"```\n{CSV}```",
        f"~~~ text\n{CSV.replace(',', ';')}~~~",
        f"Sure, here it is:\n\n```csv\n{CSV}```\n\nIf you need more, just ask.",
        f"```csv\n{CSV}",
        f"{CSV}```\n",
        PIPES,
        "n | q\n--- | ---\ntea | 1\njam | 2",
        f"Here, as asked:\n```markdown\n{PIPES}```",
        f"Here, as asked:\n\n{PIPES}\nAnything else?",
    ],
)
def test_a_table_from_a_chat(run, folder, text):
    (folder / "a.csv").write_text(text, newline="\r\n")
    before = (folder / "a.csv").read_bytes()
    assert json.loads(run(READ).out) == ROWS
    assert "as Markdown" in run('%append_to_file a.csv {"n": "egg", "q": 3}').err
    assert (folder / "a.csv").read_bytes() == before
    assert json.loads(run(f"%write a.csv {json.dumps(text)}\n{READ}").out) == ROWS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"```\n{CSV}```\negg,3", "Line 6 of a.csv looks like a row"),
        ("```\nn\ntea\n```\negg", "Line 5 of a.csv looks like a row"),
        (f"```\n{CSV}```\n```\n{CSV}```", "Line 6 of a.csv starts a second"),
        (f"{PIPES}\n{PIPES}", "Line 6 of a.csv looks like a row"),
        (f"Here:\n```\n{CSV}a,b,c\n```", "Line 6 of a.csv has 3 cells"),
    ],
)
def test_no_row_is_dropped_with_the_fence(run, folder, text, words):
    (folder / "a.csv").write_text(text)
    assert words in run(READ).err


def test_markdown_in_a_cell_is_data(run):
    rows = [{"a": "```"}, {"a": f"x\n```\n{PIPES}```\ny"}, {"a": "~~~"}]
    source = f"%write a.csv {json.dumps(rows[:2])}\n%append_to_file a.csv {json.dumps(rows[2])}\n{READ}"
    assert json.loads(run(source).out) == rows


@pytest.mark.parametrize(
    ("encoding", "word"), [("gbk", "名称"), ("Shift_JIS", "名前"), ("cp1251", "Имя"), ("utf-16-le", "é")]
)
def test_a_named_encoding(run, folder, encoding, word):
    (folder / "a.csv").write_bytes(f"{word}\r\n1".encode(encoding))
    got = run(f'%print (%read_table a.csv encoding="{encoding}")\n%print (%read a.csv encoding="{encoding}")')
    assert got.out == f'[{{"{word}": 1}}]\n{word}\n1\n'


@pytest.mark.parametrize(
    ("data", "call", "words"),
    [
        (b"", '%read a.csv encoding="klingon"', 'no text encoding called "klingon"'),
        (b"a", '%read a.csv encoding="base64"', 'no text encoding called "base64"'),
        (b"a\n\xff", '%read_table a.csv encoding="utf-8"', 'Line 2 of a.csv is not text in the encoding "utf-8"'),
        ("é".encode("utf-8-sig"), '%read a.csv encoding="cp1251"', "is not text in the encoding"),
        (b"\x81\x40", "%read a.csv", 'encoding="shift_jis"'),
        (b"", '%read a.pdf encoding="gbk"', "Leave out encoding="),
        (b"", '%read_table a.xlsx encoding="gbk"', "Leave out encoding="),
    ],
)
def test_an_encoding_that_does_not_fit(run, folder, data, call, words):
    (folder / "a.csv").write_bytes(data)
    got = run(f"%print ({call})")
    assert got.status == 1 and words in got.err


@pytest.mark.parametrize("line", ['\x1b[32m%print\x1b[0m "b"', '%print "b"\x1b[K', '[1;32m%print "b"', "^[[0m%print 2"])
def test_colour_codes_in_a_program(run, line):
    got = run(f'%print "a"\n{line}')
    assert got.status and not got.out and "\x1b" not in got.err
    assert "colour codes" in got.err and ":2" in got.err


def test_colour_codes_in_a_text_are_meant(run):
    assert run('%print (%length "\x1b[1m")  # \x1b[0m').out == "4\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("```toml\n[llm]\n```", 1, "Markdown fence"),
        ("Use this:\n\n```\n[llm]\n```", 3, "Markdown fence"),
        ('[llm]\napi_key\xa0= "secret"', 2, "no-break space"),
        ('[llm]\n\u3000api_key = "secret"', 2, "special space"),
        ("\u200b[llm]", 1, "zero-width"),
        ("[llm]\napi_key = “secret”", 2, "curly quote"),
        ('[llm]\napi_key = "secret”\n', 2, "curly quote"),
        ('[llm]\napi_key = "secret”', 2, "curly quote"),
        ("\x1b[1m[llm]", 1, "colour code"),
        ('[llm]\napi_key = "secret\u200b"', 2, "api_key has an invisible"),
        ('[llm]\nmodel = "a/gpt\u20114"', 2, "dash"),
        ('[inputs]\na = "“secret”" b', 2, "not valid TOML"),
    ],
)
def test_pasted_settings(text, line, words):
    with pytest.raises(Refused) as caught:
        parse_config(text, Path("config.toml"))
    (found,) = caught.value.diagnostics
    assert words in found.title and found.span.line == line and found.hint and "secret" not in str(found)


def test_inputs_and_comments_may_hold_any_character():
    assert parse_config('# “a”\n[inputs]\nmodel = "“a\xa0b”"', Path("config.toml")).inputs == {"model": "“a\xa0b”"}


def test_exponents_as_excel_exports_them(run, folder):
    (folder / "a.csv").write_text("a,b\n1.25E+03,1E5\n2E+00,2E3\n")
    assert json.loads(run(READ).out) == [{"a": 1250, "b": "1E5"}, {"a": 2, "b": "2E3"}]
