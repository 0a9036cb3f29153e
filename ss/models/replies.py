"""Validates a chat completion, which no client library does. Only a whole answer to the whole prompt passes."""

import re
from typing import Any

from ss.diagnostics import Problem, shorten
from ss.models.base import ChatRequest, Reply, Unusable
from ss.values import from_json, unfenced

SPLIT_HINT = "Split the text with %chunks and ask about each piece, or use a model with a larger context."
_MORE_HINT = "Raise max_tokens (`with max_tokens=4000` on the infer, or in config.toml), or ask for a shorter answer."


def too_long(name: str, detail: str) -> Problem:
    return Problem(f"The prompt is too long for {name}: {detail.rstrip('.')}.", SPLIT_HINT)


def read_reply(name: str, request: ChatRequest, body: dict[str, Any]) -> Reply:
    """Extract the answer and its token counts, or raise Unusable. `body` has at least one choice, with a message."""
    choice = body["choices"][0]
    message, finish = choice["message"], choice.get("finish_reason")
    usage = body.get("usage")
    cost = Reply("", _count(usage, "prompt_tokens"), _count(usage, "completion_tokens"))
    if message.get("refusal") or finish == "content_filter":
        reason = shorten(str(message.get("refusal") or "the server's content filter stopped it"), 300)
        raise Unusable(f"{name} refused to answer: {reason}", "Reword the prompt, or skip this item with `try`.", cost)
    if finish == "length":
        title = f"The answer from {name} was cut off: it reached max_tokens, or the end of the model's context."
        raise Unusable(title, _MORE_HINT, cost)
    if finish in ("error", "abort"):
        raise Unusable(f"The server broke off the answer from {name}.", "Run it again.", cost)
    content = _text(message.get("content"))
    if not (text := _without_reasoning(content).strip()):
        if content.strip() or message.get("reasoning") or message.get("reasoning_content"):
            raise Unusable(f"{name} spent its max_tokens on thinking and gave no answer.", _MORE_HINT, cost)
        raise Unusable(f"{name} gave an empty answer.", "Reword the prompt, or raise max_tokens.", cost)
    # Some servers leave the part of a prompt that they had cached out of the count.
    seen = cost.prompt_tokens + _count(usage, "cache_read_input_tokens")
    if cost.prompt_tokens and seen < (least := _fewest_tokens(request, seen)):
        title = f"{name} did not see the whole prompt: the server read {seen:,} tokens of at least {least:,}."
        raise Unusable(title, f"{SPLIT_HINT}\nFor Ollama, set OLLAMA_CONTEXT_LENGTH higher and restart it.", cost)
    return Reply(text, cost.prompt_tokens, cost.completion_tokens)


def _count(usage: Any, key: str) -> int:
    return count if isinstance(usage, dict) and type(count := usage.get(key)) is int and count > 0 else 0


def _fewest_tokens(request: ChatRequest, seen: int) -> int:
    """A lower bound on the prompt's tokens: one for each word or number. It is 0 where it cannot matter."""
    size = sum(len(message["content"]) for message in request.messages)
    if seen < 200 or size <= 2 * seen:  # no context is that small, so such a count says nothing about a cut
        return 0
    pieces = r"[^\W\d_]{1,16}|\d{1,3}"
    return int(0.9 * sum(len(re.findall(pieces, message["content"])) for message in request.messages))


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = (part for part in content if isinstance(part, dict) and part.get("type") in ("text", "output_text"))
        content = "".join(_text(part.get("text")) for part in parts)
    # JSON can spell half of a character, which no file can hold.
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _without_reasoning(text: str) -> str:
    before, closed, after = text.partition("</think>")
    if before.lstrip().startswith("<think>"):
        return after
    if not closed or "<think>" in before:
        return text
    # The chat template may have opened the tag. Or the answer mentions it: in JSON, in quotes, or mid-sentence.
    try:
        from_json(unfenced(text))
    except ValueError:
        mentioned = before.endswith(("`", '"', "'", " ")) and not after.startswith(("\n", "{", "["))
        return text if mentioned else after
    return text
