"""Marks a memory by what happened after it was told, where its trigger matched a failure and the result can be seen.

Being shown earns nothing, and a session that went badly for other reasons costs nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.lessons import demotion, replay
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.memories.triggers import Matcher
from hardwon.runtime.learning_run import LearnerTally, LearningRun
from hardwon.shell.chores import chore
from hardwon.shell.steps import CommandStep, steps
from hardwon.text.failures import signature
from hardwon.told.queries import RecallQueries

_FAILED_RETRIES = 2


@dataclass
class Tally(LearnerTally):
    has_failed: bool = False

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        self.has_failed |= any(event["status"] == "failed" for event in events)

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        if ended and self.has_failed:
            _credit(run, session)


def _credit(run: LearningRun, session: SessionRow) -> None:
    store = run.store
    recalls = RecallQueries(store).latest(None, told=True, session=session["native_id"], anyones=True)
    told = {hit["item"]: recall["at"] for recall in recalls for hit in recall["hits"]}  # the earliest wins
    rules = TriggerQueries(store).by_ids([id for id in told if id.startswith("m")])
    matcher = Matcher({id: row["triggers"] for id, row in rules.items()})
    events = EventQueries(store).of_session(session["id"]) if rules else []
    for failure in (event for event in events if event["status"] == "failed"):
        scene = replay.scene(store, failure) if rules else None
        for id in rules.keys() & scene.matches(matcher) if scene else ():
            later = [event for event in events[events.index(failure) + 1 :] if event["at"] > told[id]]
            if outcome := _outcome(failure, later):
                verdict, event, why = outcome
                demotion.mark_by_outcome(
                    store, id, verdict, event["id"], why, occasion=session["id"], at=event["at"], now=run.now
                )
                del rules[id]


def _outcome(failure: EventRow, later: Sequence[EventRow]) -> tuple[str, EventRow, str] | None:
    """(verdict, the event that shows it, why)."""
    tries = [event for event in later if _is_retry(failure, event)]
    if passed := next((event for event in tries if event["status"] == "ok"), None):
        return "up", passed, "The call that had failed then worked."
    cause = signature(failure["error"])
    again = [event for event in tries if event["status"] == "failed" and signature(event["error"]) == cause]
    if len(again) >= _FAILED_RETRIES and again[-1] is tries[-1]:
        return "down", again[-1], f"The same error came back {len(again)} times, and was not cleared."
    return None


def _is_retry(failure: EventRow, event: EventRow) -> bool:
    """The same work again, however it was launched and whatever was done before it."""
    if (event["tool"], event["subagent"]) != (failure["tool"], failure["subagent"]) or not failure["text"]:
        return False
    if event["text"] == failure["text"] or failure["action"] != "shell":
        return event["text"] == failure["text"]
    first, second = ([s for s in steps(row["text"]) if not (s.only_looks or s.piped)] for row in (failure, event))
    return bool(first) and any(_repeats(first[-1], step) for step in second)


def _repeats(first: CommandStep, second: CommandStep) -> bool:
    """One test file that passes does not show that the whole suite would."""
    was, now = chore(first), chore(second)
    return first.core == second.core or bool(was and now and was.purpose == now.purpose and now.whole)
