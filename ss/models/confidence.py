"""How likely the model thought its choice, from the odds of the tokens that spell it."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from ss.lang.diagnostics import Fatal
from ss.models.base import Reply, Token

ASKING_FOR_ODDS = {"logprobs": True, "top_logprobs": 5}  # some servers allow no more
_ENDING = re.compile(r"(?:\s|<[^<>]*>|\[\S*?[][])*+")  # what may follow an answer: tokens such as <|im_end|>
_FIELD = '"answer"'
_FIRST_FIELD = re.compile(r'\{\s*"answer"')  # prose before the JSON may have that word too
_LAST_FIELD = re.compile(r'"answer"[^"}]*(?:"(?:[^"\\]|\\.)*"[^"}]*)?}(?:\s*```)?')


class NoOdds(Fatal):
    """The model answers, but cannot say how sure it is."""


def no_odds(name: str, for_what: str = "") -> NoOdds:
    hint = "Use the embedded model or a server that gives `logprobs`, or leave out `with confidence=true`."
    return NoOdds(f"{name} gives no token odds (logprobs){for_what}, so there is no confidence to report.", hint)


def tokens_of(choice: dict[str, Any]) -> tuple[Token, ...]:
    """The tokens in a chat completion's choice, or none if they are missing or malformed."""

    def odds(each: Any) -> float:
        return math.exp(min(float(each["logprob"]), 0))

    try:
        return tuple(
            Token(each["token"], odds(each), tuple((o["token"], odds(o)) for o in each.get("top_logprobs") or ()))
            for each in choice["logprobs"]["content"]
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        return ()


def confidence_in(name: str, reply: Reply, chosen: Sequence[str], others: Sequence[str]) -> float:
    """The probability of the answer. `chosen` are its spellings, and `others` those of the other choices."""
    if (found := reply.confidence) is None and (found := _from_tokens(reply, chosen, others)) is None:
        raise no_odds(name, " for its answer" if reply.tokens else "")
    return round(found, 6)


def _from_tokens(reply: Reply, chosen: Sequence[str], others: Sequence[str]) -> float | None:
    """Multiply the odds of the tokens at which the choices differ, leaving out odds that went to no choice."""
    ours, theirs = _spelled(chosen), _spelled(others)
    texts = [token.text.lower() for token in reply.tokens]
    if (start := _start("".join(texts), reply.text.lower(), ours)) is None:
        return None
    odds, before = 1.0, ""
    for token, text in zip(reply.tokens, texts, strict=True):
        said = before[start:]
        if len(before) + len(text) > start:
            if not any(each.startswith(said) for each in theirs):
                break
            lead = text[: max(start - len(before), 0)]  # the part of this token that comes before the answer
            same, stray = token.odds, 0.0
            for other, chance in (each for each in token.others if each[0] != token.text):
                would = said + other.lower().removeprefix(lead)
                would = would if said else would.lstrip(' "')
                is_ours, is_theirs = (any(_leads_to(would, each) for each in side) for side in (ours, theirs))
                if is_ours and not is_theirs:
                    same += chance
                elif not is_theirs:
                    stray += chance
            odds *= min(same / max(1 - stray, same, 1e-12), 1)
        before += text
    return odds


def _spelled(options: Sequence[str]) -> set[str]:
    return {json.dumps(each, ensure_ascii=escaped)[1:-1].lower() for each in options for escaped in (False, True)}


def _leads_to(start: str, option: str) -> bool:
    ends_there = start.startswith(option) and start[len(option) : len(option) + 1] in '"},.\n'
    return bool(start) and (option.startswith(start) or ends_there)


def _start(text: str, answer: str, spellings: set[str]) -> int | None:
    """Where the choice begins in the text of all the tokens.

    Reasoning may come first, with nothing to mark its end, and may hold drafts. So the answer is found from the end.
    """
    after = text.rfind(answer)
    if after < 0 or not _ENDING.fullmatch(text, after + len(answer)):  # the tokens may spell it in another way
        last = _LAST_FIELD.match(text, after := max(text.rfind(_FIELD), 0))
        if not (last and _FIELD in answer and _ENDING.fullmatch(text, last.end())):
            return None
    after = first.start() if (first := _FIRST_FIELD.search(text, after)) else after
    after = found + len(_FIELD) if (found := text.find(_FIELD, after)) >= 0 else after
    if places := [at for each in spellings if (at := text.find(each, after)) >= 0]:
        return min(places)
    # A server may show a space as a sign, or the bytes of a letter in pieces. The answer still starts after the quote.
    respelled = not all(each.isascii() and " " not in each for each in spellings)
    return text.find('"', after) + 1 if respelled and found >= 0 and '"' in text[after:] else None
