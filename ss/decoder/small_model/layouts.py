"""How a question is written out for the embedded model.

SmolLM3's own chat template is of no use here: it starts with the date, so what follows could not be cached.
"""

import re

from ss.decoder.translate import prompt
from ss.decoder.translate.prompt import Tries

START, OVER = "<|im_start|>", "<|im_end|>"
_USER, _MODEL = f"{START}user\n", f"{OVER}\n{START}assistant\n"


class Taught:
    """For the model with its adapter, which reads all but the fixed part. Change this only with a new adapter."""

    def fixed(self, told: str) -> str:
        return f"{START}system\n{told}{OVER}\n"

    def asked(self, question: str, tries: Tries) -> str:
        return f"{START}{question}\n" + "".join(f"{code}{OVER}{prompt.correction(why)}\n" for code, why in tries)


class Shown:
    """For any other model: a chat in which it has already answered the examples."""

    def __init__(self, examples: list[tuple[str, str]]) -> None:
        self._examples = examples

    def fixed(self, told: str) -> str:
        turns = (f"{_USER}{question}{_MODEL}{code}{OVER}\n" for question, code in self._examples)
        return Taught().fixed(told) + "".join(turns) + _USER

    def asked(self, question: str, tries: Tries) -> str:
        again = (f"{code}{OVER}\n{_USER}{prompt.correction(why)}\n{question}{_MODEL}" for code, why in tries)
        return f"{question}{_MODEL}" + "".join(again)


class Commented:
    """For SQL: a file in which each request is a comment, as models have seen them."""

    def __init__(self, examples: list[tuple[str, str]]) -> None:
        self._examples = examples

    def fixed(self, told: str) -> str:
        return f"-- {told}\n\n" + "".join(f"{self.asked(question)}{code}\n\n" for question, code in self._examples)

    def asked(self, question: str) -> str:
        return "".join(f"-- {re.sub(r'^> |(?<=^Table):', '', row)}\n" for row in question.split("\n"))
