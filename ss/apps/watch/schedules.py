"""When a schedule is due. Nothing here reads the clock, apart from finding the time zone."""

import warnings
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from cronsim import CronSim

from ss.apps.watch.store import Store
from ss.lang import opcodes as op
from ss.lang.compiler.cron import standard_cron
from ss.lang.compiler.triggers import schedule_in_words

_WRONG_CLOCK = 2 * 86_400  # a clock that goes back further than this was wrong, and is not waited for


class Mark(NamedTuple):
    """A schedule has been served up to this moment, when local time was this far ahead of UTC."""

    served: float
    utc_offset: float


def mark_at(moment: float, zone: tzinfo) -> Mark:
    return Mark(moment, (datetime.fromtimestamp(moment, zone).utcoffset() or timedelta()).total_seconds())


def local_zone() -> tzinfo:
    """Read afresh, since a laptop travels."""
    import tzlocal

    with warnings.catch_warnings(action="ignore"):
        try:
            return tzlocal.reload_localzone()
        except (LookupError, ValueError, OSError):  # it has no name, as with TZ=CET-1CEST
            return datetime.now().astimezone().tzinfo or UTC


def next_due(cron: str, mark: Mark, zone: tzinfo) -> float | None:
    """The first time after the mark. None if there is none in fifty years."""
    cron = standard_cron(cron)
    if cron.split()[1] == "*":  # every hour that passes counts, whatever the clock calls it
        moments = (each.timestamp() for each in CronSim(cron, datetime.fromtimestamp(mark.served, zone)))
        return next((each for each in moments if each > mark.served), None)
    on_the_clock = datetime.fromtimestamp(mark.served + mark.utc_offset, UTC).replace(tzinfo=None)
    travelled = mark_at(mark.served, zone) != mark
    moments = (_first_reached(each, zone) for each in CronSim(cron, on_the_clock))
    return next((each for each in moments if travelled or each > mark.served), None)


def _first_reached(time: datetime, zone: tzinfo) -> float:
    """When the clock first shows this time, or jumps past it."""
    while datetime.fromtimestamp(moment := time.replace(tzinfo=zone).timestamp(), zone).replace(tzinfo=None) != time:
        time += timedelta(minutes=1)
    return moment


def marks(store: Store) -> dict[str, Mark]:
    return {cron: Mark(*mark) for cron, *mark in store.execute("SELECT * FROM schedules")}


def serve_due(store: Store, triggers: Sequence[op.Trigger], now: float, zone: tzinfo) -> bool:
    """Store one event for each schedule that has come due, however often, and say whether any had."""
    known, any_due = marks(store), False
    for trigger in (each for each in triggers if each.on == "every"):
        mark = known.pop(trigger.what, None)
        due = next_due(trigger.what, mark, zone) if mark else None
        is_due = due is not None and due <= now
        if is_due or mark is None or mark.served > now + _WRONG_CLOCK:
            with store.together():
                store.execute("INSERT OR REPLACE INTO schedules VALUES (?, ?, ?)", trigger.what, *mark_at(now, zone))
                if is_due:
                    store.add_once(trigger, None, f"schedule: {schedule_in_words(trigger.what)}")
        any_due |= is_due
    for removed in known:  # if it comes back, it has missed nothing
        store.execute("DELETE FROM schedules WHERE cron = ?", removed)
    return any_due
