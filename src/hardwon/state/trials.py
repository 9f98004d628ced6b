"""What one session shows of each capability, and the work that it left failing. Read from its events when asked."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.state import efforts
from hardwon.state.efforts import Effort
from hardwon.state.queries import StateQueries
from hardwon.store import Store

RECOVERY, RULES = "error recovery", "following rules"
CAPABILITIES = (
    efforts.EDITING,
    efforts.TESTING,
    efforts.BUILDING,
    efforts.VERSIONING,
    efforts.NAVIGATION,
    efforts.DEPENDENCIES,
    RECOVERY,
    RULES,
)

_SESSIONS = 200  # of a project, the latest


class Trial(NamedTuple):
    capability: str
    event: EventRow
    worked: bool


class Observed(NamedTuple):
    agent: str
    branch: str
    trials: list[Trial]
    unmended: dict[str, list[Effort]]  # by work. What a subagent takes up is the same work
    passes: dict[str, float]  # when each work last succeeded


def of_project(store: Store, project: str, now: float) -> list[Observed]:
    found = []
    for row in SessionQueries(store).recent(project, _SESSIONS):
        version = row["revision"], tuple(StateQueries(store).gated(row)), is_running(row, now)
        found.append(Observed(row["agent"], row["branch"], *_read(store, row["id"], *version)))
    return found


@lru_cache(maxsize=5 * _SESSIONS)  # for the dashboard, which asks again with each click
def _read(
    store: Store, session: str, revision: int, gated: tuple[float, ...], is_at_work: bool
) -> tuple[list[Trial], dict[str, list[Effort]], dict[str, float]]:
    events = EventQueries(store).of_session(session)
    trials, unmended, passes = [*_turns(events, gated)], dict[str, list[Effort]](), dict[str, float]()
    for one in efforts.efforts(events):
        # A retry is no new trial: one stubborn fault would count as many.
        is_new = one.work not in unmended
        if one.failed:
            unmended.setdefault(one.work, []).append(one)
        elif one.event["status"] == "ok":
            passes[one.work] = one.event["at"]
            for work in [work for work, failed in unmended.items() if efforts.clears(one, failed[0].event, work)]:
                trials += _recovery(unmended.pop(work)[-1], worked=True)
                is_new = False
        else:
            continue
        trials += [Trial(one.capability, one.event, not one.failed)] if one.capability and is_new else []
    if is_at_work:  # it has not given up, but a pass counts at once
        unmended = {}
    trials += [trial for failed in unmended.values() for trial in _recovery(failed[-1], worked=False)]
    return trials, unmended, passes


def _recovery(last: Effort, *, worked: bool) -> list[Trial]:
    """To give a command up for another is no failure to recover, so only work with one way to succeed counts."""
    return [] if last.capability in ("", efforts.NAVIGATION) else [Trial(RECOVERY, last.event, worked)]


def _turns(events: Sequence[EventRow], gated: Sequence[float]) -> Iterator[Trial]:
    """A turn with tool calls keeps to the rules if no person, hook or gate objected to any of them."""
    starts: list[float] = []
    turns: dict[int, list[EventRow]] = defaultdict(list)
    for event in events:
        if event["kind"] == "tool":
            turns[len(starts)].append(event)
        elif event["kind"] != "reply" and not event["subagent"]:
            starts.append(event["at"])
    last_gated = {bisect_right(starts, at): at for at in sorted(gated)}
    for number, calls in turns.items():
        objected = [call for call in calls if call["status"] == "rejected"]
        if number in last_gated:
            objected.append(next((call for call in calls if call["at"] >= last_gated[number]), calls[-1]))
        yield Trial(RULES, (objected or calls)[-1], not objected)
