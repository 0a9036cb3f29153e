"""Chooses a model for `init` from those that the user's Ollama has."""

import re
from urllib.parse import urlsplit

from ss.host.loopback import is_loopback

_UNSUITED = re.compile(r"embed|minilm|bge-|paraphrase-|[:-]cloud$")  # these cannot chat, or do not run on that computer


def chat_address(url: str) -> str:
    """Ollama's own pages give its address without the /v1 under which it takes chats."""
    return re.sub(r"^(https?://[^/?#]+)(/api)?/?$", r"\1/v1", url)


def choose_model(url: str, usual: str) -> str:
    """The usual model if Ollama has it, else its newest, else the usual one with a word on how to get it."""
    if (names := _models(url)) is None:
        print(f"Ollama does not answer at {url}. Open its app or run `ollama serve`, then: ollama pull {usual}")
    elif not names:
        print(f"Ollama has no chat model on its computer yet. To get one: ollama pull {usual}")
    elif usual not in names:
        print(f"Ollama has {', '.join(names)}. Unless you choose another, Strusky uses {names[0]}.")
        return names[0]
    return usual


def _models(url: str) -> list[str] | None:
    import httpx2

    try:
        with httpx2.Client(trust_env=not is_loopback(urlsplit(url).hostname or ""), timeout=5) as client:
            listed = client.get(f"{url.rstrip('/')}/models").json()["data"] or ()  # the newest comes first
        names = [each["id"].removesuffix(":latest") for each in listed]
    except (
        httpx2.HTTPError,
        httpx2.InvalidURL,
        ImportError,
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ):
        return None
    return [name for name in names if name.isprintable() and not _UNSUITED.search(name.lower())]
