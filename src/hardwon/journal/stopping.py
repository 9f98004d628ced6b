"""Where a session stopped, for the brief: from its diary entries, or from its events while those are not written."""

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import SessionRow
from hardwon.core.model import DIARY
from hardwon.journal import account
from hardwon.memories.queries import MemoryQueries
from hardwon.store import Store

_MAX_ENTRIES = 20
_CARRIED_OVER = (account.ASKED, account.LAST_ASKED, account.EDITED, account.DECIDED, account.MILESTONE)
_ENDING = (account.OPEN, account.OUTCOME, account.CUT_SHORT)


def point(store: Store, session: SessionRow) -> tuple[list[str], list[str]]:
    """A few labelled lines, and the ids of the events that they may quote."""
    if session["learned"] == session["revision"] and FindingQueries(store).of_session(session["id"], DIARY):
        rows = MemoryQueries(store).diary(None, [session["id"]], _MAX_ENTRIES)[::-1]
        entries = [account.stored(row) for row in rows]
        quoted = [id for ids in FindingQueries(store).evidence([row["id"] for row in rows]).values() for id in ids]
    else:
        told = account.of(session, EventQueries(store).of_session(session["id"]))
        entries = [told]
        quoted = [event["id"] for line in told for event in line.events]
    said: dict[str, list[str]] = {label: [] for label in (*_CARRIED_OVER, *_ENDING)}
    for entry in entries:
        said |= {label: [] for label in _ENDING}
        for label, words, _ in entry:
            label = account.LAST_ASKED if label == account.ASKED and said[label] else label
            said.get(label, []).append(words)
    kept = {label: words[-2 if label == account.OPEN else -1 :] for label, words in said.items()}
    return [f"{label}: {one}" for label, words in kept.items() for one in words], quoted
