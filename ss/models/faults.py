"""Classifies a model server's errors: whether to retry, and what to tell the user."""

import re
import time
from dataclasses import dataclass
from typing import Any

from ss.diagnostics import Fatal, Problem, shorten
from ss.models.replies import too_long

_CODES = {"rate.?limit|too many requests": 429, "api.?key|authenticat|unauthori": 401, "invalid.request": 400}


@dataclass(frozen=True, slots=True)
class Fault:
    """A failed request to a model server."""

    status: int  # 0: no answer came
    reason: str  # the server's words, with the key taken out
    labels: str = ""  # its code, type and param
    retry_after: float | None = None

    def says(self, pattern: str) -> bool:
        """Whether the server's message or labels match this regular expression."""
        return bool(re.search(pattern, f"{self.reason} {self.labels}", re.IGNORECASE))

    @property
    def spent(self) -> bool:
        """Whether the account is out of credit."""
        return self.status == 402 or self.says("insufficient.(quota|credit|balance|funds)|credit balance|billing_")

    @property
    def overlong(self) -> bool:
        """Whether the prompt is too long for the model."""
        words = "context.(length|size|window)|(prompt|input) is too long|request too large|input token count"
        return self.status == 413 or self.says(words)

    @property
    def passing(self) -> bool:
        """Whether the fault is transient, and so worth a retry."""
        return (self.status in (0, 408, 409, 429) or self.status >= 500) and not (self.spent or self.overlong)

    def error(self, model: str, url: str) -> Problem:
        """The error to raise. It is Fatal unless the fault lies in this one request."""
        said = f"{self.reason.rstrip('.')}{f' (status {self.status})' if self.status > 200 else ''}."
        if self.spent:
            return Fatal(f"The account at {url} has no credit left: {said}", "Add credit, or use another model.")
        if self.overlong:
            return too_long(model, said)
        if self.says("content.?(filter|policy|management)|moderation|flagged"):
            return Problem(f"{model} refused to answer: {said}", "Reword the prompt, or skip this item with `try`.")
        if self.status in (401, 403):
            return Fatal(f"{url} refused the key: {said}", "Put a key for this server in config.toml, as api_key.")
        if self.says(r"model.not.found|(unknown|invalid|no such|not a valid) model|model.*(not found|not exist)"):
            hint = f"Check the model's name in config.toml. With Ollama, fetch it first: ollama pull {model}"
            return Fatal(f'{url} has no model "{model}": {said}', hint)
        if self.status == 429:
            wait = f" It asks for a wait of {self.retry_after:,.0f} seconds." if self.retry_after else ""
            return Fatal(f"{url} is over its rate limit: {said}{wait}", "Run it again later, with a lower --jobs.")
        if self.status == 0:
            hint = "Check that the server is running, and base_url in config.toml. If it is slow, raise timeout there."
            return Fatal(f"No answer came from {url}: {said}", hint)
        if self.passing:
            return Fatal(f"{url} keeps failing: {said}", "Run it again later. If the server is yours, read its log.")
        if self.status in (400, 422):
            return Problem(f"{url} rejected the request: {said}", "Check the prompt and the model's settings.")
        hint = "Check base_url in config.toml. It usually ends in /v1."
        return Fatal(f"{url} does not answer like a model server: {said}", hint)


def hide(text: str, key: str) -> str:
    """Mask the API key in a server's text, which may echo it whole or with its middle starred out."""
    if not key:
        return text
    text = re.sub(rf"(?<![A-Za-z]){re.escape(key)}(?![A-Za-z])" if len(key) < 8 else re.escape(key), "[key]", text)
    return re.sub(rf"{re.escape(key[:3])}[\w-]*\*{{3,}}[\w-]*", "[key]", text)


def read_fault(status: int, body: Any, headers: Any, key: str) -> Fault:
    """Build a Fault from an error response. `body` is the reply as JSON, or None if it is not JSON."""
    body = body[0] if isinstance(body, list) and body else body
    error = (body.get("error") or body.get("detail") or body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    message = fields.get("message") or ("its reply is not JSON" if body is None else "its reply holds no answer")
    reason = "".join(filter(str.isprintable, " ".join(hide(str(message), key).split())))
    labels = " ".join(str(fields.get(name) or "") for name in ("code", "type", "param"))
    if status == 200 and (body is not None or "html" not in headers.get("content-type", "")):
        # A gateway sent its status before it knew. What it does not name counts as an outage.
        named = (code for words, code in _CODES.items() if re.search(words, f"{reason} {labels}", re.IGNORECASE))
        code = str(fields.get("code"))
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else next(named, 502)
    return Fault(status, shorten(reason, 500), labels, _retry_after(headers))


def _retry_after(headers: Any) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date and date[0] < 10_000 else None
