"""Gets code from the embedded model, as a text to continue, with the odds of each token and of its alternatives."""

import math
import re
from typing import NamedTuple

from ss.decoder.line import LooseLine
from ss.decoder.small_model import tables
from ss.decoder.small_model.drafts import Draft, Fork
from ss.decoder.small_model.layouts import OVER, Commented, Shown, Taught
from ss.decoder.small_model.tools import new_tools
from ss.decoder.taught import taught_prompt
from ss.decoder.translate import prompt
from ss.decoder.translate.prompt import Tries
from ss.models.embedded.model import EmbeddedModel

# Inside these texts another token only changes the wording, so it neither lowers the odds nor starts a fork.
_IN_WORDING = re.compile(r'\b(infer|unclear|no_tool)\("[^"]*$')
_PREPARING = "Preparing the model for {}. This is done once, and can take some minutes on a slow computer."


class _Prompt(NamedTuple):
    fixed: str
    stops: list[str]
    subject: str
    adapted: bool = False


class EmbeddedWriter:
    def __init__(self, model: EmbeddedModel, told: str) -> None:
        self._model = model
        self._layout = Taught() if model.has_adapter else Shown(prompt.examples())
        self._python = _Prompt(
            self._layout.fixed(taught_prompt() if model.has_adapter else told), [OVER], "plain English", True
        )
        self._drafts: dict[tuple[str, str, str], Draft] = {}

    async def python(self, line: LooseLine, tries: Tries, start: str) -> Draft:
        question = prompt.question(line, prompt.TIGHT, new_tools(line) if self._model.has_adapter else ())
        most = 30 + len(question.rpartition("\n")[2]) // 2
        return await self._write(self._python, self._layout.asked(question, tries), start, most)

    async def sql(self, line: LooseLine, start: str) -> Draft:
        """The adapter knows no SQL, so the model reads this prompt without it."""
        told, shown = prompt.tables()
        layout = Commented(shown)
        how = _Prompt(layout.fixed(told), ["\n\n", "--"], "tables")  # a comment would be the model's own next line
        asked = layout.asked(tables.question(line))
        return await self._write(how, asked, start, 60 + len(line.source))

    async def trigger(self, line: LooseLine, tries: Tries) -> Draft:
        """Nor does it know triggers."""
        told, shown = prompt.triggers()
        layout = Shown(shown)
        asked = layout.asked(f"> {' '.join(line.source.splitlines())}", tries)
        return await self._write(_Prompt(layout.fixed(told), [OVER], "triggers"), asked, "", 30 + len(line.source) // 2)

    async def _write(self, how: _Prompt, asked: str, start: str, most: int) -> Draft:
        if (key := (how.subject, asked, start)) not in self._drafts:
            notice = _PREPARING.format(how.subject)
            written = await self._model.go_on(how.fixed, [asked, start], how.stops, most, notice, how.adapted)
            # An unfinished reading is of no use.
            self._drafts[key] = _draft(start, *written) if written else Draft("...", 0)
        return self._drafts[key]


def _draft(start: str, text: str, steps: list[list[tuple[str, float]]]) -> Draft:
    forks, so_far, odds = [], start, 1.0
    for (chosen, best), *others in steps:
        if not _IN_WORDING.search(so_far):
            if (start + text).startswith(so_far):  # not after a token that is half a character
                for token, chance in others:
                    forks.append(Fork(odds * math.exp(chance), so_far + token, not token or "\n\n" in token))
            odds *= math.exp(best)
        so_far += chosen
    return Draft(start + text, odds, tuple(sorted(forks, reverse=True)))
