"""The text that goes to models. It lives in prompts/, which the wheel carries as ss/shipped/prompts."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent


def read_prompt(name: str) -> str:
    return (SHIPPED / "prompts" / name).read_text(encoding="utf-8").strip()


DECODER_PROMPT = read_prompt("decoder.txt")
