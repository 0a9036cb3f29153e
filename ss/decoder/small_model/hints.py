"""The checks on one of the embedded model's drafts of Python: the proofs, and then the hints."""

from contextlib import suppress
from itertools import chain

from ss.decoder import refusals
from ss.decoder.line import LooseLine
from ss.decoder.proofs.fitting import check_fit
from ss.decoder.proofs.uses import Uses
from ss.decoder.proofs.versions import failures
from ss.decoder.reader import prove
from ss.decoder.refusals import Objection, Reading, Slip
from ss.decoder.small_model.actions import repeats
from ss.decoder.small_model.inventions import unasked_actions, unasked_details, unheld_names, unheld_values
from ss.decoder.small_model.omissions import lost_words, negates, slips
from ss.decoder.small_model.triggers import misread, says_more
from ss.lang import opcodes as op
from ss.lang.diagnostics import Problem


def check_draft(line: LooseLine, reading: Reading) -> None:
    """Raises Objection or Unclear."""
    if isinstance(trigger := reading[-1], op.Trigger):
        prove(line, reading)
        for reason in misread(line, trigger):
            raise Objection(reason)
        if says_more(line, reading):
            raise refusals.trigger_and_action(reading)
        return
    uses = Uses(reading, line.scope)
    with suppress(Problem):  # a call that does not fit its tool is for the next check to report
        for reason in slips(line, uses):
            raise Slip(reason)
    check_fit(line, reading)
    if negates(line, uses):
        raise refusals.forbidding()
    proofs = (reason for _, reason in failures(line, reading))
    invented = chain(unheld_names(line, uses), unheld_values(line, uses), repeats(line, uses))
    for reason in chain(
        invented, proofs, unasked_actions(line, uses), unasked_details(line, uses), lost_words(line, uses)
    ):
        raise Objection(reason)
