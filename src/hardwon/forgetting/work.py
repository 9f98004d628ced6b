"""What has to go from the ledger, tasks and threads when a session or an event is forgotten."""

import time

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.ledger import learn as learner
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks.queries import TaskQueries, ThreadQueries, Work, WorkQueries
from hardwon.told.queries import RecallQueries


def before_event(store: Store, event: EventRow) -> None:
    """What hooks saw of files goes with its event only once it is in the ledger."""
    if session := SessionQueries(store).get(event["session"]):
        learner.record(store, session)


def work_of(store: Store, session: SessionRow) -> int:
    """Delete the tasks and threads that are this session's own words, and take its name off the others."""
    return _leave(TaskQueries(store), session) + _leave(ThreadQueries(store), session)


def _leave(table: WorkQueries[Work], session: SessionRow) -> int:
    gone = 0
    for row in table.listed(session["project"]):
        if row["session"] != session["id"]:
            continue
        is_same_persons = row["received"] == session["received"]  # a teammate may only have moved it on
        if is_same_persons and row["author"] != "user" and row["created_at"] >= session["started_at"]:
            table.delete([row["id"]])
            TombstoneQueries(table.db).add([row["id"]], time.time())
            RecallQueries(table.db).delete_quoting([row["id"]])
            gone += 1
        else:
            table.save(row | {"session": ""})
    return gone
