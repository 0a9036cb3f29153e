"""Gets code from the embedded model, as a text to continue, with the odds of each token and of its alternatives."""

import math
import re

from ss.decoder.drafts import Draft, Fork, Tries
from ss.decoder.small_model.layouts import OVER, Shown, Taught
from ss.decoder.taught import taught_prompt
from ss.decoder.translate import prompt
from ss.models.embedded.model import EmbeddedModel

# Inside these texts another token only changes the wording, so it neither lowers the odds nor starts a fork.
_IN_WORDING = re.compile(r'\b(infer|unclear|no_tool)\("[^"]*$')
_ONCE = "Preparing the model for triggers, once."
_PREPARING = "Preparing the model for plain English. This is done once, and can take some minutes on a slow computer."


class EmbeddedWriter:
    jobs = 1
    tries = 2

    def __init__(self, model: EmbeddedModel, told: str) -> None:
        self._model = model
        self._layout = Taught() if model.has_adapter else Shown(prompt.examples())
        self.room = prompt.ADAPTED if model.has_adapter else prompt.TIGHT
        self._fixed = self._layout.fixed(taught_prompt() if model.has_adapter else told)

    async def as_trigger(self, source: str, tries: Tries) -> Draft | None:
        """The adapter knows no triggers, so this has a short prompt of its own."""
        told, shown = prompt.triggers()
        layout, most = Shown(shown), 30 + len(source) // 2
        asked = layout.asked(f"> {' '.join(source.splitlines())}", tries)
        if not (written := await self._model.go_on(layout.fixed(told), [asked], OVER, most, _ONCE, adapted=False)):
            return None
        return Draft(written[0].strip(), math.exp(sum(step[0][1] for step in written[1])))

    async def write(self, question: str, tries: Tries, start: str) -> Draft:
        asked = self._layout.asked(question, tries)
        most = 30 + len(question.rpartition("\n")[2]) // 2
        written = await self._model.go_on(self._fixed, [asked, start], OVER, most, _PREPARING)
        if written is None:  # it reached the token limit, and an unfinished reading is of no use
            return Draft("...", 0)
        text, steps = written
        forks, so_far, odds = [], start, 1.0
        for (chosen, best), *others in steps:
            if not _IN_WORDING.search(so_far):
                if (start + text).startswith(so_far):  # not after a token that is half a character
                    forks += [Fork(odds * math.exp(chance), so_far + token, not token) for token, chance in others]
                odds *= math.exp(best)
            so_far += chosen
        return Draft(start + text, odds, tuple(sorted(forks, reverse=True)))
