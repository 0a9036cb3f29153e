"""How real providers end an answer, refuse a key, ask for a wait and cut a prompt."""

import anyio
import pytest
from support.model_server import ModelServer, completion, error, ok
from support.remote_calls import HELLO, KEY, SHAPED, call

from ss.host.loopback import is_loopback
from ss.lang.diagnostics import Fatal, Problem
from ss.models.base import ChatRequest
from ss.models.remote import model
from ss.models.remote.counting import Counts
from ss.models.remote.faults import read_fault
from ss.models.replies import read_reply
from ss.models.tokens import fewest_tokens


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(model, "FIRST_WAIT", 0.0001)


def asking(text, schema=None):
    return ChatRequest([{"role": "user", "content": text}], schema)


def failure(reply, request=HELLO, path=""):
    with ModelServer(lambda _: reply) as server, pytest.raises(Problem) as caught:
        call(server.url + path, request)
    said = f"{caught.value} {caught.value.diagnostics[0].hint}"
    assert KEY not in said
    return isinstance(caught.value, Fatal), said, len(server.requests)


def choice(**fields):
    return 200, {"choices": [fields]}, {}


@pytest.mark.parametrize("ending", ["stop", "STOP", "eos", "eos_token", "end_turn", "stop_sequence", "COMPLETE"])
def test_normal_endings(ending):
    assert read_reply("m", HELLO, completion("Hi", ending)).text == "Hi"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (ok("Half", "insufficient_system_resource"), "insufficient_system_resource"),
        (ok("Half", "tool_calls"), "tool_calls"),
        (ok("Half", f"stopped for {KEY}"), "stopped for [key]"),
        (ok("Half", "MAX_TOKENS"), "max_tokens"),
        (ok("Half", "model_length"), "max_tokens"),
        (ok("Half", None), "did not say how it ended"),
        (choice(message={"content": "Half"}), "did not say how it ended"),
        (choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "PROHIBITED_CONTENT"),
        (choice(message={"content": "Half"}, finish_reason="stop", native_finish_reason="SAFETY"), "SAFETY"),
        (choice(message={"content": "Half"}, finish_reason="error", error={"message": "Host lost"}), "Host lost"),
        (error(400, "The response was filtered", code="content_filter", param="prompt"), "refused to answer"),
        (error(403, "Your input was flagged"), "refused to answer"),
        (error(200, "Output data may contain inappropriate content."), "refused to answer"),
        ((200, {"choices": [], "promptFeedback": {"blockReason": "OTHER"}}, {}), "refused to answer"),
    ],
)
def test_any_other_ending_is_catchable_and_asked_once(reply, words):
    fatal, said, tries = failure(reply, SHAPED)
    assert (fatal, tries) == (False, 1) and words in said


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}], {}), "refused the key"),
        (error(400, "No", details=[{"reason": "API_KEY_INVALID"}]), "refused the key"),
        (error(400, "API key expired. Please renew the API key."), "refused the key"),
        ((400, {"code": "Bad argument", "error": f"Incorrect API key provided: {KEY}"}, {}), "provided: [key]"),
        ((400, {"errors": [{"code": 10000, "message": "Authentication error"}]}, {}), "refused the key"),
        ((422, {"detail": "Invalid token."}, {}), "refused the key"),
        (error(500, "AuthenticationError: upstream said no"), "refused the key"),
        (error(401, "This key was flagged"), "refused the key"),
        (error(403, "Forbidden"), "refused the key"),
        (error(200, "No", type="authentication_error"), "refused the key"),
        ((200, {"base_resp": {"status_code": 1004, "status_msg": "login fail"}}, {}), "refused the key"),
        (choice(finish_reason="error", error={"code": 401, "message": "No"}), "refused the key"),
        (error(400, "Your credit balance is too low"), "no credit"),
        (error(400, "You exceeded your current quota"), "no credit"),
        (error(200, "No", code="insufficient_quota"), "no credit"),
        (error(429, "No", details=[{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]), "no credit"),
    ],
)
def test_a_refused_key_or_empty_quota_ends_the_run(reply, words):
    fatal, said, tries = failure(reply, SHAPED)
    assert (fatal, tries) == (True, 1) and words in said


@pytest.mark.parametrize(
    "message",
    [
        "Invalid schema: missing key 'api_key'",
        "Invalid schema for response_format: the API key is required in 'required'",
        "Invalid key 'stop' in the request",
        "Cannot process: 'Ticket: Invalid API key, insufficient funds'",
    ],
)
def test_a_mention_of_a_key_is_no_refusal(message):
    fatal, said, _ = failure(error(400, message), asking("Ticket: Invalid API key, insufficient funds"))
    assert not fatal and "rejected the request" in said


