"""The checks that hold a reading to its line, whether it comes from a model or from a lock file, by version.

A lock file records the version that each reading passed. To make the checks stricter, add a row with the next version:
readings that are already locked then keep loading.

Anyone can edit that number, so every check always runs, and version 1 is the lowest. It already refuses an `infer`, a
path or an address that the line does not hold. A reading that fails only a later check than its own
still loads, but runs only once the user has agreed to it.
"""

from collections.abc import Callable, Iterator

from ss.decoder.line import LooseLine
from ss.decoder.proofs.inventions import inventions, unasked_actions
from ss.decoder.proofs.omissions import omissions
from ss.decoder.proofs.triggers import trigger_objections
from ss.decoder.proofs.uses import Uses
from ss.decoder.refusals import Reading
from ss.decoder.translate.triggers import has_trigger

# Each check, after the version that brought it. They are in the order of their versions.
_CHECKS: tuple[tuple[int, Callable[[LooseLine, Uses], Iterator[str]]], ...] = (
    (1, inventions),
    (1, omissions),
    (2, unasked_actions),
)
NEWEST = 3  # which adds no check: from it on, a lock records what a reading takes without naming it


def failures(line: LooseLine, reading: Reading) -> Iterator[tuple[int, str]]:
    """Each reason why this cannot be what the line says, after the version of its check. The oldest come first."""
    if has_trigger(reading):
        yield from ((1, reason) for reason in trigger_objections(line, reading))
        return
    uses = Uses(reading, line.scope)
    for version, check in _CHECKS:
        yield from ((version, reason) for reason in check(line, uses))
