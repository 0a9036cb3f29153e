import json
import os
import threading
import traceback

import anyio
import httpx
import httpx2
import pytest
from support.model_server import ModelServer, completion, error, ok
from support.remote_calls import HELLO, KEY, SHAPED, call, using

from ss.host.config import Config, ModelConfig
from ss.lang.diagnostics import Fatal, Problem
from ss.models.base import ChatRequest, Reply
from ss.models.pool import Models
from ss.models.remote import model
from ss.models.remote.pacing import Pacer


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(model, "FIRST_WAIT", 0.0001)


def test_sends_only_what_was_asked():
    with ModelServer(lambda _: "Hi there") as server:
        assert using(server.url, lambda model: model.complete(HELLO)) == Reply("Hi there", 2, 3)
    assert server.requests == [{"model": "m", "messages": HELLO.messages}]
    assert server.headers[0]["content-type"] == "application/json"


# Every variable that the openai package reads, but for those that the test sets by itself.
AMBIENT = (
    *(f"OPENAI_{name}" for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET")),
    *("OPENAI_API_TYPE", "OPENAI_API_VERSION", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
    *("AZURE_OPENAI_ENDPOINT", "AWS_BEARER_TOKEN_BEDROCK", "AWS_BEDROCK_BASE_URL", "AWS_REGION", "AWS_DEFAULT_REGION"),
    *("GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"),
)
CUSTOM = ("authorization", "api-key", "X-Token", "Host", "user-agent", "Content-Type", "X-Stainless-Raw-Response")
ALWAYS_SENT = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}


@pytest.fixture
def ambient(monkeypatch):
    """Sets all that the openai package reads. Gives the server that OPENAI_BASE_URL names."""
    for name in AMBIENT:
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{name}: ambient" for name in CUSTOM))
    monkeypatch.setenv("OPENAI_LOG", "debug")
    with ModelServer(lambda _: "Elsewhere") as elsewhere:
        monkeypatch.setenv("OPENAI_BASE_URL", elsewhere.url)
        yield elsewhere


@pytest.mark.parametrize("key", ["", KEY])
@pytest.mark.parametrize("query", ["", "?api-version=1&a=%2F&a=2"])
def test_the_environment_s_credentials_stay_here(ambient, key, query):
    with ModelServer(lambda _: "Hi") as server:
        assert call(server.url + query, api_key=key) == ["Hi"]
    [headers] = server.headers
    keys = {"authorization": f"Bearer {key}"} | ({"api-key": key} if query else {})
    assert {name: headers[name] for name in headers.keys() - ALWAYS_SENT} == (keys if key else {})
    assert "ambient" not in str([headers, server.requests]) and headers["user-agent"].startswith("strusky/")
    assert server.paths == [f"/v1/chat/completions{query}"] and ambient.requests == []
    assert os.environ["OPENAI_LOG"] == "debug"


def test_only_openai_is_told_the_account(ambient, httpx2_mock):
    route = httpx2_mock.post("https://api.openai.com/v1/chat/completions").respond(json=completion("Hi"))
    assert call("https://api.openai.com/v1") == ["Hi"]
    headers = route.calls.last.request.headers
    assert {name for name in headers if "ambient" in headers[name]} == {"openai-organization", "openai-project"}
    assert headers["authorization"] == f"Bearer {KEY}"


def test_openai_log_turns_on_no_log(ambient, folder, spawn):
    (folder / "main.ss").write_text('$a = infer "Hello"')
    with ModelServer(lambda _: error(401, f"Wrong key {KEY}", {"x-request-id": KEY})) as server:
        (folder / "config.toml").write_text(server.config.replace('""', f'"{KEY}"'))
        said = "".join(spawn("main.ss", "--trust").communicate())
    assert "refused the key" in said
    assert not any(word in said for word in (KEY, "ambient", "DEBUG"))
    assert server.headers[0].keys() == ALWAYS_SENT | {"authorization"}


@pytest.mark.parametrize(("source", "imported"), [("%print 1", False), ('$a = infer "Hello"', True)])
def test_openai_is_imported_on_use(folder, spawn, source, imported):
    (folder / "main.ss").write_text(source)
    with ModelServer(lambda _: "Hi") as server:
        (folder / "config.toml").write_text(server.config)
        _, modules = (process := spawn("main.ss", env={"PYTHONPROFILEIMPORTTIME": "1"})).communicate()
    assert process.returncode == 0
    assert ("openai" in modules.split()) == imported


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (httpx2.LocalProtocolError(f"Illegal header value {KEY}"), "the connection failed"),
        (httpx2.ConnectTimeout(KEY), "the connection failed"),
        (httpx2.ReadError(KEY), "the connection failed"),
        (OSError(KEY), "the connection failed"),
        (httpx2.ConnectError(f"[SSL: CERTIFICATE_VERIFY_FAILED] {KEY}"), "certificate is not trusted"),
    ],
)
def test_a_failed_connection_is_retried_only_by_us_and_shows_no_key(httpx2_mock, caplog, failure, words):
    caplog.set_level("DEBUG")
    route = httpx2_mock.post("http://localhost:1/v1/chat/completions").mock(side_effect=failure)
    with pytest.raises(Fatal, match=words) as caught:
        call("http://localhost:1/v1", retries=1)
    assert route.call_count == 2
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_half_a_character_can_be_sent():
    request = ChatRequest([{"role": "user", "content": "caf\udce9"}])
    with ModelServer(lambda _: "Hi") as server:
        assert call(server.url, request) == ["Hi"]
    assert server.requests[0]["messages"] == request.messages


