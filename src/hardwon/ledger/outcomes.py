"""Reverted work counts against the memories that led to it: once a session, and only while it stays reverted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core.model import Place, digest
from hardwon.ledger import recorded, states
from hardwon.ledger.queries import ChangeRow, LedgerQueries, ToldRow
from hardwon.ledger.survey import Survey
from hardwon.lessons import demotion
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.memories.triggers import Matcher
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.entities import names_file

WINDOW = 14 * 86_400  # later than this, taking work out says more about new needs than about the advice


def weigh(store: Store, project: str, now: float) -> None:
    if not (told := LedgerQueries(store).told(project, now - WINDOW)):
        return
    rows = recorded.of_project(store, project)
    leads: dict[str, dict[tuple[str, str], list[ChangeRow]]] = defaultdict(dict)
    for one, changes in _leads(store, told, rows):
        leads[changes[0]["root"]][one["memory"], one["session"]] = changes
    for root, led in leads.items():
        if (place := places.locate(root)).exists:
            _weigh_in(store, place, rows, led, now)


def _leads(
    store: Store, told: Sequence[ToldRow], rows: Sequence[ChangeRow]
) -> Iterator[tuple[ToldRow, list[ChangeRow]]]:
    """Each telling of a memory, with the later changes that it was about. Having been shown is not enough."""
    ids = list({one["memory"] for one in told})
    memories, rules = MemoryQueries(store).by_ids(ids), TriggerQueries(store).by_ids(ids)
    matcher = Matcher({id: row["triggers"] for id, row in rules.items()})
    by_session = defaultdict(list)
    for row in rows:
        by_session[row["session"]].append(row)

    def is_about(id: str, row: ChangeRow) -> bool:
        if any(names_file(name, row["path"]) for name in lines(memories[id]["files"])):
            return True
        if id not in rules:
            return False
        asked = EventQueries(store).by_ids([row["turn"]]).get(row["turn"])
        on_call = matcher.in_call(row["tool"], row["action"], row["text"], [row["path"]])
        return id in on_call or bool(asked and asked["kind"] == "prompt" and id in matcher.in_text(asked["text"]))

    for one in (one for one in told if one["memory"] in memories):
        later = (row for row in by_session[one["session"]] if row["at"] >= one["at"] and row["root"])
        if changes := [row for row in later if is_about(one["memory"], row)]:
            yield one, changes


def _weigh_in(
    store: Store, place: Place, rows: Sequence[ChangeRow], led: dict[tuple[str, str], list[ChangeRow]], now: float
) -> None:
    paths = {row["path"] for changes in led.values() for row in changes}
    survey = Survey(store, rows, place, paths)
    kept = survey.kept_in(survey.works[row["id"]] for changes in led.values() for row in changes)
    for (memory, session), changes in led.items() if not survey.degraded else ():
        turns = defaultdict(list)
        for row in changes:
            turns[row["turn"]].append((row, survey.works[row["id"]]))
        # An agent that tries something and takes it out again within a turn is only working.
        thrown_away = (
            row
            for turn in turns.values()
            if all(work.state in (states.REVERTED, states.SUPERSEDED) and work not in kept for _, work in turn)
            for row, work in turn
            if work.state == states.REVERTED and row["status"] != "unknown" and _is_over(store, row, now)
        )
        _mark(store, memory, session, next(thrown_away, None), now)


def _is_over(store: Store, row: ChangeRow, now: float) -> bool:
    session = SessionQueries(store).get(row["session"])
    return not (session and is_running(session, now)) or bool(EventQueries(store).after(row, 1, ("prompt",)))


def _mark(store: Store, id: str, session: str, change: ChangeRow | None, now: float) -> None:
    occasion = f"reverted in {session}"
    own, for_errors = (FeedbackQueries(store).get("f" + digest(id, "automatic", name)) for name in (occasion, session))
    if own and not change:
        LedgerQueries(store).withdraw_mark(own["id"])
    elif change and not own and not (for_errors and for_errors["verdict"] == "down"):
        why = f"The change to {change['path']} that followed it was reverted."
        demotion.mark_by_outcome(store, id, "down", change["event"], why, occasion=occasion, at=now, now=now)
