"""What a server's model is shown: the instructions, the whole program, and the line with its tables."""

from typing import NamedTuple

from ss.decoder import schemas
from ss.decoder.line import LooseLine
from ss.decoder.translate import prompt
from ss.lang.effects import Signature
from ss.lang.masking import mask
from ss.prompts import read_prompt

_NEAR = 60  # statements on each side of a line, which are shown with it
_WIDEST = 500  # characters of each


class Asked(NamedTuple):
    system: str
    question: str


class Prompts:
    def __init__(self, tools: list[Signature]) -> None:
        about, cases = prompt.triggers()
        triggers = (f"{line}\n{code}" for line, code in cases if code.startswith("trigger") and "\n" not in code)
        shown = [read_prompt("decoder-examples.txt"), about, *triggers, read_prompt("decoder-server.txt")]
        self._fixed = "\n\n".join([prompt.instructions(tools, whole=True), *shown])

    def asked(self, line: LooseLine) -> Asked:
        start = max(line.place // _NEAR - 1, 0) * _NEAR  # in steps, so that neighbours share a server's cache
        program = "\n".join(mask(each)[:_WIDEST] for each in line.program[start : start + 3 * _NEAR])
        tables = (f"Table: {schemas.described(line, name, private=True)}" for name in schemas.tables_meant(line))
        question = "\n".join([*tables, prompt.question(line, prompt.ROOMY)])
        return Asked(f"{self._fixed}\n\nThe line is from this script:\n{program}", question)
