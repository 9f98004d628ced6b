"""Projects, sessions and events, and how far the logs have been read."""

import json
from operator import or_

from hardwon.capture import rows
from hardwon.capture.event_queries import EventQueries
from hardwon.core.model import EVENT_KINDS, Json
from hardwon.index.turn_queries import TurnQueries
from hardwon.store import Store
from hardwon.store.catalogue import Indexed, Table
from hardwon.store.versions import by, later, least, ranked

# For the tables that know a session by the agent's own id.
PERSON_OF_NAMED_SESSION = "(SELECT MIN(o.person) FROM sessions o WHERE o.native_id = {t}.session)"
NAMED_SESSION_HAS_MOVED = "session IN (SELECT native_id FROM sessions WHERE project = :new)"


def json_object(text: str) -> Json:
    return dict(json.loads(text))


def _session(stored: Json, incoming: Json) -> Json:
    spans = by("last_at", "live_at", own=("project", "moves"), started_at=min, last_at=max, live_at=max, ended_at=max)
    moves, project = max((row["moves"], row["project"]) for row in (stored, incoming))
    return spans(stored, incoming) | {"moves": moves, "project": project}


def _finding(stored: Json, incoming: Json) -> Json:
    """Only where a diary's entry was closed cannot be learned again."""
    if stored["kind"] != "diary":
        return stored
    return later(stored, incoming, lambda row: -(json.loads(row["data"]).get("closed_at") or float("inf")))


def _passages(store: Store, ids: list[str]) -> Indexed:
    events, narration = EventQueries(store), TurnQueries(store).narration_among(ids)
    for row in events.by_ids(ids).values():
        call = events.call(row) if row["kind"] == "tool" else None
        yield row, rows.passages_of(row, call, is_narration=row["id"] in narration)


_WHERE = ("name", "root", "remote")

TABLES = [
    Table("projects", kind="project", number="number", places=_WHERE),
    Table("project_keys", within="project", places=("key",), follows="key IN (:items)"),
    Table("project_merges", export=False, words=(), places=_WHERE, follows="id IN (:items)"),
    Table("origins", export=False, places=("origin", "item"), follows="item IN (:items)"),
    Table(
        "sessions",
        kind="session",
        times=(),  # `clock` dates these, and events, by their neighbours
        travels="{t}.received = ''",  # copies of teammates' work come again from the team, and go when taken back
        local=("revision", "learned", "closed", "received"),
        number="number",
        merge=_session,
        words=("title", "branch"),
        forget="blank",
        places=("folder", "root"),
    ),
    Table(
        "events",
        kind="event",
        needs={"session": "sessions"},
        choices={"kind": EVENT_KINDS},
        times=(),
        passages=_passages,
        number="seq",
        merge=ranked(lambda row: (row["seen"] & rows.SEEN_IN_LOG, row["status"] != "unknown"), seen=or_, alias=least),
        words=("text", "error", "files", "tool", "detail"),
    ),
    # Learning can make these again, but with only some of them it would withdraw memories and their feedback.
    Table("findings", needs={"session": "sessions"}, json={"data": json_object}, merge=_finding, words=("key", "data")),
    # Tallies quote events. Whatever forgets anything drops them all.
    *(Table(name, export=False, words=(), times=(), rebuilt=True) for name in ("studies", "tallies")),
    # Without these, the import after a repair reads every log, and so brings back what was lost.
    Table("logs", export=False, json={"resume": json.loads}, words=(), rebuilt=True),
]
