"""Keeps a wrong clock from doing lasting harm.

Nothing on a machine can tell a clock that has jumped from a long absence. So what deletes goes by a time that follows
the clock only as fast as it is seen to run, and what was dated in the future is dated again once that shows.
"""

import math
import os

from hardwon.capture import reindex
from hardwon.capture.clock_queries import ClockQueries, LateSessionRow
from hardwon.capture.revision_queries import RevisionQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.store import Store

DAY = 86_400
SKEW = 3600  # how far ahead a time may be, and still be right

_LONGEST_STEP = 7 * DAY  # a longer one counts as a day
_CATCHING_UP = 4  # after which the believed time runs this much faster, until it is level
_NOTED_EVERY = 600
_MOST_WRONG_DAYS = 30
_RECENT_SESSIONS = 100


def believed(store: Store, now: float, wait: float | None = None) -> float:
    """The time to delete by. It is never later than `now`."""
    noted = ClockQueries(store).readings()
    shown, held = noted or (min(now, ClockQueries(store).first_use() or now),) * 2
    step = max(0, now - shown)
    held = min(now, held + (step * _CATCHING_UP if step <= _LONGEST_STEP else DAY))
    if not noted or step >= _NOTED_EVERY:
        with store.transaction(wait):
            ClockQueries(store).note(now, held)
    return held


def redate(store: Store, now: float, wait: float | None = None) -> None:
    """Bring back all that is dated in the future, unless it is this clock that is behind."""
    horizon = now + SKEW
    if not (times := ClockQueries(store).times_after(horizon)) or _is_behind(now, times):
        return
    with store.transaction(wait):
        for session in ClockQueries(store).sessions_after(horizon):
            ClockQueries(store).redate_session(session["id"], horizon, _likely_time(store, session, now))
            RevisionQueries(store).span(session["id"])
        reindex.items(store, ClockQueries(store).redate_the_rest(horizon, now))
        if (noted := ClockQueries(store).readings()) and noted[0] > horizon:
            ClockQueries(store).note(now, min(now, noted[1]))
            SessionQueries(store).offer_again(None, _RECENT_SESSIONS)  # their to-dos were taken to have lapsed


def _is_behind(now: float, times: list[float]) -> bool:
    """A jump leaves a few days far ahead. A clock that was set back has the real past ahead of it, day after day."""
    days = {(at - now) // DAY for at in times}
    is_before_install = now < os.path.getmtime(__file__) - DAY
    return is_before_install or len(days) > min(_MOST_WRONG_DAYS, math.ceil((min(times) - now) / DAY) + 1)


def _likely_time(store: Store, session: LateSessionRow, now: float) -> float:
    """What hooks saw came just before what they saw next. A log of unknown age does not pass for the latest work."""
    near = ClockQueries(store).neighbours(session, now + SKEW)
    limit = near["later_live"] if session["live_at"] else near["earlier"] or near["later"]
    return max(min(limit or now, now) - 1, near["own"] or 0)
