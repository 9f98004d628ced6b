"""Writes marks to the feedback log, and finds the tool call that a bare thumb means."""

import itertools
from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries, bare_call
from hardwon.capture.row_types import EventRow
from hardwon.capture.sanitise import is_own, safe_text
from hardwon.core.model import digest
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.rows import FeedbackRow, MemoryRow
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.plain import one_line

VERDICTS = ("up", "down")

_CONTEXT = 300
_PAGE = 20


def record(
    store: Store,
    verdict: str,
    *,
    author: str,
    now: float,
    memory: MemoryRow | None = None,
    event: EventRow | None = None,
    session: str = "",
    note: str = "",
    tags: Sequence[str] = (),
    occasion: str = "",
) -> FeedbackRow:
    """Mark a memory or, without one, an event. `occasion` names what must count only once, if not the usual."""
    judged = memory or event
    if not judged:
        raise ValueError("a mark needs a memory or an event")
    session = session or (event["native_id"] if event else "")
    id = "f" + digest(judged["id"], author, occasion or _occasion(author, event, session, now))
    with store.transaction():
        old = FeedbackQueries(store).get(id)
        kept = old if old and old["verdict"] == verdict else None
        labels = [*lines(kept["tags"] if kept else ""), *(" ".join(safe_text(tag).lower().split()) for tag in tags)]
        row: FeedbackRow = {
            "id": id,
            "verdict": verdict,
            "memory": memory["id"] if memory else None,
            "event": event["id"] if event else None,
            "project": (event or judged)["project"],
            "session": session,
            "author": author,
            "note": safe_text(note).strip() or (kept["note"] if kept else ""),
            "tags": "\n".join(dict.fromkeys(filter(None, labels))),
            "context": _context(event) if event else one_line(judged["text"], _CONTEXT),
            "at": kept["at"] if kept else now,  # saying it again is no fresh evidence
        }
        FeedbackQueries(store).save(row)
    return row


def latest_call(store: Store, project: str, session: str = "") -> EventRow | None:
    """Of a project, or of one session by the agent's own id. Calls to Hardwon do not count."""
    for offset in itertools.count(0, _PAGE):
        if not (rows := EventQueries(store).latest_calls(project, _PAGE, offset, session)):
            break
        for row in rows:
            if not is_own(bare_call(row)):
                return row
    return None


def _occasion(author: str, event: EventRow | None, session: str, now: float) -> str:
    """A person means each mark that they give a memory. An agent has one say in a session, or else in a day."""
    if event:
        return event["id"]
    return repr(now) if author == "user" else session or str(now // 86_400)


def _context(row: EventRow) -> str:
    lead = "$" if row["action"] == "shell" else row["tool"]
    error = f" → {row['error']}" if row["error"] else ""
    return one_line(f"{lead} {row['text']}", _CONTEXT) + error
