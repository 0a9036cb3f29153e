"""A server's count of a prompt's tokens, and the fewest that usual tokenizers would give."""

import re
from typing import Any

# Scripts in which spaces do not mark the tokens, with the characters that the thriftiest tokenizers fit into one.
_WIDTHS = {
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af": 2,  # Chinese characters
    "\u3040-\u30ff\uff66-\uff9f": 3.5,  # kana
    "\uac00-\ud7af": 2.5,  # Korean
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff": 4,  # Thai, Lao, Tibetan, Burmese, Khmer
}
_DENSE = "".join(_WIDTHS)
_REPEAT_WIDTH = 8  # a short phrase over and over may be one token each time
# Past its first letter, a word takes anything but spaces and ASCII signs: `\w` would split it at each vowel mark.
_WORD = r"[^\W\d_][^\s\x00-@\[-`{-\x7f]{0,15}|\d{1,3}"
_CACHE_READS = ("cache_read_input_tokens", "prompt_cache_hit_tokens", "cached_tokens", "cache_n")
_CACHE_WRITES = ("cache_creation_input_tokens", "cache_write_tokens")


def count(usage: Any, key: str) -> int:
    """One of a reply's token counts, or 0."""
    return found if isinstance(usage, dict) and type(found := usage.get(key)) is int and found > 0 else 0


def tokens_read(body: dict[str, Any]) -> int:
    """How much of the prompt a reply's server read, or 0. Some leave the part that they cache out of their count."""
    usage = body.get("usage")
    if not isinstance(usage, dict) or not (counted := count(usage, "prompt_tokens")):
        return 0
    places = (usage, usage.get("prompt_tokens_details"), body.get("timings"))
    cached = (max(count(place, key) for place in places for key in keys) for keys in (_CACHE_READS, _CACHE_WRITES))
    return counted + sum(cached)


def is_context_size(tokens: int) -> bool:
    """Whether a count is where a server that cuts prompts would stop."""
    return tokens > 8 and (tokens + 8) % 1024 <= 16


def fewest_tokens(texts: list[str], read: int) -> int:
    """A floor for these texts' tokens, to compare with the count `read`. It is 0 if that count is plainly enough."""
    if sum(map(len, texts)) <= 2 * read:
        return 0
    slack = 1 if is_context_size(read) else 2  # such a count is evidence itself
    return int(0.9 * sum(_fewest(text, slack) for text in texts))


def _fewest(text: str, slack: int) -> float:
    tokens = 0.0
    if not text.isascii():
        runs = [(rf"([{_DENSE}]{{1,8}}?)\1{{3,}}+", _REPEAT_WIDTH), *((f"[{s}]+", w) for s, w in _WIDTHS.items())]
        for run, width in runs:
            rest, found = re.subn(run, " ", text)
            tokens += (len(text) - len(rest) + found) / (width * slack)
            text = rest
    return tokens + len(re.findall(_WORD, re.sub(r"(\w)\1{7,}+", r"\1", text)))
