"""Keeps what each session showed of capabilities and struggles."""

from collections.abc import Sequence

from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.runtime.learning_run import LearningRun
from hardwon.state import efforts, notice, struggles, trials
from hardwon.state.queries import StateQueries


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    store, calls = run.store, efforts.efforts(events)
    setbacks = list(efforts.setbacks(calls))
    tried = trials.of_session(events, calls, setbacks, StateQueries(store).gated(session), ended=ended)
    found = {
        trials.KIND: trials.tally(tried, session["agent"]),
        notice.STRUGGLE: struggles.won(setbacks),
        # A session that is still at it is not stuck, but a pass counts at once.
        struggles.CHECKED: struggles.checked(calls, setbacks if ended else (), session["branch"]),
    }
    for kind, findings in found.items():
        FindingQueries(store).replace(session["id"], kind, findings)
