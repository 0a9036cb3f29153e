"""Classifies a model server's errors: whether to retry, and what to tell the user."""

import json
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ss.lang.diagnostics import Fatal, Problem, shorten
from ss.lang.hints import run_again
from ss.models.remote.waits import asked_wait
from ss.models.replies import REFUSED_HINT, one_line, too_long

if TYPE_CHECKING:
    import httpx2

_KEY = r"(?:api[ -]?(?:key|token)|(?:access|auth\w*|bearer|security|subscription) (?:key|token)|credentials?)"
_BAD = "invalid|incorrect|wrong|bad|missing|malformed|expired|revoked|disabled|deactivated|suspended|blocked|unknown"
# Each kind of fault: the words of a message that mean it, and the codes that do. The first kind that fits counts.
_KINDS = {
    "credit": (
        r"insufficient.(\w+ )?(quota|credit|balance|funds)|credit balance|billing_|out of credits|余额不足"
        r"|(no|enough|any|more) credits|(spend(ing)?|billing|api usage) (hard )?limit|budget (has been )?exceeded",
        "insufficient.?(user.)?(quota|credit|balance|funds)|billing_|budget_exceeded|arrearage|perday",
    ),
    "key": (
        rf"\b({_BAD}|no|valid) (x-)?{_KEY}|{_KEY}( \S+){{0,4}}? ({_BAD}|not (valid|found|provided)|required|leaked)\b"
        r"|(authentication|authori[sz]ation|login) ?(error|fail|required)|unauthenticated|^unauthori[sz]ed"
        rf"|({_BAD}) (authentication|authori[sz]ation)|^({_BAD}) (key|token)( provided)?($|[.!])"
        r"|^(the |your )?(key|token) (is |has )?(been )?(invalid|expired|revoked|not valid)|无效的令牌|令牌已过期",
        r"(invalid|missing|expired|incorrect|wrong).?(api.?key|credential)|api.?key.?(invalid|expired|not|service)"
        r"|authenticat|unauthori|\bauth_error|(token|key)_expired|expired_?(token|key)|account_deactivated",
    ),
    "privacy": ("data policy|guardrail restrictions|settings/privacy|no allowed providers", "data.?policy"),
    "chat": (
        "v1/responses|responses (api|endpoint)|not a chat model|not support chat|not supported in (the )?/?v1/chat"
        "|chatcompletion operation does not work",
        "unsupported.api.for.model",
    ),
    "memory": ("requires more system memory", "insufficient.memory"),
    "overlong": (
        "context.(length|size|window)|(prompt|input) is too long|request too large|input token count",
        "context.(length|size|window)",
    ),
    "filtered": (
        "content.?(filter|policy|management)|moderation|flagged|prohibited.content|inappropriate content"
        "|content exists risk|safety (filter|system|setting|reason)|usage polic",
        "content.?(filter|policy)|moderation|responsibleai|prohibited|data.?inspection|blockreason",
    ),
    "deployment": ("deployment.{0,80}(not found|not exist)", "deployment.?not.?found"),
    "model": (
        "model.not.found|(unknown|invalid|no such|not a valid) model|model.*(not found|not exist)"
        "|no endpoints (found|available)",
        "model.not.found",
    ),
}
# The kinds that rule out one model on a server that works: what to say of it, and the fix.
_RULED_OUT = {
    "privacy": (
        "is ruled out by your account's privacy settings",
        "Choose another model in config.toml, or allow this one in your account's settings on that service.",
    ),
    "chat": (
        "does not take chat requests",
        "Choose another model in config.toml. Strusky needs one that works with Chat Completions.",
    ),
    "memory": ("does not fit in memory", "Close other programs, or choose a smaller model in config.toml."),
}
_KIND_OF_STATUS = {401: "key", 402: "credit", 413: "overlong"}
# These say the same of a limit by the minute, so they mean an empty quota only where nothing else speaks of a rate.
_QUOTA = r"(exceeded|exhausted|out of|used up)( \w+){0,3} quota|quota.((is|has been) )?(exceeded|exhausted)"
_RATE = "rate.?limit|too many requests|resource.exhausted"
_STATUS_OF_WORDS = {_RATE: 429, "invalid.(request|argument)": 400}
_LABELS = re.compile(r'"(?:code|type|status|reason|quotaId)": "([^"]*)"|"(blockReason)"')
_MOST_READ = 20_000  # characters of an error
_AZURE_HINT = (
    'For Azure, base_url is "https://RESOURCE.openai.azure.com/openai/v1", and model is the name of your deployment.'
)


