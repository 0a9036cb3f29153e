"""Validates a chat completion, which no client library does. Only a whole answer passes."""

import re
from collections.abc import Callable
from typing import Any

from ss.lang.diagnostics import Problem, shorten
from ss.lang.hints import run_again
from ss.models.base import ChatRequest, Reply, Unusable
from ss.models.confidence import tokens_of
from ss.models.reasoning import without_reasoning
from ss.models.tokens import count

SPLIT_HINT = "Split the text with %chunks and ask about each piece, or use a model with a larger context."
_MORE_HINT = "Raise max_tokens (`with max_tokens=4000` on the infer, or in config.toml), or ask for a shorter answer."
REFUSED_HINT = "Reword the prompt, or skip this item with `try`."

# A finish_reason, by its letters alone. Any other is an error, and the patterns only choose its words.
_NORMAL_ENDINGS = (
    *("stop", "stopsequence", "stopword", "endturn", "endofturn", "endoftext"),
    *("eos", "eostoken", "eot", "complete", "completed", "finish", "finished", "normal"),
)
_FILTERED = "filter|safety|prohibited|blocklist|recitation|spii|guardrail|sensitive|refus|moderat"
_OUT_OF_ROOM = "length|max.?(output.?)?tokens|token.?limit|context"


def one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def too_long(name: str, detail: str) -> Problem:
    return Problem(f"The prompt is too long for {name}: {detail.rstrip('.')}.", SPLIT_HINT)


def cut_short(name: str, request: ChatRequest, read: int, cost: Reply) -> Unusable:
    title = f"{name} did not see the whole prompt: the server read {read:,} tokens and dropped the rest."
    larger = (
        "Give the model a larger context. In Ollama's app, raise Context length under Settings; "
        "or set the variable OLLAMA_CONTEXT_LENGTH, to 16384 say, and restart Ollama."
    )
    if request.messages[0]["role"] == "system":  # the decoder's prompt, which the user cannot split
        return Unusable(title, f"{larger}\n`context` in config.toml must be no more than the server's.", cost)
    return Unusable(title, f"{larger}\nOr split the text with %chunks and ask about each piece.", cost)


def answered_in_reasoning(body: dict[str, Any]) -> bool:
    """Whether a reply ended normally with no answer, and has JSON where its reasoning belongs."""
    choice = body["choices"][0]
    if not isinstance(message := choice.get("message"), dict) or _text(message.get("content")).strip():
        return False
    return "{" in _reasoning(message) and not _bad_ending("", choice, message.get("refusal"), str)


def read_reply(name: str, request: ChatRequest, body: dict[str, Any], hide: Callable[[str], str] = str) -> Reply:
    """Extract the answer and its token counts, or raise Unusable.

    `body` has at least one choice. `hide` takes the key out of the server's words before an error quotes them.
    """
    choice = body["choices"][0]
    message = choice["message"] if isinstance(choice.get("message"), dict) else {}
    usage = body.get("usage")
    cost = Reply("", count(usage, "prompt_tokens"), count(usage, "completion_tokens"))
    if trouble := _bad_ending(name, choice, message.get("refusal"), hide):
        raise Unusable(*trouble, cost)
    content = _text(message.get("content"))
    if not (text := without_reasoning(content, request).strip()):
        if content.strip() or _reasoning(message):
            raise Unusable(f"{name} spent its max_tokens on thinking and gave no answer.", _MORE_HINT, cost)
        raise Unusable(f"{name} gave an empty answer.", "Reword the prompt, or raise max_tokens.", cost)
    return Reply(text, cost.prompt_tokens, cost.completion_tokens, tokens_of(choice) if request.wants_odds else ())


def _bad_ending(name: str, choice: dict[str, Any], refusal: Any, hide: Callable[[str], str]) -> tuple[str, str] | None:
    """The title and hint for an answer, unless the server says that it ended normally."""

    def quoted(words: Any) -> str:
        return shorten(one_line(_text(hide(str(words)))), 300)

    if refusal:
        return f"{name} refused to answer: {quoted(refusal)}", REFUSED_HINT
    finish = quoted(choice.get("finish_reason") or "")
    # A gateway may call an ending "stop", and give its provider's own word beside it.
    for ending in (finish, quoted(choice.get("native_finish_reason") or "")):
        if re.search(_FILTERED, ending.lower()):
            return f"{name} refused to answer: the server's content filter stopped it ({ending}).", REFUSED_HINT
        if re.search(_OUT_OF_ROOM, ending.lower()):
            title = f"The answer from {name} was cut off: it reached max_tokens, or the end of the model's context."
            return title, _MORE_HINT
    if error := choice.get("error"):
        reason = error.get("message", error) if isinstance(error, dict) else error
        return f"The server broke off the answer from {name}: {quoted(reason)}", run_again()
    if not finish:
        title = f"The answer from {name} may be cut off: the server did not say how it ended (no finish_reason)."
        return title, run_again(". If it keeps happening, update the server or use another.")
    if re.sub("[^a-z]", "", finish.lower()) not in _NORMAL_ENDINGS:
        title = f'The server broke off the answer from {name}: it ended with "{finish}".'
        return title, run_again(", or skip this item with `try`.")
    return None


def _reasoning(message: dict[str, Any]) -> str:
    return str(message.get("reasoning") or message.get("reasoning_content") or "")


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = (part for part in content if isinstance(part, dict) and part.get("type") in ("text", "output_text"))
        content = "".join(_text(part.get("text")) for part in parts)
    # JSON can spell half of a character, which no file can hold.
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""
