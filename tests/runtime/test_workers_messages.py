"""What travels between a run and its workers, and what is refused before any server is needed."""

import json
import socket
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paths import ROOT

from ss.lang.diagnostics import Fatal, Problem
from ss.models.base import ChatRequest, Choice, Reply, Token, Unusable
from ss.runtime.workers import limits, messages

FIXTURE = ROOT / "tests/fixtures/worker-messages-v1.json"
texts = st.text(st.characters(), max_size=20) | st.just("\ud800")


@given(texts, st.none() | texts, st.booleans(), st.floats(0, 1))
def test_messages_come_back_as_they_went(text, model, chooses, odds):
    choice = Choice(text, ("a", text)) if chooses else None
    request = ChatRequest([{"role": "user", "content": text}], {"type": "object"}, 5, odds, choice, chooses)
    assert messages.unpack_call(messages.pack_call(model, request)) == (model, request)
    reply = Reply(text, 3, 4, (Token(text, odds, ((text, odds),)),), odds)
    assert messages.unpack_outcome(messages.pack_answer(text, reply)) == (text, reply)


@pytest.mark.parametrize("error", [Problem("a", "b"), Fatal("a", "b"), Unusable("a", "b", Reply("", 1, 2))])
def test_an_error_keeps_its_kind(error):
    name, back = messages.unpack_outcome(messages.pack_error("m", error))
    assert (name, type(back), vars(back)) == ("m", type(error), vars(error))


def test_version_1_is_read_and_any_other_is_refused():
    stored = json.loads(FIXTURE.read_text())
    call, answer, error = (json.dumps(stored[name]).encode() for name in ("call", "answer", "error"))
    assert messages.unpack_call(call)[1].choice == Choice("Is it?", ("yes", "no"))
    assert messages.unpack_outcome(answer)[1].tokens == (Token("yes", 0.9, (("no", 0.1),)),)
    assert isinstance(messages.unpack_outcome(error)[1], Unusable)
    with pytest.raises(Fatal, match="version 2"):
        messages.unpack_call(json.dumps(stored["call"] | {"version": 2}).encode())
    for junk in (b"", b"[]", b'{"version": 1}', None):
        with pytest.raises(Fatal, match="not one of Strusky's"):
            messages.unpack_outcome(junk)


def test_too_large_an_answer_is_refused_and_still_counted():
    with pytest.raises(Unusable, match="too large to send back") as caught:
        messages.pack_answer("m", Reply("x" * limits.MESSAGE_BYTES, 1, 2))
    assert caught.value.reply == Reply("", 1, 2)


@pytest.mark.parametrize("address", ["localhost", "7233", "a:0", "a:99999", "http://a:7233", "me:hunter2@a:7233"])
def test_a_bad_address_is_explained_and_not_repeated(run, address):
    got = run("%print 1", "--temporal", address)
    assert got.status == 2 and "as in localhost:7233" in got.err and "hunter2" not in got.err


def test_a_queue_needs_a_server(run):
    got = run("%print 1", "--queue", "gpu")
    assert (got.status, got.out) == (2, "") and "Add --temporal" in got.err


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_the_missing_extra_is_named(run, strusky, monkeypatch, closed_port):
    monkeypatch.setitem(sys.modules, "temporalio.client", None)
    for got in (run("%print 1", "--temporal", closed_port), strusky("worker", "--temporal", closed_port)):
        assert got.status == 2 and 'pip install ".[temporal]"' in got.err


def test_no_server_refuses_the_run_before_it_begins(run, strusky, closed_port):
    pytest.importorskip("temporalio")
    for got in (run("%print 1", "--temporal", closed_port), strusky("worker", "--temporal", closed_port)):
        assert (got.status, got.out) == (2, "") and f"No Temporal server answers at {closed_port}" in got.err


def test_a_worker_needs_its_keys(strusky, folder, closed_port):
    (folder / "config.toml").write_text(f'[llm]\nbase_url = "http://{closed_port}"\napi_key = "${{UNSET_KEY}}"\n')
    got = strusky("worker", "--temporal", closed_port)
    assert got.status == 2 and "UNSET_KEY, which is not set" in got.err