@dataclass(frozen=True, slots=True)
class Fault:
    """A failed request to a model server."""

    status: int  # 0: no answer came
    reason: str  # the server's words, with the key taken out
    labels: str = ""  # its codes, and the parameter that it blames
    retry_after: float | None = None
    kind: str = ""  # one of _KINDS, none of which a retry mends

    def says(self, pattern: str) -> bool:
        """Whether the server's message or labels match this regular expression."""
        return bool(re.search(pattern, f"{self.reason} {self.labels}", re.IGNORECASE))

    @property
    def transient(self) -> bool:
        """Whether the fault may go away, and so is worth a retry."""
        return (self.status in (0, 408, 409, 429) or self.status >= 500) and not self.kind

    @property
    def busy(self) -> bool:
        """Whether the server may just have too much to do."""
        return self.status in (429, 503, 529)

    def error(self, model: str, url: str) -> Problem:
        """The error to raise. It is Fatal unless the fault lies in this one request."""
        said = f"{self.reason.rstrip('.')}{f' (status {self.status})' if self.status > 200 else ''}."
        if self.kind == "credit":
            hint = "Add credit, wait for the quota to start again, or use another model."
            return Fatal(f"The account at {url} has no credit left: {said}", hint)
        if self.kind == "overlong":
            return too_long(model, said)
        if self.kind == "filtered":
            return Problem(f"{model} refused to answer: {said}", REFUSED_HINT)
        if self.kind in _RULED_OUT:
            trouble, hint = _RULED_OUT[self.kind]
            return Fatal(f'The model "{model}" at {url} {trouble}: {said}', hint)
        if self.kind == "key" or self.status == 403:
            return Fatal(f"{url} refused the key: {said}", "Put a key for this server in config.toml, as api_key.")
        if self.kind == "deployment":
            return Fatal(f'{url} has no deployment "{model}": {said}', f"Check config.toml. {_AZURE_HINT}")
        if self.kind == "model":
            more = _AZURE_HINT if is_azure(url) else f"With Ollama, fetch it first: ollama pull {model}"
            return Fatal(f'{url} has no model "{model}": {said}', f"Check the model's name in config.toml. {more}")
        wait = f" It asks for a wait of {self.retry_after:,.0f} seconds." if self.retry_after else ""
        if self.status == 429:
            return Fatal(f"{url} is over its rate limit: {said}{wait}", run_again(" later, with a lower --jobs."))
        if self.status == 0:
            hint = "Check that the server is running, and base_url in config.toml. If it is slow, raise timeout there."
            hint += "\nTo start Ollama, open its app or run: ollama serve" if ":11434" in url else ""
            return Fatal(f"No answer came from {url}: {said}", hint)
        if self.transient:
            hint = run_again(" later. If the server is yours, read its log.")
            return Fatal(f"{url} keeps failing: {said}{wait}", hint)
        wrong_version = self.says("api.version")
        if self.status in (400, 422) and not wrong_version:
            return Problem(f"{url} rejected the request: {said}", "Check the prompt and the model's settings.")
        azure = wrong_version or is_azure(url) or self.says("^resource not found")
        hint = f"Check base_url in config.toml. {_AZURE_HINT if azure else 'It usually ends in /v1.'}"
        return Fatal(f"{url} does not answer like a model server: {said}", hint)


def is_azure(url: str) -> bool:
    parts = urlsplit(url)
    hosted = (parts.hostname or "").endswith((".azure.com", ".azure.us", ".azure.cn"))
    return hosted or "/openai/deployments/" in parts.path or "api-version=" in parts.query


