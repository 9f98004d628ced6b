"""What harmful marks do to a memory: turn it into a warning against itself, or retire it."""

from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.core.model import CURRENT_STATUSES, WARNING_TAG
from hardwon.gates import arming
from hardwon.memories import confidence, feedback, writing
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import FeedbackRow, MemoryRow
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.plain import one_line, verbatim

_TO_INVERT = 3
_TO_RETIRE = 4


def reconsider(store: Store, id: str, now: float) -> None:
    """After a new mark."""
    with store.transaction():
        row = MemoryQueries(store).by_ids([id]).get(id)
        if not row or row["status"] not in CURRENT_STATUSES:
            return
        marks = FeedbackQueries(store).on_memories([id]).get(id, [])
        if row["author"] == "user":  # by saying it again, they overrule what came before
            marks = [mark for mark in marks if mark["at"] >= row["updated_at"]]
        if arming.is_guarding(store, id):  # only a person may lift a gate
            marks = [mark for mark in marks if mark["author"] == "user"]
        if against := _inverting(row, marks, now):
            if WARNING_TAG in lines(row["tags"]):  # a warning against a warning would help nobody
                writing.set_status(store, row, "archived", now)
            else:
                writing.set_status(store, row, "superseded", now, _warning(store, row, against, now)["id"])
        elif _is_poor(row, marks, now) and any(
            one["id"] == id for one in MemoryQueries(store).advisory(row["project"])
        ):
            writing.set_status(store, row, "archived", now)


def mark_by_outcome(
    store: Store, id: str, verdict: str, event: str, why: str, *, occasion: str, at: float, now: float
) -> None:
    """For what `event` showed of a memory. Either may have been forgotten meanwhile."""
    with store.transaction():
        memory, shown = MemoryQueries(store).by_ids([id]).get(id), EventQueries(store).by_ids([event]).get(event)
        if memory and shown:
            feedback.record(
                store, verdict, author="automatic", now=at, memory=memory, event=shown, note=why, occasion=occasion
            )
            reconsider(store, id, now)


def withdraw_warning(store: Store, row: MemoryRow, now: float) -> None:
    """The user has said a thing again that had been turned into a warning."""
    id = writing.id_in(store, row["project"], "lesson", _key(row))
    if (warning := MemoryQueries(store).by_ids([id]).get(id)) and warning["status"] in CURRENT_STATUSES:
        writing.set_status(store, warning, "superseded", now, row["id"])


def _inverting(row: MemoryRow, marks: Sequence[FeedbackRow], now: float) -> list[FeedbackRow]:
    downs = [mark for mark in marks if mark["verdict"] == "down"]
    if _suffice(by_people := [mark for mark in downs if mark["author"] == "user"], now):
        return by_people
    outweighed = confidence.assess(row, marks, now).value < 0.5
    return downs if not writing.is_users(row) and outweighed and _suffice(downs, now) else []


def _suffice(downs: Sequence[FeedbackRow], now: float) -> bool:
    """Three slips years apart are no pattern."""
    return len(downs) >= _TO_INVERT and confidence.weight(downs, now) >= _TO_INVERT / 2


def _is_poor(row: MemoryRow, marks: Sequence[FeedbackRow], now: float) -> bool:
    """By what was observed. An agent's opinion does not retire the user's words."""
    seen = [mark for mark in marks if mark["author"] != "agent"]
    failures = sum(mark["verdict"] == "down" for mark in seen)
    return failures >= _TO_RETIRE and confidence.assess(row, seen, now).value < confidence.DOUBTED


def _warning(store: Store, row: MemoryRow, downs: Sequence[FeedbackRow], now: float) -> MemoryRow:
    notes = [mark["note"] for mark in downs if mark["note"] and mark["author"] == "user"]
    why = f" The user said: {verbatim(one_line(notes[-1], 200))}" if notes else ""
    words = verbatim(one_line(row["text"], 400))
    return writing.write(
        store,
        project=row["project"],
        kind="lesson",
        text=f"Warning: this was marked harmful {len(downs)} times, and is not to be followed: {words}{why}",
        author="learned",
        evidence=[
            {"event": m["event"] or "", "session": m["session"], "at": m["at"], "quote": m["note"] or m["context"]}
            for m in downs
        ],
        now=now,
        tags=[WARNING_TAG],
        files=lines(row["files"]),
        key=_key(row),
    )


def _key(row: MemoryRow) -> str:
    return f"warning against {row['id']}"