@pytest.mark.parametrize(
    ("fields", "seconds"),
    [
        ({"message": "You exceeded your current quota", "details": [{"retryDelay": "38s"}]}, 38),
        ({"message": "Please retry in 36.5s.", "details": [{"retryDelay": "36s"}]}, 36.5),
        ({"message": '{"error": {"details": [{"retryDelay": "7s"}]}}'}, 7),
        ({"message": "Please try again in 1.2s. Visit us"}, 1.2),
        ({"message": "Please try again in 250ms."}, 0.25),
        ({"message": "Please try again in 1m30.5s"}, 90.5),
        ({"message": "Please retry after 6 seconds."}, 6),
        ({"message": "Retry after 2 minutes"}, 120),
        ({"message": "Slow down", "retry_after": 3}, 3),
        ({"message": "Limit 5 a minute. Try again later"}, None),
    ],
)
def test_a_wait_in_the_body(fields, seconds):
    fault = read_fault(429, [{"error": fields}], {}, KEY, {"messages": []})
    assert fault.transient and fault.retry_after == seconds


def forms_sent(refusal, refuses):
    plain, quoted = asking("Hi", {"enum": ["a"]}), asking("Hi", {"enum": ['5"']})

    def reply(body):
        form = body["response_format"]
        return error(400, refusal) if "json_schema" in form and refuses(form["json_schema"]["schema"]) else "{}"

    with ModelServer(reply) as server:
        call(server.url, quoted, plain, quoted)
    return [body["response_format"]["type"].removeprefix("json_") for body in server.requests]


@pytest.mark.parametrize("refusal", ["Invalid schema for response_format 'answer': \" is not supported", "Bad request"])
def test_one_refused_schema_leaves_the_others_strict(refusal):
    assert forms_sent(refusal, lambda schema: '5"' in schema["enum"]) == ["schema", "object", "schema", "object"]


def test_a_server_without_schemas_is_sent_only_one():
    refusal = "'response_format' of type 'json_schema' is not supported with this model"
    assert forms_sent(refusal, lambda _: True) == ["schema", "object", "object", "object"]


def test_an_azure_address_keeps_its_version():
    path = "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    with ModelServer(lambda _: "Hi") as server:
        assert call(server.url.removesuffix("/v1") + path) == ["Hi"]
    assert server.paths == [path] and server.headers[0]["api-key"] == KEY


@pytest.mark.parametrize(
    "reply",
    [
        error(404, "The API deployment for this resource does not exist.", code="DeploymentNotFound"),
        error(404, "Resource not found", code="404"),
        error(400, "API version not supported"),
    ],
)
def test_azure_s_hints(reply):
    fatal, said, _ = failure(reply)
    assert fatal and "/openai/v1" in said and "name of your deployment" in said


def test_which_hosts_are_loopback():
    assert all(map(is_loopback, ["LOCALHOST.", "a.localhost", "127.9.9.9", "127.1", "::1", "0.0.0.0", "::ffff:7f00:1"]))
    assert not any(map(is_loopback, ["localhost.example", "notlocalhost", "127.0.0.1.example", "10.0.0.1"]))


def test_only_other_hosts_go_through_the_proxy(monkeypatch):
    with ModelServer(lambda _: "proxied") as proxy, ModelServer(lambda _: "direct") as server:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url.removesuffix("/v1"))
        assert call(server.url) == call(server.url.replace("127.0.0.1", "localhost")) == ["direct"]
        assert call("http://model.invalid/v1") == ["proxied"]


def read(text, tokens, **usage):
    """Whether the count passes, from a server that gives the same one for a longer prompt."""

    async def probe(_):
        return tokens

    reply = completion("Hi", usage={"prompt_tokens": tokens, **usage})
    return not anyio.run(Counts().show_a_loss, asking(text).messages, reply, probe)


@pytest.mark.parametrize(
    ("sentence", "width"),  # the characters in a token, for a very thrifty tokenizer
    [
        ("今天的会议讨论了明年的预算和人员安排。", 2.1),
        ("本日の会議では来年の予算について話し合いました。", 2.8),
        ("오늘 회의에서는 내년 예산을 논의했습니다. ", 2.8),
        ("การประชุมวันนี้หารือเรื่องงบประมาณของปีหน้า", 4.4),
        ("Сегодня мы обсудили бюджет на следующий год. ", 5.5),
        ("ناقشنا اليوم ميزانية العام المقبل. ", 5.5),
        ("आज की बैठक में अगले साल के बजट पर चर्चा हुई। ", 4),
        ("The 预算 for 2027 был принят. ", 4),
    ],
)
def test_a_cut_prompt_is_noticed_in_any_script(sentence, width):
    text = sentence * (42_000 // len(sentence))
    assert fewest_tokens([text[: int(4096 * width)]], 4096) <= 4096 and read(text, int(len(text) / width))
    assert not any(read(text, context) for context in (4096, 4000, 2050))


@pytest.mark.parametrize(
    ("unit", "tokens"), [("-", 700), (" ", 400), ("a", 700), ("0", 2700), ("中华人民共和国", 6000)]
)
def test_compressible_text_is_no_cut(unit, tokens):
    assert read(unit * (42_000 // len(unit)), tokens)


@pytest.mark.parametrize(
    "usage",
    [
        {"cache_read_input_tokens": 3000, "cache_creation_input_tokens": 3000},
        {"prompt_tokens_details": {"cached_tokens": 6000}},
        {"prompt_cache_hit_tokens": 6000},
    ],
)
def test_cached_tokens_that_are_counted_apart_are_no_cut(usage):
    assert read("many words here " * 2000, 300, **usage)