def hide(text: str, key: str) -> str:
    """Mask the API key in a server's text, which may echo it whole or with its middle starred out."""
    if not key:
        return text
    text = re.sub(rf"(?<![A-Za-z]){re.escape(key)}(?![A-Za-z])" if len(key) < 8 else re.escape(key), "[key]", text)
    return re.sub(rf"{re.escape(key[:2])}[\w-]{{0,200}}(\*{{3,}}[\w-]*|\.{{3}}{re.escape(key[-4:])})", "[key]", text)


def read_response(response: "httpx2.Response", key: str, sent: dict[str, Any]) -> dict[str, Any] | Fault:
    """The completion in the response to `sent`, with at least one choice, or the fault that it reports."""
    try:
        data = json.loads(response.content)
    except (ValueError, RecursionError):
        data = response.text if response.status_code != 200 and response.text[:1] not in "<" else None
    match data:
        case {"choices": [dict() as choice, *_]} if response.status_code == 200 and not data.get("error"):
            if choice.get("error"):  # a gateway passes on its provider's fault
                fault = read_fault(200, choice, response.headers, key, sent)
                if fault.kind in ("key", "credit"):
                    return fault
            return dict(data)
    return read_fault(response.status_code, data, response.headers, key, sent)


def read_fault(status: int, body: Any, headers: Any, key: str, sent: dict[str, Any]) -> Fault:
    """Build a Fault from the error response to `sent`. `body` is the reply as JSON, or None if it is not JSON."""
    fields = _innermost(body)
    message = next(filter(None, map(fields.get, ("message", "msg", "status_msg", "blockReason"))), None)
    message = message or ("its reply is not JSON" if body is None else "its reply holds no answer")
    reason = one_line(hide(str(message), key)[:_MOST_READ])
    whole = json.dumps(body)[:_MOST_READ]
    codes = " ".join(map("".join, _LABELS.findall(whole)))
    gateway = status == 200 and (body is not None or "html" not in headers.get("content-type", ""))
    if gateway:  # it sent 200 before its provider failed, so the real status is in the body
        named = (code for words, code in _STATUS_OF_WORDS.items() if re.search(f"(?i){words}", f"{reason} {codes}"))
        code = str(fields.get("code") or fields.get("status"))
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else next(named, 200)
    kind = _KIND_OF_STATUS.get(status) or _kind(status, reason.lower(), codes.lower(), sent)
    if gateway and status == 200 and not kind:
        status = 502
    labels = hide(f"{codes} {fields.get('param') or ''}", key)
    return Fault(status, shorten(reason, 500), labels, asked_wait(headers, whole), kind)


def _innermost(body: Any) -> dict[str, Any]:
    """The object that holds the message, under whatever lists and wrappers this server uses."""
    while True:
        if isinstance(body, list) and body:
            body = body[0]
        elif not isinstance(body, dict):
            return {"message": body}
        else:
            wrappers = ("error", "errors", "detail", "base_resp", "promptFeedback")
            inner = next(filter(None, map(body.get, wrappers)), None)
            if not inner or (body.get("message") and not isinstance(inner, dict)):
                return body
            body = inner


def _kind(status: int, reason: str, codes: str, sent: dict[str, Any]) -> str:
    texts = [*(each["content"] for each in sent["messages"]), str(sent.get("response_format"))]
    ours = one_line(" ".join(texts)).lower()

    def means(words: str) -> bool:
        """Whether the server says so itself, and is not quoting the request."""
        return any(found.start() == 0 or found[0] not in ours for found in re.finditer(words, reason))

    about_schema = status in (400, 422) and re.search("schema|response.format", reason)
    for kind, (words, labels) in _KINDS.items():
        if status == 429 and kind not in ("credit", "overlong"):
            continue
        if re.search(labels, codes) or (means(words) and not (kind == "key" and about_schema)):
            return kind
    return "credit" if status != 429 and means(_QUOTA) and not means(_RATE) else ""
