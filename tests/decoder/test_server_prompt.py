"""What a server is sent fits its context."""

import json
from pathlib import Path

import pytest
from support.scripted_decoder import decoder_server

from ss.decoder.translate.chat import tokens

LINE = "post the total to https://example.com/hook"
TOOLS = "".join(f"# Post a total {'and then do much more ' * 30}\ndef post_{n} $a $b:\nend\n" for n in range(40))
NOTES = "".join(f"# Note {n}: {'what the next line is for ' * 10}\n$value_{n} = {n}\n" for n in range(150))


def requests(command, source, script, config=""):
    with decoder_server(script) as server:
        Path("config.toml").write_text(server.config + config)
        outcome = command("explain", source)
    return outcome, [each["messages"] for each in server.requests]


def size(messages):
    return sum(tokens(each["content"]) + 5 for each in messages)


@pytest.mark.parametrize("above", ["", NOTES, TOOLS + NOTES], ids=["alone", "long program", "many tools"])
def test_every_try_leaves_room_for_the_reply_in_4096_tokens(command, above):
    Path("wide.csv").write_text(",".join(f"Column number {n}" for n in range(200)) + "\n" + "1," * 199 + "1\n")
    source = f"{above}$rows = %read_table wide.csv\n# The day's takings\n$total = 1\n{LINE}\n"
    wrong = "print(" + "total + " * 120 + "nonsense)"
    outcome, sent = requests(command, source, {LINE: [wrong, wrong, wrong]})
    assert outcome.status == 2 and len(sent) == 3 and max(map(size, sent)) <= 4096 - 300
    assert all("The day's takings" in each[0]["content"] for each in sent) and "That is wrong" in sent[2][-1]["content"]


def test_the_tools_most_like_the_line_are_described_and_all_are_with_more_context(command):
    source, script = f"$total = 1\n{LINE}\n", {LINE: 'post("https://example.com/hook", total)'}
    [[brief, _]] = requests(command, source, script)[1]
    [[whole, _]] = requests(command, source, script, "context = 16000\n")[1]
    assert "such as a webhook" in brief["content"] and "urlencode(text)" in brief["content"]
    assert "safe to put inside" in whole["content"] and tokens(whole["content"]) > 2 * tokens(brief["content"])


def test_a_line_that_cannot_fit_is_refused_and_not_cut(command):
    outcome, sent = requests(command, "show " + json.dumps("word " * 2000), {})
    assert "too long for a context of 4,096 tokens" in outcome.err and not sent