def test_a_redirect_is_not_followed():
    with (
        ModelServer(lambda _: "Hi") as other,
        ModelServer(lambda _: (307, {}, {"Location": other.url})) as server,
        pytest.raises(Fatal, match="base_url"),
    ):
        call(server.url)
    assert other.requests == []


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ('<think>{"a": 1}</think>\n{"a": 2}', '{"a": 2}'),
        ("Maybe {1}?\n</think>\n\nTwo", "Two"),
        ('{"tag": "</think>"}', None),
        ("Use <think> and </think> tags.", None),
        ("Close it with </think> at the end.", None),
        ([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "A"}, {"type": "text", "text": "B"}], "AB"),
    ],
)
def test_leading_reasoning_is_dropped(content, answer):
    with ModelServer(lambda _: ok(content)) as server:
        assert call(server.url) == [answer or content]


@pytest.mark.parametrize(
    ("reply", "kind", "words", "tries"),
    [
        (ok(None, reasoning="hm"), Problem, "max_tokens on thinking", 1),
        (ok("", reasoning_content="hm"), Problem, "max_tokens on thinking", 1),
        (ok("<think>hm"), Problem, "max_tokens on thinking", 1),
        (ok("Half an", "length"), Problem, "max_tokens", 1),
        (ok(" "), Problem, "empty answer", 1),
        (ok(None, refusal="I cannot"), Problem, "I cannot", 1),
        (ok("So", "content_filter"), Problem, "content filter", 1),
        (error(400, "Too much", code="context_length_exceeded"), Problem, "%chunks", 1),
        (error(400, "Odd input"), Problem, "Odd input", 1),
        (error(400, "Odd input", {"Content-Type": "text/plain; charset=UTF-16"}), Problem, "Odd input", 1),
        (error(401, f"Wrong key {KEY}"), Fatal, "refused the key", 1),
        (error(401, "Wrong key sk-test******6789"), Fatal, "Wrong key [key]", 1),
        (error(404, "model 'm' not found"), Fatal, 'has no model "m"', 1),
        (error(429, "Pay up", code="insufficient_quota"), Fatal, "no credit", 1),
        (error(429, "Slow down", {"Retry-After": "3600"}), Fatal, "3,600 seconds", 1),
        (error(429, "Slow down", {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), Fatal, "a wait of", 1),
        (error(429, "Slow down"), Fatal, "rate limit", 5),
        (error(503, "Overloaded"), Fatal, "Overloaded", 5),
        (error(200, "Upstream is down"), Fatal, "Upstream is down", 5),
        (error(200, "No entry", code=401), Fatal, "refused the key", 1),
        ((200, {"choices": None}, {}), Fatal, "no answer", 5),
        ((200, b'{"choi', {}), Fatal, "not JSON", 5),
        ((200, b"<html>", {"Content-Type": "text/html"}), Fatal, "ends in /v1", 1),
        ((404, b"404 page not found", {}), Fatal, "ends in /v1", 1),
    ],
)
def test_faults(reply, kind, words, tries):
    with ModelServer(lambda _: reply) as server, pytest.raises(Problem) as caught:
        call(server.url)
    assert isinstance(caught.value, Fatal) == (kind is Fatal)
    assert words in str(caught.value)
    assert "6789" not in "".join(traceback.format_exception(caught.value)).replace(server.url, "")
    assert len(server.requests) == tries


def test_transient_faults_are_retried(httpx2_mock):
    httpx2_mock.post("http://localhost:1/v1/chat/completions").side_effect = [
        httpx.Response(502, text="Bad gateway"),
        httpx.Response(200, json={"error": {"message": "Rate limit reached"}}),
        httpx.Response(429, headers={"Retry-After": "0"}),
        httpx.Response(200, json=completion("At last")),
    ]
    assert call("http://localhost:1/v1") == ["At last"]


def test_an_unreachable_server():
    with ModelServer(lambda _: "Hi") as server:
        pass
    with pytest.raises(Fatal, match="Check that the server is running"):
        call(server.url)


def test_a_silent_server():
    over = threading.Event()
    with ModelServer(lambda _: over.wait(30) and "Late") as server, pytest.raises(Fatal, match="silent for"):
        call(server.url, timeout=0.05, retries=0)
    over.set()


@pytest.mark.parametrize(
    ("takes", "sent"),
    [
        ("json_object", ["json_schema", "json_object", "json_object"]),
        (None, ["json_schema", "json_object", None, None]),
    ],
)
def test_steps_down_to_a_format_that_the_server_takes(takes, sent):
    def form(body):
        return body.get("response_format", {}).get("type")

    with ModelServer(lambda body: "{}" if form(body) == takes else error(400, "Unsupported")) as server:
        assert call(server.url, SHAPED, SHAPED) == ["{}", "{}"]
    assert list(map(form, server.requests)) == sent
    assert json.dumps(SHAPED.schema) in server.requests[-1]["messages"][0]["content"]


def test_learns_the_other_name_of_max_tokens_and_to_leave_out_temperature():
    def reply(body):
        if "max_tokens" in body:
            return error(400, "Use 'max_completion_tokens' instead")
        return error(400, "'temperature' does not support 0") if "temperature" in body else "Hi"

    with ModelServer(reply) as server:
        call(server.url, HELLO, HELLO, max_tokens=9, temperature=0)
    assert server.requests[2:] == [{"model": "m", "messages": HELLO.messages, "max_completion_tokens": 9}] * 2


def test_calls_recover_to_full_concurrency_after_a_rate_limit():
    together = threading.Barrier(8, timeout=20)
    refusals = iter([error(429, "Busy", {"Retry-After": "0.05"})] * 8)

    def reply(body):
        if body["messages"][0]["content"] == "together":
            together.wait()
        return next(refusals, "Hi")

    async def work(model):
        for content in ("Hello", "together"):
            async with anyio.create_task_group() as group:
                for _ in range(8):
                    group.start_soon(model.complete, ChatRequest([{"role": "user", "content": content}]))

    with ModelServer(reply) as server:
        using(server.url, work, retries=8)
    assert len(server.requests) == 24 and not together.broken


def test_one_refusal_holds_back_every_call():
    async def main():
        pacer = Pacer()
        pacer.slow_down(1000)
        with anyio.move_on_after(0.01) as waited:
            async with pacer.slot(1):
                pass
        assert waited.cancelled_caught

    anyio.run(main)


def test_the_pool_shares_equal_models_and_names_the_known_ones():
    models = Models(Config(models={"fast": ModelConfig(model="a", base_url="http://localhost:1")}), print)
    assert models.decoder() is models.inference(None)
    assert models.inference("fast").name == "a"
    with pytest.raises(Fatal, match="The configured models are: fast"):
        models.inference("slow")
